// Gives each host thread its own place for kernels to report faults in, so that an error reaches its caller alone.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "warpdice/device.hpp"

namespace warpdice::runtime {

/// A slot is a few bytes of device memory. A thread holds one from its first launch that may fail until it next
/// synchronises that queue. Objects of this class must never be destroyed, since threads use them as they exit.
class FaultSlots {
 public:
  struct Memory {
    /// Returns a slot that reads as empty to the work that is queued next.
    void* (*create)(const Device&);
    /// Empties a slot, in the order of the device's queue.
    void (*queue_clear)(const Device&, void* slot);
  };

  explicit FaultSlots(Memory memory) : memory_(memory) {}

  /// The calling thread's slot for the device's queue.
  void* acquire(const Device& device);

  /// Returns null if the calling thread holds no slot for this queue.
  void* find(const Device& device);

  /// Frees the calling thread's slot. It must be empty, and the work that could write to it must have finished.
  void release(const Device& device);

  /// A number for the calling thread. Unlike std::thread::id, it is never used again.
  static std::uint64_t thread_number();

 private:
  using Gpu = std::tuple<const void*, int>;
  using Queue = std::tuple<Gpu, const void*>;
  struct ThreadExit;

  static Queue queue_of(const Device& device);
  void abandon_all(std::uint64_t thread);

  Memory memory_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::map<Queue, void*>> held_;
  std::map<Gpu, std::vector<void*>> empty_;
  /// Slots of threads that have exited. Their kernels may still run, so only the same queue can reuse them.
  std::map<Queue, std::vector<void*>> abandoned_;
};

}  // namespace warpdice::runtime
