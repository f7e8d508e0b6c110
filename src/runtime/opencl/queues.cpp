// Queues, the faults that kernels report in them, and the table of all that the runtime needs.
#include <bit>

#include "runtime/opencl/memory.hpp"

namespace warpdice::runtime {

namespace opencl {
namespace {

void finish(const Device& device) { check(cl().Finish(device.opencl_queue()), "work in the queue"); }

FaultSlot* known_fault_slot(const Device& device) {
  detail::OpenclContext& context = context_of(device);
  const std::scoped_lock lock(context.slots_mutex);
  const auto known = context.fault_slots.find(device.opencl_queue());
  return known == context.fault_slots.end() ? nullptr : known->second;
}

void synchronize(const Device& device) {
  finish(device);
  FaultSlot* const slot = known_fault_slot(device);
  if (slot == nullptr) {
    return;
  }
  FaultSlot found{};
  queue_copy(device, slot, &found, sizeof found);
  finish(device);
  if (found.taken == 0) {
    return;
  }
  queue_clear(device, slot, sizeof found);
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
  detail::OpenclContext& context = *opencl_context_of(device);
  const std::scoped_lock lock(context.slots_mutex);
  if (const auto slot = context.fault_slots.extract(device.opencl_queue())) {
    forget(slot.mapped());
  }
  cl().ReleaseCommandQueue(device.opencl_queue());
}

}  // namespace

FaultSlot* fault_slot(const Device& device) {
  detail::OpenclContext& context = context_of(device);
  const std::scoped_lock lock(context.slots_mutex);
  if (!context.fault_slots.contains(device.opencl_queue())) {
    void* const slot = allocate(device, sizeof(FaultSlot));
    queue_clear(device, slot, sizeof(FaultSlot));
    context.fault_slots[device.opencl_queue()] = static_cast<FaultSlot*>(slot);
  }
  return context.fault_slots[device.opencl_queue()];
}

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
