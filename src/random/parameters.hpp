// From a distribution as the user gave it to checked operands, with a clear error for what is wrong.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>

#include "random/request.hpp"
#include "warpdice/distributions.hpp"

namespace warpdice::random {

std::string_view name_of(detail::DrawKind kind);

/// Reads the bits, since a processor that flushes subnormals compares them equal to zero.
inline bool is_positive(double value) { return std::bit_cast<std::int64_t>(value) > 0; }

/// A parameter in the output's type. Too large becomes infinite. Too small does not become zero, so that a tiny shape
/// stays positive.
template <class Real>
Real rounded(double value) {
  static_assert(std::numeric_limits<Real>::is_iec559);
  constexpr Real kSmallest = std::numeric_limits<Real>::min();
  return is_positive(value) && value < static_cast<double>(kSmallest) ? kSmallest : static_cast<Real>(value);
}

/// Checks everything but the elements of arrays, which the back ends check as they read them.
/// The request's draws are left for the caller to fill in.
template <class Real>
Request<Real> checked_request(Span<Real> out, const RealDistribution& distribution);

}  // namespace warpdice::random
