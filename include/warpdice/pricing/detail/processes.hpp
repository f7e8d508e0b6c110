// One time step of each process, in f64. Each keeps its intermediate values, which the adjoint reads.
#pragma once

#include "warpdice/pricing/detail/tables.hpp"

namespace warpdice::detail::paths {

/// The lanes of a Real, for the work that SIMD cannot do at once.
template <class Real>
WARPDICE_FUNCTION double* lanes_of(Real& values) {
  return reinterpret_cast<double*>(&values);
}

template <class Real>
inline constexpr uint32_t kLanesIn = sizeof(Real) / sizeof(std::uint64_t);

/// Andersen's quadratic-exponential scheme (2008). The next variance has the exact mean and variance: far from 0 it is
/// the square of a normal, and near 0 it is either 0 or exponential.
template <class Lanes>
struct QuadraticExponential {
  using Maths = Formulas<Lanes>;
  using Real = typename Lanes::Real;

  /// What sqrt_ordinary needs.
  static constexpr double kTiny = 0x1p-100;

  Real normal, other_normal;
  Real mean, half_spread;
  /// The square is centre + 2 cross normal + width normal^2.
  Real centre, width, cross;
  typename Lanes::Mask is_near_zero;
  /// The exponential has the probability `tail`, and is mean / tail * excess.
  Real tail = Maths::real(1), excess = Maths::real(0), log_of_rarity = Maths::real(0);
  Real next, integral, deviation;
  /// Of the logarithm of the price, without the drift of the rates.
  Real change;

  /// `moved` is the step of the price's motion, and `other` that of the asset's second factor.
  WARPDICE_FUNCTION QuadraticExponential(const HestonStep& step, Real variance, Real moved, Real other)
      : normal(fma(moved, Real(step.sine), mul(other, Real(step.cosine)))),
        other_normal(fma(other, Real(-step.sine), mul(moved, Real(step.cosine)))),
        mean(fma(variance, Real(step.mean_slope), Real(step.mean_base))),
        half_spread(fma(variance, Real(step.spread_slope), Real(step.spread_base))) {
    const Real square = mul(mean, mean);
    const Real gap = sub(square, half_spread);
    const Real min_gap = mul(square, Real(0.25));
    is_near_zero = less(gap, min_gap);
    centre = sqrt_ordinary(choose(is_near_zero, min_gap, gap));
    width = mul(half_spread, reciprocal_ordinary(add(mean, centre)));
    cross = sqrt_ordinary(maximum(mul(centre, width), Real(kTiny)));
    next = fma(fma(width, normal, add(cross, cross)), normal, centre);
    if (in_any_lane(is_near_zero)) {
      const Real total = fma(square, Real(0.5), half_spread);
      tail = mul(square, reciprocal_ordinary(total));
      log_of_rarity = minus_log_of_upper_tail(normal);
      excess = add(Maths::log_positive(tail), log_of_rarity);
      next = choose(is_near_zero, mul(mul(total, reciprocal_ordinary(mean)), excess), next);
    }
    next = maximum(next, Real(kTiny));
    integral = fma(next, Real(step.half_length), fma(variance, Real(step.integral_slope), Real(step.integral_base)));
    deviation = sqrt_ordinary(integral);
    change = fma(mul(deviation, Real(step.rest)), other_normal,
                 fma(sub(next, mean), Real(step.leverage), mul(integral, Real(-0.5))));
  }

