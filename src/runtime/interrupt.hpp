// How a host, such as Python, gets to end long work.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>

namespace warpdice::runtime {

/// While it lives, long work on this thread calls `check` now and then, and that may throw.
class InterruptCheck {
 public:
  explicit InterruptCheck(void (*check)()) : outer_(std::exchange(current(), check)) {}
  ~InterruptCheck() { current() = outer_; }
  InterruptCheck(const InterruptCheck&) = delete;
  InterruptCheck& operator=(const InterruptCheck&) = delete;

  using Check = void (*)();
  /// The calling thread's check, or null.
  static Check& current();

 private:
  Check outer_;
};

/// For places outside parallel regions, where an exception leaves all in order.
void allow_interrupt();

/// For a long loop of cheap steps: allows an interrupt at every 2^16th.
__attribute__((always_inline)) inline void allow_interrupt_at(std::uint64_t step) {
  if (step % (1U << 16) == 0 && step != 0) {
    allow_interrupt();
  }
}

/// Calls work(k) for each k below `count`, on up to so many threads. Unlike in other parallel regions, `work` may
/// call allow_interrupt(): an interrupt, or an exception in any thread, stops them all and is thrown from here.
void for_each_interruptibly(int threads, std::uint64_t count, const std::function<void(std::uint64_t)>& work);

}  // namespace warpdice::runtime
