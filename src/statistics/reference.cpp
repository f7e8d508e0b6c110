#include "statistics/reference.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <type_traits>

namespace warpdice::statistics {
namespace {

/// The finite numbers of a type, numbered in their order.
template <class Real>
struct Ranks {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  static constexpr Bits kHighest = std::bit_cast<Bits>(std::numeric_limits<Real>::max());
  static Real number(Bits rank) {
    return rank < 0 ? -std::bit_cast<Real>(static_cast<Bits>(-rank)) : std::bit_cast<Real>(rank);
  }
};

}  // namespace

Moments from_cumulants(Wide first, Wide second, Wide third, Wide fourth) {
  return {.mean = static_cast<double>(first),
          .standard_deviation = static_cast<double>(std::sqrt(second)),
          .skewness = static_cast<double>(third / (second * std::sqrt(second))),
          .excess_kurtosis = static_cast<double>(fourth / (second * second))};
}

Moments from_raw_moments(const std::function<Wide(int)>& raw, Wide origin, Wide unit) {
  const Wide m = raw(1);
  const Wide second = raw(2) - m * m;
  Moments moments =
      from_cumulants(origin + m * unit, second, raw(3) - 3 * m * second - m * m * m,
                     raw(4) - 4 * m * raw(3) + 6 * m * m * second + 3 * std::pow(m, 4) - 3 * second * second);
  moments.standard_deviation = static_cast<double>(std::sqrt(second) * unit);
  return moments;
}

template <class Real>
double rounded_cdf(const ReferenceDistribution& reference, Real x) {
  using Limits = std::numeric_limits<Real>;
  if (std::abs(x) <= Limits::min()) {
    return static_cast<double>(reference.cdf(x < 0 ? -Limits::min() : Limits::min()));
  }
  return static_cast<double>(reference.cdf((Wide{x} + std::nextafter(x, Limits::max())) / 2));
}

template <class Real>
Real Quantiles<Real>::near(double p, double tolerance) {
  using Bits = typename Ranks<Real>::Bits;
  auto low = -Ranks<Real>::kHighest;
  auto high = Ranks<Real>::kHighest;
  while (low < high) {
    const Bits middle = std::midpoint(low, high);
    const auto [known, is_new] = cdf_of_rank_.try_emplace(middle);
    if (is_new) {
      known->second = rounded_cdf(reference_, Ranks<Real>::number(middle));
    }
    if (std::abs(known->second - p) < tolerance) {
      return Ranks<Real>::number(middle);
    }
    if (known->second >= p) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return Ranks<Real>::number(low);
}

template <class Real>
Real rounded_quantile(const ReferenceDistribution& reference, double p) {
  return Quantiles<Real>(reference).near(p, 0);
}

template class Quantiles<float>;
template class Quantiles<double>;
template double rounded_cdf(const ReferenceDistribution&, float);
template double rounded_cdf(const ReferenceDistribution&, double);
template float rounded_quantile(const ReferenceDistribution&, double);
template double rounded_quantile(const ReferenceDistribution&, double);

}  // namespace warpdice::statistics
