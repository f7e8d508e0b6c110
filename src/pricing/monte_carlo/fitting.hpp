// What a program needs from paths before it runs. These paths are not those that price it.
#pragma once

#include <vector>

#include "pricing/monte_carlo/problem.hpp"

namespace warpdice::pricing {

/// Over realistic ranges, a fitted rule of exercise loses less than twice this share of the price.
inline constexpr double kPolicyLoss = 1.5e-3;

/// The rule of each opportunity to exercise, or nothing if there is none.
std::vector<double> fit_policy(Workspace& workspace, const Problem& problem);

/// The ramps that smooth a payoff's comparisons, each fitted to how far from turning a few paths find it.
class Ramps {
 public:
  /// The timeline is that of the adjoint, without importance sampling.
  Ramps(Workspace& workspace, const Problem& problem, const Timeline& timeline, std::span<const double> policy);

  [[nodiscard]] std::size_t count() const { return ramps_.size(); }

  /// As program::Fitted takes them. A ramp reaches `width` deviations of its gap to each side.
  [[nodiscard]] std::vector<double> of_width(double width) const;

 private:
  struct Ramp {
    /// The gaps at which it starts and ends, for a width of 1.
    double start, end;
    /// If false, the gap takes only some values, and the ramp spans the two that lie around 0.
    bool is_scaled;
    bool is_strict;
  };

  std::vector<Ramp> ramps_;
};

}  // namespace warpdice::pricing
