// The law of each distribution, with NumPy's parameters.
#pragma once

#include <span>
#include <vector>

#include "statistics/law.hpp"
#include "warpdice/distribution.hpp"

namespace warpdice::statistics {

/// That of a distribution in the catalogue, with a value for each of its parameters.
Law law_of(DistributionId id, std::span<const double> given, bool single_precision);

/// The number just below `high` in the sample's type takes what would round to `high`.
Law uniform_law(double low, double high, bool single_precision);
Law normal_law(double loc, double scale);
Law gamma_law(double shape, double scale);
Law log_gamma_law(double shape, double scale);
Law beta_law(double a, double b);
Law cauchy_law(double loc, double scale);
Law laplace_law(double loc, double scale);
Law lognormal_law(double mean, double sigma);
Law standard_t_law(double df);
Law truncated_normal_law(double loc, double scale, double low, double high);
Law weibull_law(double a, double scale);

/// Every value is this one.
Law constant_law(double value);

Law integers_law(Wide low, Wide last);
Law poisson_law(double lam);
Law binomial_law(double trials, double p);
Law negative_binomial_law(double successes, double p);
Law geometric_law(double p);
Law categorical_law(const std::vector<double>& weights);

}  // namespace warpdice::statistics
