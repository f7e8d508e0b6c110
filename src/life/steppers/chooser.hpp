// Decides when the automatic algorithm samples the pattern's activity, and when it switches algorithms.
#pragma once

#include <cstdint>

#include "life/steppers/stepper.hpp"

namespace warpdice::life {

class Chooser {
 public:
  Chooser(const Processor& processor, unsigned planes)
      : processor_(processor), costs_(processor.costs()), planes_(planes) {}

  /// The algorithm to start with, for a pattern that occupies this many bricks.
  [[nodiscard]] Algorithm first(const Window& window, double bricks) const;

  /// Whether it is time to sample the activity. After true, the caller must do so.
  bool wants_look(Algorithm current, const Window& window, bool needs_bounds);

  /// Whether to change over, given the activity and the generations that are known to come.
  bool wants_switch(Algorithm current, const Window& window, double activity, std::uint64_t generations_ahead);

 private:
  [[nodiscard]] double dense_seconds(const Window& window) const;
  [[nodiscard]] double sparse_seconds(double activity) const;
  [[nodiscard]] bool dense_fits(const Window& window) const;

  const Processor& processor_;
  Costs costs_;
  unsigned planes_;
  std::uint64_t since_look_ = 0;
  /// For how many generations the other algorithm would have been faster.
  std::uint64_t regretted_ = 0;
};

}  // namespace warpdice::life
