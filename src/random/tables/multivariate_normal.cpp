// Checks and factors a covariance.
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "random/tables/cholesky.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/tables.hpp"

namespace warpdice {
namespace {

struct Factor : random::Cholesky {
  std::vector<double> deviations;
};

std::vector<double> deviations_of(std::span<const double> mean, std::span<const double> cov) {
  const std::size_t dims = mean.size();
  if (dims == 0 || cov.size() / dims != dims || cov.size() % dims != 0) {
    fail("multivariate_normal: cov must have n * n elements for a mean of n >= 1, got {} for {}", cov.size(), dims);
  }
  for (const auto& [name, values] : {std::pair{"mean", mean}, {"cov", cov}}) {
    if (const auto bad = std::ranges::find_if_not(values, [](double x) { return std::isfinite(x); });
        bad != values.end()) {
      fail("multivariate_normal: {}[{}] must be finite, got {}", name, bad - values.begin(), *bad);
    }
  }
  std::vector<double> deviations;
  for (std::size_t k = 0; k < dims; ++k) {
    if (cov[k * dims + k] < 0) {
      fail("multivariate_normal: a variance must not be negative, got {} in row {}", cov[k * dims + k], k);
    }
    deviations.push_back(std::sqrt(cov[k * dims + k]));
  }
  return deviations;
}

std::vector<std::vector<double>> correlations_of(std::span<const double> cov, const std::vector<double>& deviations) {
  const std::size_t dims = deviations.size();
  std::vector correlations(dims, std::vector<double>(dims));
  for (std::size_t row = 0; row < dims; ++row) {
    runtime::allow_interrupt();
    for (std::size_t column = 0; column <= row; ++column) {
      const double below = cov[row * dims + column];
      const double above = cov[column * dims + row];
      const double unit = deviations[row] * deviations[column];
      if (std::abs(below - above) > random::kCorrelationTolerance * unit) {
        fail("multivariate_normal: cov must be symmetric, got {} in row {}, column {} and {} opposite", below, row,
             column, above);
      }
      correlations[row][column] = correlations[column][row] = below == 0 ? 0 : below / unit;
    }
  }
  return correlations;
}

Factor factor_of(std::span<const double> mean, std::span<const double> cov) {
  const std::vector<double> deviations = deviations_of(mean, cov);
  Factor factor{random::cholesky_of(correlations_of(cov, deviations)), deviations};
  if (factor.bad_row) {
    fail("multivariate_normal: cov must be positive semidefinite, and row {} shows that it is not", *factor.bad_row);
  }
  return factor;
}

/// Deviations from here up keep every product normal.
template <class Real>
constexpr double kMinDeviation = sizeof(Real) == 4 ? 1e-12 : 1e-150;

/// The means, and then the rows of the factor. None if values could overflow or products be subnormal.
template <class Real>
std::optional<Buffer<Real>> table_of(const Device& device, std::span<const double> mean, const Factor& factor) {
  using F = detail::ScalarFormulas<Real>;
  std::vector<Real> table;
  std::ranges::transform(mean, std::back_inserter(table), [](double x) { return F::flush(static_cast<Real>(x)); });
  for (std::size_t row = 0; row < mean.size(); ++row) {
    runtime::allow_interrupt();
    const double deviation = factor.deviations[factor.order[row]];
    double reach = std::abs(mean[factor.order[row]]);
    for (const double correlation : factor.lower[row]) {
      table.push_back(std::abs(correlation) < F::kHalfEpsilon / 256 ? 0 : static_cast<Real>(correlation * deviation));
      reach += std::abs(table.back()) * static_cast<double>(F::kNormalBound);
    }
    if (!std::isfinite(static_cast<Real>(reach)) || (deviation > 0 && deviation < kMinDeviation<Real>)) {
      return std::nullopt;
    }
  }
  return Buffer<Real>(device, table);
}

}  // namespace

struct MultivariateNormal::Tables {
  Buffer<std::uint32_t> order;
  std::tuple<std::optional<Buffer<float>>, std::optional<Buffer<double>>> of_type;
};

MultivariateNormal::MultivariateNormal(const Device& device, std::span<const double> mean,
                                       std::span<const double> cov) {
  const Factor factor = factor_of(mean, cov);
  tables_ = std::make_shared<Tables>(
      Tables{.order = {device, factor.order},
             .of_type = {table_of<float>(device, mean, factor), table_of<double>(device, mean, factor)}});
}

const Device& MultivariateNormal::device() const { return tables_->order.device(); }

std::size_t MultivariateNormal::dims() const { return tables_->order.size(); }

template <class Real>
kernel::MultivariateNormal<Real> MultivariateNormal::view() const {
  const auto& table = std::get<std::optional<Buffer<Real>>>(tables_->of_type);
  if (!table) {
    fail("multivariate_normal: in f{}, a standard deviation must be 0 or at least {}, and no value may overflow",
         8 * sizeof(Real), kMinDeviation<Real>);
  }
  return {.mean = table->data(), .factor = table->data() + dims(), .order = tables_->order.data(), .dims = dims()};
}

template kernel::MultivariateNormal<float> MultivariateNormal::view<float>() const;
template kernel::MultivariateNormal<double> MultivariateNormal::view<double>() const;

}  // namespace warpdice
