// A quicker step for the sum of a long Dirichlet row, whose time is all in one chain of dependent operations.
#pragma once

#include "warpdice/kernel/detail/formulas.hpp"

namespace warpdice::random {

/// Without such a number among the parts or in the sum so far, each result is a multiple of a normal number, and so
/// needs no flush.
template <class F>
WARPDICE_FUNCTION typename F::Mask is_tiny_part(typename F::Real part) {
  using detail::both, detail::less;
  return both(less(F::real(0), part), less(part, F::broadcast(4 * F::kSmallestNormal / F::kHalfEpsilon)));
}

/// add_part() where no number is tiny.
template <class PartSum, class Real>
WARPDICE_FUNCTION PartSum add_ordinary_part(PartSum sum, Real part) {
  const Real term = detail::sub(detail::minimum(sum.largest, part), sum.excess);
  const Real next = detail::add(sum.others, term);
  return {detail::maximum(sum.largest, part), next, detail::sub(detail::sub(next, sum.others), term)};
}

}  // namespace warpdice::random
