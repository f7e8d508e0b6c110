// The distributions of real numbers, for kernel::Generator and the warp engines. docs/random.md has their ranges.
#pragma once

#include "detail/prepared.hpp"

namespace warpdice::kernel {

/// Uniform on [low, high): never `high`.
template <detail::RealType Real>
struct Uniform : detail::Prepared<detail::UniformSampler, Real> {
  WARPDICE_FUNCTION explicit Uniform(Real low = 0, Real high = 1) : Uniform::Prepared({low, high, 0, 0}) {}
};

template <detail::RealType Real>
struct Normal : detail::Prepared<detail::NormalSampler, Real> {
  WARPDICE_FUNCTION explicit Normal(Real loc = 0, Real scale = 1) : Normal::Prepared({loc, scale, 0, 0}) {}
};

template <detail::RealType Real>
struct Exponential : detail::Prepared<detail::ExponentialSampler, Real> {
  WARPDICE_FUNCTION explicit Exponential(Real scale = 1) : Exponential::Prepared({0, scale, 0, 0}) {}
  static WARPDICE_FUNCTION Exponential by_rate(Real rate) { return Exponential(detail::div(Real{1}, rate)); }
};

template <detail::RealType Real>
struct Gamma : detail::Prepared<detail::GammaSampler, Real> {
  WARPDICE_FUNCTION explicit Gamma(Real shape, Real scale = 1) : Gamma::Prepared({shape, scale, 0, 0}) {}
  static WARPDICE_FUNCTION Gamma by_rate(Real shape, Real rate) { return Gamma(shape, detail::div(Real{1}, rate)); }
};

/// The natural logarithm of a gamma value.
template <detail::RealType Real>
struct LogGamma : detail::Prepared<detail::LogGammaSampler, Real> {
  WARPDICE_FUNCTION explicit LogGamma(Real shape, Real scale = 1) : LogGamma::Prepared({shape, scale, 0, 0}) {}
  static WARPDICE_FUNCTION LogGamma by_rate(Real shape, Real rate) {
    return LogGamma(shape, detail::div(Real{1}, rate));
  }
};

/// The values of Gamma(df / 2, 2).
template <detail::RealType Real>
struct ChiSquare : detail::Prepared<detail::GammaSampler, Real> {
  WARPDICE_FUNCTION explicit ChiSquare(Real df)
      : ChiSquare::Prepared({detail::ScalarFormulas<Real>::chisquare_shape(df), 2, 0, 0}) {}
};

template <detail::RealType Real>
struct Beta : detail::Prepared<detail::BetaSampler, Real> {
  WARPDICE_FUNCTION Beta(Real a, Real b) : Beta::Prepared({a, b, 0, 0}) {}
};

template <detail::RealType Real>
struct Cauchy : detail::Prepared<detail::CauchySampler, Real> {
  WARPDICE_FUNCTION explicit Cauchy(Real loc = 0, Real scale = 1) : Cauchy::Prepared({loc, scale, 0, 0}) {}
};

template <detail::RealType Real>
struct Laplace : detail::Prepared<detail::LaplaceSampler, Real> {
  WARPDICE_FUNCTION explicit Laplace(Real loc = 0, Real scale = 1) : Laplace::Prepared({loc, scale, 0, 0}) {}
};

/// `mean` and `sigma` are those of the logarithm.
template <detail::RealType Real>
struct LogNormal : detail::Prepared<detail::LogNormalSampler, Real> {
  WARPDICE_FUNCTION explicit LogNormal(Real mean = 0, Real sigma = 1) : LogNormal::Prepared({mean, sigma, 0, 0}) {}
};

template <detail::RealType Real>
struct StandardT : detail::Prepared<detail::StandardTSampler, Real> {
  WARPDICE_FUNCTION explicit StandardT(Real df) : StandardT::Prepared({df, 0, 0, 0}) {}
};

/// A Normal(loc, scale) within [low, high]. Either end may be infinite.
template <detail::RealType Real>
struct TruncatedNormal : detail::Prepared<detail::TruncatedNormalSampler, Real> {
  WARPDICE_FUNCTION TruncatedNormal(Real loc, Real scale, Real low, Real high)
      : TruncatedNormal::Prepared({loc, scale, low, high}) {}
};

template <detail::RealType Real>
struct Weibull : detail::Prepared<detail::WeibullSampler, Real> {
  WARPDICE_FUNCTION explicit Weibull(Real a, Real scale = 1) : Weibull::Prepared({a, scale, 0, 0}) {}
};

}  // namespace warpdice::kernel
