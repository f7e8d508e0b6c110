// Changes of measure that give the Brownian motions a drift (Girsanov's theorem).
#pragma once

#include <vector>

#include "pricing/monte_carlo/model.hpp"

namespace warpdice::pricing {

/// The measure whose density is proportional to exp(sum of coefficient * motion), over all dates and assets. Both
/// vectors have a row for each date.
struct Tilt {
  std::vector<double> coefficients;
  /// The mean of each motion under this measure, which is the motions' covariance times the coefficients.
  std::vector<double> shifts;
};

Tilt tilt_of(const Model& model, std::vector<double> coefficients);

/// The inner product that measures tilts in standard deviations.
double inner_product(const Tilt& a, const Tilt& b);

/// How many standard deviations the tilt moves the paths.
double length_of(const Tilt& tilt);

/// Whether the tables and the sums of a mixture of so many tilts stay within some tens of megabytes.
bool can_mix(const Model& model, std::size_t tilts, std::uint32_t replicas);

/// The mixture of the pricing measure and these tilts. Because the pricing measure takes part, no weight exceeds the
/// number of strata, and a useless tilt costs paths but adds no risk (Hesterberg 1995).
Mixture mixture_of(const Model& model, std::vector<Tilt> tilts);

/// The same tilts for a model whose times or correlations have changed a little.
Mixture mixture_like(const Mixture& other, const Model& model);

}  // namespace warpdice::pricing
