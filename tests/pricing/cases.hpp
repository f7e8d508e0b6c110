// What the pricing tests share.
#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "tests/support/support.hpp"

namespace warpdice::testing {

inline std::vector<double> even_dates(std::size_t count, double maturity = 1) {
  std::vector<double> dates(count);
  for (std::size_t k = 0; k < count; ++k) {
    dates[k] = maturity * static_cast<double>(k + 1) / static_cast<double>(count);
  }
  return dates;
}

inline const pricing::Market kOneAsset{.spots = {100}, .volatilities = {0.25}, .rate = 0.05, .dividends = {0.02}};

inline const pricing::Market kThreeAssets{.spots = {100, 90, 110},
                                          .volatilities = {0.2, 0.3, 0.25},
                                          .correlations = {1, 0.9, -0.2, 0.9, 1, 0.1, -0.2, 0.1, 1},
                                          .rate = 0.03,
                                          .dividends = {0, 0.01, 0.04}};

inline pricing::Sampling by_monte_carlo(pricing::Sampling sampling = {}) {
  sampling.method = pricing::Method::monte_carlo;
  return sampling;
}

/// All numbers of a valuation, by name.
inline std::map<std::string, pricing::Estimate> estimates_in(const pricing::Valuation& valuation) {
  std::map<std::string, pricing::Estimate> all{{"price", {valuation.price.value, valuation.error}}};
  for (const auto& [name, list] :
       {std::pair{"delta", &valuation.deltas}, {"gamma", &valuation.gammas}, {"vega", &valuation.vegas}}) {
    for (std::size_t asset = 0; asset < list->size(); ++asset) {
      all[name + std::to_string(asset)] = (*list)[asset];
    }
  }
  for (const auto& [name, greek] : {std::pair{"rho", valuation.rho}, {"theta", valuation.theta}}) {
    if (greek) {
      all[name] = *greek;
    }
  }
  for (const auto& [input, derivative] : valuation.sensitivities) {
    all[input] = derivative;
  }
  return all;
}

inline std::vector<double> numbers_in(const pricing::Valuation& valuation) {
  std::vector<double> numbers;
  for (const auto& [name, estimate] : estimates_in(valuation)) {
    numbers.insert(numbers.end(), {estimate.value, estimate.standard_error});
  }
  return numbers;
}

template <class Real>
inline constexpr pricing::Precision kPrecisionOf =
    sizeof(Real) == 4 ? pricing::Precision::f32 : pricing::Precision::f64;

/// Within five standard errors, which must be below `max_error` themselves.
inline ::testing::AssertionResult covers(pricing::Estimate estimate, double truth, double max_error) {
  if (std::abs(estimate.value - truth) <= 5 * estimate.standard_error && estimate.standard_error <= max_error) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << estimate.value << " +- " << estimate.standard_error << " for " << truth;
}

#define WARPDICE_RUN_WHERE_PRICING_DOES(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("baseline", "avx2", "avx512", "cuda"), \
                           [](const auto& test) { return test.param; })

}  // namespace warpdice::testing
