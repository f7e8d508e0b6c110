// Maths that gives the same bits on every device and under any compiler flags. Header-only.
//
// Subnormal arguments count as zero, and results are flushed. Bounds are in units of the last place.
#pragma once

#include "detail/formulas.hpp"

namespace warpdice::kernel {

/// Natural logarithm, within 1 ULP in f32 and 1.4 in f64.
template <class Real, detail::IfReal<Real> = true>
WARPDICE_FUNCTION Real log(Real x) {
  return detail::ScalarFormulas<Real>::log_any(x);
}

/// e^x, within 1 ULP.
template <class Real, detail::IfReal<Real> = true>
WARPDICE_FUNCTION Real exp(Real x) {
  return detail::ScalarFormulas<Real>::exp_any(x);
}

/// sin(pi x), within 2 ULP for every x.
template <class Real, detail::IfReal<Real> = true>
WARPDICE_FUNCTION Real sinpi(Real x) {
  return detail::ScalarFormulas<Real>::sinpi_any(x);
}

/// cos(pi x), within 2.5 ULP for every x.
template <class Real, detail::IfReal<Real> = true>
WARPDICE_FUNCTION Real cospi(Real x) {
  return detail::ScalarFormulas<Real>::cospi_any(x);
}

/// The inverse of the standard normal CDF, within 5 ULP. It is infinite at 0 and 1, and NaN beyond them.
template <class Real, detail::IfReal<Real> = true>
WARPDICE_FUNCTION Real normal_quantile(Real p) {
  return detail::ScalarFormulas<Real>::normal_quantile_any(p);
}

}  // namespace warpdice::kernel
