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

template <class Real>
double rounded_cdf(const ReferenceDistribution& reference, Real x) {
  using Limits = std::numeric_limits<Real>;
  if (std::abs(x) <= Limits::min()) {
    return static_cast<double>(reference.cdf(x < 0 ? -Limits::min() : Limits::min()));
  }
  return static_cast<double>(reference.cdf((Wide{x} + std::nextafter(x, Limits::max())) / 2));
}

template <class Real>
Real rounded_quantile(const ReferenceDistribution& reference, double p) {
  auto low = -Ranks<Real>::kHighest;
  auto high = Ranks<Real>::kHighest;
  while (low < high) {
    const auto middle = std::midpoint(low, high);
    if (rounded_cdf(reference, Ranks<Real>::number(middle)) >= p) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return Ranks<Real>::number(low);
}

template double rounded_cdf(const ReferenceDistribution&, float);
template double rounded_cdf(const ReferenceDistribution&, double);
template float rounded_quantile(const ReferenceDistribution&, double);
template double rounded_quantile(const ReferenceDistribution&, double);

}  // namespace warpdice::statistics
