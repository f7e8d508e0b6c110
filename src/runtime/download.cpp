#include "runtime/download.hpp"

#include "runtime/fork.hpp"
#include "runtime/gpus.hpp"
#include "runtime/trace.hpp"

namespace warpdice::runtime {
namespace {

constexpr const char* kPinned = "pinned host memory";

}  // namespace

OwnQueue::OwnQueue(const Device& device)
    : device_(device.backend() == Backend::cpu ? device : gpus_of(device).open_queue(device)) {}

OwnQueue::~OwnQueue() {
  if (device_.backend() != Backend::cpu && !has_lost_drivers()) {
    gpus_of(device_).close_queue(device_);
  }
}

PinnedMemory::PinnedMemory(const Device& device, std::size_t bytes) : device_(device), bytes_(bytes) {
  if (device.backend() != Backend::cpu) {
    data_ = gpus_of(device).allocate_pinned(device, bytes);
    note_allocation(kPinned, bytes);
  }
}

PinnedMemory::~PinnedMemory() {
  if (data_ != nullptr && !has_lost_drivers()) {
    gpus_of(device_).release_pinned(device_, data_);
    note_release(kPinned, bytes_);
  }
}

Download::Download(const Device& device, std::size_t bytes)
    : queue_(device), buffer_(queue_.device(), bytes), pinned_(queue_.device(), bytes) {}

void Download::start(std::size_t bytes) {
  if (pinned_.data() != nullptr) {
    gpus_of(device()).queue_copy(device(), buffer_.data(), pinned_.data(), bytes);
  }
}

const void* Download::finish() {
  device().synchronize();
  return pinned_.data() != nullptr ? pinned_.data() : buffer_.data();
}

}  // namespace warpdice::runtime
