// How kernels report bad values to the host, which throws them at the next synchronisation.
#pragma once

#include "runtime/fault.hpp"
#include "warpdice/device.hpp"

namespace warpdice::runtime::cuda {

struct FaultSlot {
  unsigned taken;
  Fault fault;
};

/// Where kernels in this device's stream report. Its next synchronisation throws what is there.
FaultSlot* fault_slot(const Device& device);

#if defined(__CUDACC__)
/// Keeps the first report. The plain read spares the atomic when a whole array is bad.
__device__ inline void report(FaultSlot* slot, const Fault& fault) {
  if (*static_cast<volatile unsigned*>(&slot->taken) == 0 && atomicExch(&slot->taken, 1U) == 0) {
    slot->fault = fault;
  }
}
#endif

/// Throws the stream's fault, if it has one, and clears it. The stream must be idle.
void raise_fault(const Device& device);

}  // namespace warpdice::runtime::cuda
