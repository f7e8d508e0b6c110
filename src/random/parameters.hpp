// The checks of the distributions' parameters, and the message for each that fails.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "random/catalogue.hpp"

namespace warpdice::random {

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

/// A fill of single values that has been checked, but for the elements of its arrays. The request still lacks its
/// draws and its layout.
struct CheckedElements {
  std::string_view operation;
  ElementRequest request{};
  /// Those of each operand that is an array, as broadcast to the output.
  Extents strides[kMaxParameters];

  CheckedElements(std::string_view name, const SamplerInfo& sampler, DType dtype);

  void set_array(int operand, std::string_view name, const ConstArrayView& array, const ArrayView& out);
};

CheckedElements checked(const ArrayView& out, const Distribution::Scalar& distribution);
CheckedElements checked(const ArrayView& out, const Integers& distribution);
CheckedElements checked(const ArrayView& out, const Categorical& distribution);
CheckedElements checked(const ArrayView& out, Bits distribution);

/// Throws for a row of Dirichlet's alpha that is not valid. The fault has its first bad element, or else its first.
template <class Real>
[[noreturn]] void explain_concentration(const runtime::Fault& fault);

}  // namespace warpdice::random
