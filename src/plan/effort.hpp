// What the searches share: a budget for their work, and a seeded random generator.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

#include "runtime/interrupt.hpp"

namespace warpdice::plan {

using Bytes = std::uint64_t;
using Index = std::uint32_t;
using Clock = std::chrono::steady_clock;

inline constexpr Index kNone = std::numeric_limits<Index>::max();

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014).
inline std::uint64_t mixed(std::uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
  word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
  return word ^ (word >> 31);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mixed(seed)) {}

  std::uint64_t word() { return mixed(state_ += 0x9e3779b97f4a7c15U); }
  double unit() { return static_cast<double>(word() >> 11) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

inline Bytes rounded_up(Bytes bytes, Bytes unit) { return unit == 1 ? bytes : (bytes + unit - 1) / unit * unit; }

/// Work is counted in steps of some tens of nanoseconds, so that results repeat unless the deadline cuts in.
class Effort {
 public:
  explicit Effort(std::uint64_t steps, Clock::time_point deadline = Clock::time_point::max())
      : left_(steps), deadline_(deadline) {}

  /// A share of another effort, of at most so many steps. What it spends is charged to the parent too.
  Effort(std::uint64_t steps, Effort& parent) : left_(std::min(steps, parent.left_)), parent_(&parent) {}

  /// Returns false once the steps or the time have run out.
  bool spend(std::uint64_t steps) {
    constexpr std::uint64_t kStepsBetweenLooks = 1U << 16;
    const bool looks = left_ / kStepsBetweenLooks != (left_ - steps) / kStepsBetweenLooks;
    const bool may_go_on = parent_ != nullptr ? parent_->spend(steps) : !looks || has_time();
    left_ = may_go_on && steps < left_ ? left_ - steps : 0;
    return left_ > 0;
  }

  /// An effort of so many steps, or if this has a deadline of its own, one that ends halfway to that.
  [[nodiscard]] Effort part(std::uint64_t steps) const {
    const Clock::time_point now = Clock::now();
    return deadline_ == Clock::time_point::max() ? Effort(steps) : Effort(left_, now + (deadline_ - now) / 2);
  }

  [[nodiscard]] bool is_spent() const { return left_ == 0; }

 private:
  [[nodiscard]] bool has_time() const {
    runtime::allow_interrupt();
    return Clock::now() < deadline_;
  }

  std::uint64_t left_;
  Clock::time_point deadline_ = Clock::time_point::max();
  Effort* parent_ = nullptr;
};

}  // namespace warpdice::plan
