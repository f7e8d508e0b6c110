#include "runtime/fault_slots.hpp"

#include <atomic>
#include <set>

namespace warpdice::runtime {
namespace {

void* pop(std::vector<void*>& slots) {
  if (slots.empty()) {
    return nullptr;
  }
  void* const slot = slots.back();
  slots.pop_back();
  return slot;
}

}  // namespace

struct FaultSlots::ThreadExit {
  std::set<FaultSlots*> used;

  ~ThreadExit() {
    for (FaultSlots* const slots : used) {
      slots->abandon_all(thread_number());
    }
  }
};

std::uint64_t FaultSlots::thread_number() {
  static std::atomic<std::uint64_t> next = 0;
  thread_local const std::uint64_t number = next++;
  return number;
}

FaultSlots::Queue FaultSlots::queue_of(const Device& device) {
  const bool is_cuda = device.backend() == Backend::cuda;
  return {{opencl_context_of(device), device.index()},
          is_cuda ? static_cast<const void*>(device.cuda_stream()) : device.opencl_queue()};
}

void* FaultSlots::acquire(const Device& device) {
  const Queue queue = queue_of(device);
  const std::scoped_lock lock(mutex_);
  if (!held_.contains(thread_number())) {
    thread_local ThreadExit on_exit;
    on_exit.used.insert(this);
  }
  void*& slot = held_[thread_number()][queue];
  if (slot == nullptr) {
    slot = pop(empty_[std::get<Gpu>(queue)]);
  }
  if (const auto left = abandoned_.find(queue); slot == nullptr && left != abandoned_.end() && !left->second.empty()) {
    memory_.queue_clear(device, left->second.back());
    slot = pop(left->second);
  }
  if (slot == nullptr) {
    slot = memory_.create(device);
  }
  return slot;
}

void* FaultSlots::find(const Device& device) {
  const std::scoped_lock lock(mutex_);
  const auto own = held_.find(thread_number());
  if (own == held_.end()) {
    return nullptr;
  }
  const auto slot = own->second.find(queue_of(device));
  return slot == own->second.end() ? nullptr : slot->second;
}

void FaultSlots::release(const Device& device) {
  const Queue queue = queue_of(device);
  const std::scoped_lock lock(mutex_);
  empty_[std::get<Gpu>(queue)].push_back(held_.at(thread_number()).extract(queue).mapped());
}

void FaultSlots::abandon_all(std::uint64_t thread) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [queue, slot] : held_[thread]) {
    if (slot != nullptr) {
      abandoned_[queue].push_back(slot);
    }
  }
  held_.erase(thread);
}

}  // namespace warpdice::runtime
