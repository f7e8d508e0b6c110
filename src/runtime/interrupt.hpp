// How a host, such as Python, gets to end long work.
#pragma once

#include <utility>

namespace warpdice::runtime {

/// While it lives, long work on this thread calls `check` now and then, and that may throw.
class InterruptCheck {
 public:
  explicit InterruptCheck(void (*check)()) : outer_(std::exchange(current(), check)) {}
  ~InterruptCheck() { current() = outer_; }
  InterruptCheck(const InterruptCheck&) = delete;
  InterruptCheck& operator=(const InterruptCheck&) = delete;

 private:
  using Check = void (*)();
  friend void allow_interrupt();
  static Check& current();

  Check outer_;
};

/// For places outside parallel regions, where an exception leaves all in order.
void allow_interrupt();

}  // namespace warpdice::runtime
