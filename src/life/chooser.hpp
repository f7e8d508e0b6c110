// When the automatic engine looks at the pattern, and when it switches.
#pragma once

#include <cstdint>

#include "life/stepper.hpp"

namespace warpdice::life {

class Chooser {
 public:
  Chooser(const Processor& processor, unsigned planes)
      : processor_(processor), costs_(processor.costs()), planes_(planes) {}

  /// To start with so many bricks.
  [[nodiscard]] Engine first(const Window& window, double bricks) const;

  /// Whether a look is due, which it then takes as done.
  bool wants_look(Engine current, const Window& window, bool needs_bounds);

  /// Whether to change over, given the activity and the generations that are known to come.
  bool wants_switch(Engine current, const Window& window, double activity, std::uint64_t generations_ahead);

 private:
  [[nodiscard]] double dense_seconds(const Window& window) const;
  [[nodiscard]] double sparse_seconds(double activity) const;
  [[nodiscard]] bool dense_fits(const Window& window) const;

  const Processor& processor_;
  Costs costs_;
  unsigned planes_;
  std::uint64_t since_look_ = 0;
  /// The generations for which the other engine has been the better.
  std::uint64_t regretted_ = 0;
};

}  // namespace warpdice::life