  /// -ln(1 - N(z)) within 3e-9, by Chebyshev interpolation. Below its range the next variance is 0 anyway.
  static WARPDICE_FUNCTION Real minus_log_of_upper_tail(Real z) {
    const Real x = sub(minimum(maximum(z, Real(-0.85)), Real(7.85)), Real(3.5));
    Real sum = WARPDICE_TERM(-0x1.0fe4ba2e5e43cp-51);
    sum = fma(sum, x, WARPDICE_TERM(0x1.4994c059dc58ep-47));
    sum = fma(sum, x, WARPDICE_TERM(-0x1.7d2a1625a0ba2p-45));
    sum = fma(sum, x, WARPDICE_TERM(-0x1.0b6207fe6a296p-42));
    sum = fma(sum, x, WARPDICE_TERM(0x1.96e28fe3ae686p-39));
    sum = fma(sum, x, WARPDICE_TERM(-0x1.74ae2be7a78d5p-37));
    sum = fma(sum, x, WARPDICE_TERM(0x1.390f41c665d3ap-35));
    sum = fma(sum, x, WARPDICE_TERM(-0x1.004209c44d076p-32));
    sum = fma(sum, x, WARPDICE_TERM(0x1.7ce0fdcf1ca18p-31));
    sum = fma(sum, x, WARPDICE_TERM(0x1.b5062871f1cb0p-28));
    sum = fma(sum, x, WARPDICE_TERM(-0x1.e84324163e565p-24));
    sum = fma(sum, x, WARPDICE_TERM(0x1.37b8e90d5c7bfp-20));
    sum = fma(sum, x, WARPDICE_TERM(-0x1.4c8df1b2741c8p-17));
    sum = fma(sum, x, WARPDICE_TERM(0x1.40d110c51925dp-14));
    sum = fma(sum, x, WARPDICE_TERM(-0x1.22dcd88cedc50p-11));
    sum = fma(sum, x, WARPDICE_TERM(0x1.00b12e9baade9p-8));
    sum = fma(sum, x, WARPDICE_TERM(0x1.e2d9ad6976ba2p-2));
    sum = fma(sum, x, WARPDICE_TERM(0x1.e02d96c2205a8p+1));
    sum = fma(sum, x, WARPDICE_TERM(0x1.0bb6ce97f1377p+3));
    return sum;
  }
};

/// The local volatility at a price.
template <class Lanes>
struct SurfacePoint {
  using Real = typename Lanes::Real;

  /// For each lane, the node at or below the price.
  uint32_t nodes[kLanesIn<Real>];
  /// How far the price is towards the next node, and the rise of the volatility from one to the other.
  Real share, rise, inverse_gap;
  Real volatility;

  WARPDICE_FUNCTION SurfacePoint(const ProcessTables& tables, uint32_t asset, uint32_t cell, Real log_return) {
    const SurfaceTables& surface = tables.surfaces[asset];
    const uint32_t row = tables.surface_rows[cell];
    const uint32_t* const buckets = tables.surface_buckets + surface.buckets;
    const double* const levels = tables.surface_numbers + surface.levels;
    const double* const inverse_gaps = tables.surface_numbers + surface.inverse_gaps;
    const double* const volatilities = tables.surface_numbers + surface.volatilities + row;
    Real place = minimum(maximum(log_return, Real(surface.lowest)), Real(surface.highest));
    Real bucket = mul(sub(place, Real(surface.lowest)), Real(surface.buckets_in_unit));
    Real level = place;
    Real low = place;
    Real high = place;
    for (uint32_t lane = 0; lane < kLanesIn<Real>; ++lane) {
      uint32_t column = buckets[static_cast<std::int32_t>(lanes_of(bucket)[lane])];
      while (levels[column + 1] < lanes_of(place)[lane]) {
        ++column;
      }
      nodes[lane] = row + column;
      lanes_of(level)[lane] = levels[column];
      lanes_of(inverse_gap)[lane] = inverse_gaps[column];
      lanes_of(low)[lane] = volatilities[column];
      lanes_of(high)[lane] = volatilities[column + 1];
    }
    share = mul(sub(place, level), inverse_gap);
    rise = sub(high, low);
    volatility = fma(share, rise, low);
  }
};

/// A cash dividend leaves at least this share of the price, so that its logarithm stays finite.
inline constexpr double kMinShareLeft = 0x1p-100;

/// What a cash dividend does to a price.
template <class Lanes>
struct Drop {
  using Real = typename Lanes::Real;

  Real inverse_price, share_left;

  WARPDICE_FUNCTION Drop(const CashDividend& dividend, Real log_return)
      : inverse_price(
            mul(Formulas<Lanes>::exp_any(minimum(sub(Real(0), log_return), Real(500))), Real(dividend.inverse_spot))),
        share_left(maximum(fma(inverse_price, Real(-dividend.amount), Real(1)), Real(kMinShareLeft))) {}
};

}  // namespace warpdice::detail::paths
