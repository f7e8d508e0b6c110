// The mean payoffs of options on lognormal assets, without discounting, each with a bound on its error.
#pragma once

#include <array>
#include <limits>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing::formulas {

/// A bound on the rounding error of a short formula, relative to the size of its terms.
inline constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();

/// An asset's price times its weight. Its mean at the maturity is spot * exp(growth).
struct Lognormal {
  double spot, growth, deviation;
};

/// For a positive spot. A barrier that is watched on dates is watched at the maturity alone. One that is watched
/// continuously is not yet hit, and the growth is at a constant rate.
Estimate barrier_payoff(const Lognormal& asset, Right right, double strike, const Barrier& barrier);

/// For a European basket, spread, best-of or worst-of option. The option's weights and quantity are not applied.
Estimate two_asset_payoff(const std::array<Lognormal, 2>& assets, double correlation, const Option& option);

}  // namespace warpdice::pricing::formulas
