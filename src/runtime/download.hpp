// A buffer on a device with its twin on the host, for results that stream out while the device works on.
#pragma once

#include <cstddef>
#include <memory>

#include "warpdice/buffer.hpp"

namespace warpdice::runtime {

/// On a GPU each has a stream of its own, so that one's transfer overlaps another's kernel.
/// On the CPU the twin is the buffer itself.
class Download {
 public:
  Download(const Device& device, std::size_t bytes);
  ~Download();
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;

  /// Where to put the results, and whose stream to work in.
  [[nodiscard]] void* source() { return buffer_.data(); }
  [[nodiscard]] const Device& device() const { return buffer_.device(); }

  /// Queues the transfer behind the work on source().
  void start(std::size_t bytes);

  /// Waits for the transfer, from any thread, and returns the host's copy.
  const void* finish();

 private:
  std::unique_ptr<CUstream_st, void (*)(CUstream_st*)> stream_;
  Buffer<std::byte> buffer_;
  std::unique_ptr<void, void (*)(void*)> pinned_;
};

}  // namespace warpdice::runtime
