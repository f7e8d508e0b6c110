// Queues, the faults that kernels report in them, and the table of all that the runtime needs.
#include <bit>

#include "runtime/fault_slots.hpp"
#include "runtime/opencl/memory.hpp"

namespace warpdice::runtime {

namespace opencl {
namespace {

void finish(const Device& device) { check(cl().Finish(device.opencl_queue()), "work in the queue"); }

void clear_slot(const Device& device, void* slot) { queue_clear(device, slot, sizeof(FaultSlot)); }

void* create_slot(const Device& device) {
  void* const slot = allocate(device, sizeof(FaultSlot));
  clear_slot(device, slot);
  return slot;
}

FaultSlots& slots() {
  static auto* const instance = new FaultSlots({.create = create_slot, .queue_clear = clear_slot});
  return *instance;
}

void synchronize(const Device& device) {
  finish(device);
  void* const slot = slots().find(device);
  if (slot == nullptr) {
    return;
  }
  FaultSlot found{};
  queue_copy(device, slot, &found, sizeof found);
  finish(device);
  if (found.taken != 0) {
    clear_slot(device, slot);
    finish(device);
  }
  slots().release(device);
  if (found.taken == 0) {
    return;
  }
  if (found.is_f32 != 0) {
    for (double& value : found.fault.values) {
      value = std::bit_cast<float>(static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value)));
    }
  }
  found.fault.raise(found.fault);
}

void release(const Device& device, void* data) noexcept {
  // As cudaFree does, or a program could end while a driver's threads work. A user's queue may be gone by now.
  if (device.opencl_queue() == opencl_context_of(device)->own_queue) {
    cl().Finish(device.opencl_queue());
  }
  forget(data);
}

void close_queue(const Device& device) noexcept {
  cl().Finish(device.opencl_queue());
  cl().ReleaseCommandQueue(device.opencl_queue());
}

}  // namespace

FaultSlot* fault_slot(const Device& device) { return static_cast<FaultSlot*>(slots().acquire(device)); }

}  // namespace opencl

const Gpus& opencl_gpus() {
  static constexpr Gpus kGpus{
      .census = opencl::census,
      .describe = opencl::describe,
      .allocate = opencl::allocate,
      .release = opencl::release,
      .allocate_pinned = opencl::allocate_pinned,
      .release_pinned = opencl::release_pinned,
      .open_queue =
          [](const Device& device) { return Device::opencl(opencl::create_queue(opencl::context_of(device))); },
      .close_queue = opencl::close_queue,
      .queue_copy = opencl::queue_copy,
      .synchronize = opencl::synchronize};
  return kGpus;
}

}  // namespace warpdice::runtime
