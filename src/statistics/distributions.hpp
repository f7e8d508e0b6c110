// The distribution of each distribution, with NumPy's parameters.
#pragma once

#include <span>
#include <vector>

#include "statistics/reference.hpp"
#include "warpdice/distribution.hpp"

namespace warpdice::statistics {

/// That of a distribution in the catalogue, with a value for each of its parameters.
ReferenceDistribution reference_of(DistributionId id, std::span<const double> given, bool single_precision);

/// The number just below `high` in the sample's type takes what would round to `high`.
ReferenceDistribution uniform_distribution(double low, double high, bool single_precision);
ReferenceDistribution normal_distribution(double loc, double scale);
ReferenceDistribution gamma_distribution(double shape, double scale);
ReferenceDistribution log_gamma_distribution(double shape, double scale);
ReferenceDistribution beta_distribution(double a, double b);
ReferenceDistribution cauchy_distribution(double loc, double scale);
ReferenceDistribution laplace_distribution(double loc, double scale);
ReferenceDistribution lognormal_distribution(double mean, double sigma);
ReferenceDistribution standard_t_distribution(double df);
ReferenceDistribution truncated_normal_distribution(double loc, double scale, double low, double high);
ReferenceDistribution weibull_distribution(double a, Wide scale);
ReferenceDistribution logistic_distribution(double loc, double scale);
ReferenceDistribution pareto_distribution(double a);
ReferenceDistribution triangular_distribution(double left, double mode, double right);
ReferenceDistribution wald_distribution(double mean, double scale);
ReferenceDistribution vonmises_distribution(double mu, double kappa);

ReferenceDistribution noncentral_chisquare_distribution(double df, double nonc);
ReferenceDistribution f_distribution(double dfnum, double dfden, double nonc);

/// Every value is this one.
ReferenceDistribution constant_distribution(double value);

ReferenceDistribution integers_distribution(Wide low, Wide last);
ReferenceDistribution poisson_distribution(double lam);
ReferenceDistribution binomial_distribution(double trials, double p);
ReferenceDistribution negative_binomial_distribution(double successes, double p);
ReferenceDistribution geometric_distribution(double p);
ReferenceDistribution logseries_distribution(double p);
/// Cut off at the largest i64.
ReferenceDistribution zipf_distribution(double a);
ReferenceDistribution hypergeometric_distribution(double ngood, double nbad, double nsample);
ReferenceDistribution categorical_distribution(const std::vector<double>& weights);

}  // namespace warpdice::statistics
