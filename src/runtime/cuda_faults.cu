#include <map>
#include <mutex>
#include <utility>

#include "runtime/cuda_faults.hpp"
#include "runtime/cuda_launch.hpp"

namespace warpdice::runtime::cuda {
namespace {

// A static array needs no allocation, which a stream that is being captured would not allow.
// Streams past this many share slots, so a fault may then be thrown by another stream of the card.
constexpr std::size_t kFaultSlots = 1024;
__device__ FaultSlot fault_slots[kFaultSlots];

struct SlotTable {
  std::mutex mutex;
  std::map<std::pair<int, CUstream_st*>, FaultSlot*> of_stream;
};

SlotTable& table() {
  static SlotTable instance;
  return instance;
}

FaultSlot* known_fault_slot(const Device& device) {
  const std::scoped_lock lock(table().mutex);
  const auto known = table().of_stream.find({device.index(), device.cuda_stream()});
  return known == table().of_stream.end() ? nullptr : known->second;
}

}  // namespace

FaultSlot* fault_slot(const Device& device) {
  if (FaultSlot* const known = known_fault_slot(device)) {
    return known;
  }
  void* slots = nullptr;
  check(cudaGetSymbolAddress(&slots, fault_slots), "finding the fault slots");
  const std::scoped_lock lock(table().mutex);
  FaultSlot* const next = static_cast<FaultSlot*>(slots) + (table().of_stream.size() % kFaultSlots);
  return table().of_stream.try_emplace({device.index(), device.cuda_stream()}, next).first->second;
}

void raise_fault(const Device& device) {
  FaultSlot* const slot = known_fault_slot(device);
  if (slot == nullptr) {
    return;
  }
  FaultSlot found{};
  check(cudaMemcpyAsync(&found, slot, sizeof found, cudaMemcpyDeviceToHost, device.cuda_stream()), "reading faults");
  check(cudaStreamSynchronize(device.cuda_stream()), "reading faults");
  if (found.taken != 0) {
    check(cudaMemsetAsync(slot, 0, sizeof found, device.cuda_stream()), "clearing a fault");
    found.fault.raise(found.fault);
  }
}

}  // namespace warpdice::runtime::cuda
