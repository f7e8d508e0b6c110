// Results that stream out of a device while it works on.
#pragma once

#include <cstddef>

#include "warpdice/buffer.hpp"

namespace warpdice::runtime {

/// On a GPU, a stream or queue of its own, so that one's transfer overlaps another's kernel.
class OwnQueue {
 public:
  explicit OwnQueue(const Device& device);
  ~OwnQueue();
  OwnQueue(const OwnQueue&) = delete;
  OwnQueue& operator=(const OwnQueue&) = delete;

  [[nodiscard]] const Device& device() const { return device_; }

 private:
  Device device_;
};

/// Host memory that a GPU can copy into at full speed, while the host works.
class PinnedMemory {
 public:
  /// For the CPU, there is none.
  PinnedMemory(const Device& device, std::size_t bytes);
  ~PinnedMemory();
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  [[nodiscard]] void* data() const { return data_; }

 private:
  Device device_;
  std::size_t bytes_;
  void* data_ = nullptr;
};

/// A buffer on a device with its twin on the host. On the CPU the twin is the buffer itself.
class Download {
 public:
  Download(const Device& device, std::size_t bytes);

  /// Where to put the results, and whose stream to work in.
  [[nodiscard]] void* source() { return buffer_.data(); }
  [[nodiscard]] const Device& device() const { return queue_.device(); }

  /// Queues the transfer behind the work on source().
  void start(std::size_t bytes);

  /// Waits for the transfer, from any thread, and returns the host's copy.
  const void* finish();

 private:
  OwnQueue queue_;
  Buffer<std::byte> buffer_;
  PinnedMemory pinned_;
};

}  // namespace warpdice::runtime
