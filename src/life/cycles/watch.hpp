// Tells from a run's populations when it is worth looking for a cycle.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>

#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

class PopulationWatch {
 public:
  /// A good number of generations between samples, since the common periods divide it.
  static constexpr std::uint64_t kStride = 12;

  /// Takes the next of the evenly spaced samples. If the last ones repeat, it returns their period, in samples. After
  /// each such alarm, it waits until the run is a quarter older, unless `is_last`.
  std::optional<std::uint64_t> add(const Summary& now, bool is_last = false) {
    constexpr std::size_t kMaxKept = 1 << 16;
    samples_.push_front(now.population + (now.decaying << 32));
    samples_.resize(std::min(samples_.size(), kMaxKept));
    if (++count_ < next_look_ && !is_last) {
      return std::nullopt;
    }
    next_look_ = count_ + count_ / 32;
    for (std::size_t period = 1; period + evidence_for(period) <= samples_.size(); ++period) {
      const auto at = [&](std::size_t k) { return samples_.begin() + static_cast<std::ptrdiff_t>(k); };
      if (std::equal(at(0), at(evidence_for(period)), at(period))) {
        next_look_ = count_ + count_ / 4;
        return period;
      }
    }
    return std::nullopt;
  }

 private:
  /// How many samples must repeat. It grows with the run, so that chaos seldom passes and short stretches of a long
  /// period do not hide it.
  [[nodiscard]] std::size_t evidence_for(std::size_t period) const {
    return std::max(period, 2 + samples_.size() / 16);
  }

  /// The latest comes first.
  std::deque<std::uint64_t> samples_;
  std::uint64_t count_ = 0;
  std::uint64_t next_look_ = 0;
};

/// The longest period to try for a cluster, in a pattern whose populations repeat after so many generations. A cluster
/// may come back turned several times before it is the same, or keep its population throughout.
inline std::uint64_t period_to_try(std::uint64_t population_period, std::uint64_t generations_so_far) {
  return std::max(6 * population_period, generations_so_far / 4);
}

}  // namespace warpdice::life
