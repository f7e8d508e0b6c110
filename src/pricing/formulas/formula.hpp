// A job's formula, as a function of the few numbers through which the market and the dates enter it.
#pragma once

#include <array>

#include "pricing/job.hpp"

namespace warpdice::pricing::formulas {

struct Arguments {
  struct Asset {
    double spot = 0, volatility = 0;
    /// The integral of the rate less the yield, as a mean over the fixings.
    double growth = 0;
  };

  std::array<Asset, 2> assets{};
  double correlation = 0;
  Heston heston{};
  /// The integral of the rate until the maturity.
  double interest = 0;
  /// The mean time of the fixings, and the variance of a Brownian motion's mean over them.
  double mean_time = 0, variance_time = 0;
};

/// For a job that has a formula. The job must outlive it.
struct Formula {
  explicit Formula(const Job& job);

  /// The price, with a bound on its error.
  [[nodiscard]] Estimate operator()(const Arguments& at) const;

  const Market& market;
  const Option& option;
  /// The dates on which the payoff depends.
  std::span<const double> fixings;
  Arguments arguments;
};

/// Adds all Greeks to a valuation that has the formula's price.
void add_greeks(const Formula& formula, bool gamma_and_theta, Valuation& valuation);

}  // namespace warpdice::pricing::formulas
