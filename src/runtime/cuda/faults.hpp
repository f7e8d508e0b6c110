// How kernels report bad values to the host, which throws them at the next synchronisation.
#pragma once

#include "runtime/fault.hpp"
#include "warpdice/device.hpp"

namespace warpdice::runtime::cuda {

struct FaultSlot {
  unsigned taken;
  Fault fault;
};

/// Where the calling thread's kernels in this stream report. That thread's next synchronisation throws what is there.
/// It is null under QuietFaults.
FaultSlot* fault_slot(const Device& device);

#if defined(__CUDACC__)
/// Keeps the first report. The plain read spares the atomic when a whole array is bad.
__device__ inline void report(FaultSlot* slot, const Fault& fault) {
  if (slot != nullptr && *static_cast<volatile unsigned*>(&slot->taken) == 0 && atomicExch(&slot->taken, 1U) == 0) {
    slot->fault = fault;
  }
}
#endif

/// Whether the driver can load this build's kernels on the current GPU.
bool loads_kernels();

/// Throws the calling thread's fault, if it has one, and clears it. Its work in the stream must have finished.
void raise_fault(const Device& device);

}  // namespace warpdice::runtime::cuda
