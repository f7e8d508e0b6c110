// Special functions, from Boost.Math where it can reach. They share nothing with the samplers.
#pragma once

#include "statistics/reference.hpp"

namespace warpdice::statistics {

Wide standard_normal_cdf(Wide z);
Wide standard_normal_density(Wide z);

Wide standard_gamma_cdf(Wide shape, Wide x);
Wide standard_gamma_density(Wide shape, Wide x);

Wide beta_cdf(Wide a, Wide b, Wide x);
Wide beta_density(Wide a, Wide b, Wide x);
Moments beta_moments(Wide a, Wide b);

/// Order 0 is the digamma function.
Wide polygamma(int order, Wide x);

/// For a smooth function that changes by no more than some e^100.
Wide integral(const std::function<Wide(Wide)>& function, Wide from, Wide to);

/// The probability of a chi-square statistic at least this large.
double chi_square_p_value(double statistic, int degrees_of_freedom);

}  // namespace warpdice::statistics
