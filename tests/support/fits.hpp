// Judging samples by their distributions.
#pragma once

#include <cmath>
#include <numeric>

#include "statistics/distributions.hpp"
#include "statistics/fit.hpp"
#include "support.hpp"

namespace warpdice::testing {

inline constexpr std::size_t kCount = std::size_t{1} << 22;

/// Some hundred seeded tests must all pass, and a wrong sampler must be far below.
inline constexpr double kPasses = 1e-4;
inline constexpr double kFails = 1e-8;

/// With the parameters rounded to f32, if that is the sample's type.
statistics::ReferenceDistribution reference_of(Case what, bool single_precision);

template <class Real>
std::vector<Real> sample(const Case& what, std::uint64_t seed = 1, std::size_t count = kCount) {
  if (is_integer(what.id)) {
    const auto counts = filled<std::int64_t>(Device::cpu(), distribution_of(what), {.seed = seed}, count);
    return {counts.begin(), counts.end()};
  }
  return filled<Real>(Device::cpu(), distribution_of(what), {.seed = seed}, count);
}

template <class Real>
statistics::FitReport report_on(const statistics::ReferenceDistribution& reference, const std::vector<Real>& values) {
  statistics::Fit<Real> fit(reference, values.size());
  fit.add(values);
  return fit.report();
}

template <class Real>
statistics::FitReport report_on(const Case& what, const std::vector<Real>& values) {
  return report_on(reference_of(what, sizeof(Real) == 4), values);
}

template <class Real>
double p_value(const statistics::ReferenceDistribution& reference, const std::vector<Real>& values) {
  return report_on(reference, values).chi_square.value_or(statistics::ChiSquare{.p_value = NAN}).p_value;
}

template <class Real>
double p_value(const Case& what, const std::vector<Real>& values) {
  return p_value(reference_of(what, sizeof(Real) == 4), values);
}

/// For counts that should all be alike.
inline double evenness(const std::vector<double>& counts) {
  const double expected = std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size());
  double statistic = 0;
  for (const double count : counts) {
    statistic += (count - expected) * (count - expected) / expected;
  }
  return statistics::chi_square_p_value(statistic, static_cast<int>(counts.size()) - 1);
}

}  // namespace warpdice::testing
