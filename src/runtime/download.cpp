#include "runtime/download.hpp"

#include "runtime/cuda.hpp"
#include "runtime/trace.hpp"

namespace warpdice::runtime {
namespace {

constexpr const char* kPinned = "pinned host memory";

}  // namespace

Download::Download(const Device& device, std::size_t bytes)
    : stream_(device.backend() == Backend::cuda ? cuda::create_stream(device) : nullptr, cuda::destroy_stream),
      buffer_(stream_ ? Device::cuda(device.index(), stream_.get()) : device, bytes),
      pinned_(stream_ ? cuda::allocate_pinned(device, bytes) : nullptr, cuda::release_pinned) {
  if (pinned_) {
    note_allocation(kPinned, bytes);
  }
}

Download::~Download() {
  if (pinned_) {
    note_release(kPinned, buffer_.size());
  }
}

void Download::start(std::size_t bytes) {
  if (pinned_) {
    cuda::queue_copy(buffer_.device(), buffer_.data(), pinned_.get(), bytes);
  }
}

const void* Download::finish() {
  buffer_.device().synchronize();
  return pinned_ ? pinned_.get() : buffer_.data();
}

}  // namespace warpdice::runtime
