#include <map>
#include <mutex>
#include <utility>

#include "runtime/cuda/faults.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/fault_slots.hpp"

namespace warpdice::runtime::cuda {
namespace {

// Static slots need no allocation, which CUDA forbids while any thread captures a graph.
constexpr std::size_t kStaticSlots = 4096;
__device__ FaultSlot static_slots[kStaticSlots];

__global__ void probe_kernel() {}

void queue_clear(const Device& device, void* slot) {
  check(cudaMemsetAsync(slot, 0, sizeof(FaultSlot), device.cuda_stream()), "clearing a fault");
}

struct Slots {
  FaultSlots of_streams{{.create = create, .queue_clear = queue_clear}};

  std::mutex mutex;
  std::map<int, std::size_t> static_slots_used;
  /// By GPU and capturing thread. A graph may be replayed in any stream and at any time, so these are never reused.
  std::map<std::pair<int, std::uint64_t>, FaultSlot*> of_graphs;

  static void* create(const Device& device);
};

Slots& slots() {
  static auto* const instance = new Slots;
  return *instance;
}

void* Slots::create(const Device& device) {
  const std::size_t number = [&] {
    const std::scoped_lock lock(slots().mutex);
    return slots().static_slots_used[device.index()]++;
  }();
  void* memory = nullptr;
  if (number < kStaticSlots) {
    check(cudaGetSymbolAddress(&memory, static_slots), "finding the fault slots");
    return static_cast<FaultSlot*>(memory) + number;
  }
  check(cudaMalloc(&memory, sizeof(FaultSlot)), "allocating a fault slot");
  queue_clear(device, memory);
  return memory;
}

FaultSlot* find_graph_slot(const Device& device) {
  const std::scoped_lock lock(slots().mutex);
  const auto found = slots().of_graphs.find({device.index(), FaultSlots::thread_number()});
  return found == slots().of_graphs.end() ? nullptr : found->second;
}

FaultSlot read(const Device& device, const void* slot) {
  FaultSlot copy{};
  check(cudaMemcpyAsync(&copy, slot, sizeof copy, cudaMemcpyDeviceToHost, device.cuda_stream()), "reading faults");
  check(cudaStreamSynchronize(device.cuda_stream()), "reading faults");
  return copy;
}

/// Reads a slot, and leaves it empty.
FaultSlot take(const Device& device, void* slot) {
  const FaultSlot copy = read(device, slot);
  if (copy.taken != 0) {
    queue_clear(device, slot);
    check(cudaStreamSynchronize(device.cuda_stream()), "clearing a fault");
  }
  return copy;
}

}  // namespace

bool loads_kernels() {
  cudaFuncAttributes attributes{};
  const bool loads = cudaFuncGetAttributes(&attributes, probe_kernel) == cudaSuccess;
  cudaGetLastError();
  return loads;
}

FaultSlot* fault_slot(const Device& device) {
  if (QuietFaults::are_on()) {
    return nullptr;
  }
  if (!is_capturing(device)) {
    return static_cast<FaultSlot*>(slots().of_streams.acquire(device));
  }
  if (FaultSlot* const known = find_graph_slot(device)) {
    return known;
  }
  auto* const slot = static_cast<FaultSlot*>(Slots::create(device));
  const std::scoped_lock lock(slots().mutex);
  return slots().of_graphs[{device.index(), FaultSlots::thread_number()}] = slot;
}

void raise_fault(const Device& device) {
  FaultSlot found{};
  if (void* const slot = slots().of_streams.find(device)) {
    found = take(device, slot);
    slots().of_streams.release(device);
  }
  if (FaultSlot* const slot = find_graph_slot(device);
      found.taken == 0 && slot != nullptr && read(device, slot).taken != 0) {
    // A replay in another stream may still be writing its report.
    check(cudaDeviceSynchronize(), "reading faults");
    found = take(device, slot);
  }
  if (found.taken != 0) {
    found.fault.raise(found.fault);
  }
}

}  // namespace warpdice::runtime::cuda
