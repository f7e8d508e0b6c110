// The tables of a multivariate normal distribution.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "random/tables/covariance.hpp"
#include "random/tables/mending.hpp"
#include "runtime/fail.hpp"
#include "warpdice/tables.hpp"

namespace warpdice {
namespace {

void check(std::span<const double> mean, std::span<const double> cov, double tolerance) {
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
  random::check_tolerance(tolerance);
}

/// The means, and then the rows of the factor. None if values could overflow or products be subnormal.
template <class Real>
std::optional<Buffer<Real>> table_of(const Device& device, std::span<const double> mean,
                                     const random::CovarianceFactor& factor) {
  using F = detail::ScalarFormulas<Real>;
  const std::size_t dims = mean.size();
  const bool is_host = device.backend() == Backend::cpu;
  Buffer<Real> table(is_host ? device : Device::cpu(), dims + dims * (dims + 1) / 2);
  Real* const next =
      std::ranges::transform(mean, table.data(), [](double x) { return F::flush(static_cast<Real>(x)); }).out;
  if (!random::write_factor(factor, mean.data(), next)) {
    return std::nullopt;
  }
  return is_host ? std::move(table) : Buffer<Real>(device, std::as_const(table).span());
}

}  // namespace

struct MultivariateNormal::Tables {
  Buffer<std::uint32_t> order;
  std::tuple<std::optional<Buffer<float>>, std::optional<Buffer<double>>> of_type;
};

MultivariateNormal::MultivariateNormal(const Device& device, std::span<const double> mean, std::span<const double> cov,
                                       double tolerance) {
  check(mean, cov, tolerance);
  const random::CovarianceFactor factor = random::factor_covariance(cov, mean.size(), tolerance);
  tables_ = std::make_shared<Tables>(
      Tables{.order = {device, factor.correlations.order()},
             .of_type = {table_of<float>(device, mean, factor), table_of<double>(device, mean, factor)}});
}

const Device& MultivariateNormal::device() const { return tables_->order.device(); }

std::size_t MultivariateNormal::dims() const { return tables_->order.size(); }

template <class Real>
kernel::MultivariateNormal<Real> MultivariateNormal::view() const {
  const auto& table = std::get<std::optional<Buffer<Real>>>(tables_->of_type);
  if (!table) {
    fail("multivariate_normal: in f{}, a standard deviation must be 0 or at least {}, and no value may overflow",
         8 * sizeof(Real), random::kMinDeviation<Real>);
  }
  return {.mean = table->data(), .factor = table->data() + dims(), .order = tables_->order.data(), .dims = dims()};
}

template kernel::MultivariateNormal<float> MultivariateNormal::view<float>() const;
template kernel::MultivariateNormal<double> MultivariateNormal::view<double>() const;

}  // namespace warpdice
