// The built-in payoffs on plain paths, for one GPU thread or for SIMD lanes. Unlike their programs, they run in f32
// too, and need no compiler to be fast on a GPU.
#pragma once

#include "warpdice/pricing/contracts.hpp"
#include "warpdice/pricing/detail/launch.hpp"
#include "warpdice/pricing/detail/path.hpp"

namespace warpdice::detail::paths {

/// A sum over dates. In f32 it is compensated (Kahan 1965), since thousands of similar terms round the same way.
template <class Scalar, class Real>
struct DateSum {
  Real total = Scalar{0};
  Real excess = Scalar{0};

  WARPDICE_FUNCTION void take(Real term) {
    if constexpr (sizeof(Scalar) == sizeof(float)) {
      const Real corrected = sub(term, excess);
      const Real sum = add(total, corrected);
      excess = sub(sub(sum, total), corrected);
      total = sum;
    } else {
      total = add(total, term);
    }
  }
};

template <class Scalar>
struct OptionPayoff {
  using Number = Scalar;

  const Scalar* weights;
  pricing::Underlying underlying;
  pricing::Average average;
  bool has_barrier, knocks_in;
  /// 1 for a barrier below and -1 for one above. The level is multiplied by it.
  Scalar barrier_side, barrier_level;
  /// 1 for a call and -1 for a put.
  Scalar side;
  Scalar strike, quantity;
  /// A geometric average takes logarithms of the level over this unit, which are small and so keep their digits.
  Scalar unit, inverse_unit;

  template <class Path, class Real = typename Path::Real>
  WARPDICE_FUNCTION Real operator()(Path& path, uint32_t /*index*/) const {
    using Maths = typename Path::Maths;
    const bool is_geometric = average == pricing::Average::geometric;
    const bool is_average = average != pricing::Average::none;
    auto is_untouched = Maths::always();
    DateSum<Scalar, Real> sum;
    while (path.next()) {
      if (has_barrier || is_average || path.date() == path.dates()) {
        const Real level = level_of(path);
        is_untouched = both(is_untouched, less(Real(barrier_level), mul(level, Real(barrier_side))));
        if (is_average) {
          // The bound keeps a level that underflows from making the sum infinite.
          sum.take(is_geometric ? maximum(Maths::log_any(mul(level, Real(inverse_unit))), Maths::real(-1e9)) : level);
        } else {
          sum.total = level;
        }
      }
    }
    Real level = sum.total;
    if (is_average) {
      level = div(level, Real(static_cast<Scalar>(path.dates())));
      level = is_geometric ? mul(Maths::exp_any(level), Real(unit)) : level;
    }
    const Real gain = mul(sub(level, Real(strike)), Real(side));
    const Real paid =
        choose(less(gain, Maths::real(0)), Maths::real(0), mul(gain, Real(mul(quantity, path.discount()))));
    return has_barrier ? choose(knocks_in ? is_false(is_untouched) : is_untouched, paid, Maths::real(0)) : paid;
  }

  template <class Path, class Real = typename Path::Real>
  [[nodiscard]] WARPDICE_FUNCTION Real level_of(const Path& path) const {
    Real level = Path::Maths::real(0);
    WARPDICE_KEEP_LOOP
    for (uint32_t asset = 0; asset < path.assets(); ++asset) {
      const Real part = mul(path.spot(asset), Real(weights[asset]));
      if (asset == 0 || underlying == pricing::Underlying::basket) {
        level = add(level, part);
      } else {
        level = underlying == pricing::Underlying::worst_of ? minimum(level, part) : maximum(level, part);
      }
    }
    return level;
  }
};

template <class Scalar>
struct Redemption {
  bool can_happen;
  Scalar log_trigger;
  /// Discounted.
  Scalar payment;
};

/// It compares logarithms, and so takes one exponential for a whole path.
template <class Scalar>
struct NotePayoff {
  using Number = Scalar;

  /// Of today's performances.
  const Scalar* log_starts;
  /// For each date.
  const Redemption<Scalar>* redemptions;
  bool is_always_watched;
  Scalar log_barrier, notional, final_coupon;

  template <class Path, class Real = typename Path::Real>
  WARPDICE_FUNCTION Real operator()(Path& path, uint32_t /*index*/) const {
    using Maths = typename Path::Maths;
    auto is_open = Maths::always();
    auto is_untouched = Maths::always();
    Real paid = Maths::real(0);
    Real worst = Maths::real(0);
    while (path.next()) {
      worst = worst_of(path);
      is_untouched = both(is_untouched, less(Real(log_barrier), worst));
      if (const Redemption<Scalar>& redemption = redemptions[path.date() - 1]; redemption.can_happen) {
        paid = choose(is_open, Real(redemption.payment), paid);
        is_open = both(is_open, less(worst, Real(redemption.log_trigger)));
        if (!in_any_lane(is_open)) {
          return paid;
        }
      }
    }
    const auto is_protected = is_always_watched ? is_untouched : less(Real(log_barrier), worst);
    const Real share = choose(is_protected, Maths::real(1), Maths::exp_any(minimum(worst, Maths::real(0))));
    return choose(is_open, mul(add(share, Real(final_coupon)), Real(mul(notional, path.discount()))), paid);
  }

  template <class Path, class Real = typename Path::Real>
  [[nodiscard]] WARPDICE_FUNCTION Real worst_of(const Path& path) const {
    Real worst = add(path.log_return(0), Real(log_starts[0]));
    WARPDICE_KEEP_LOOP
    for (uint32_t asset = 1; asset < path.assets(); ++asset) {
      worst = minimum(worst, add(path.log_return(asset), Real(log_starts[asset])));
    }
    return worst;
  }
};

/// A user's function. The CPU walks a whole pack of paths, and then shows it each in turn.
template <class Scalar>
struct UserPayoff {
  const void* function;
  Scalar (*on_host)(const void* function, StoredPath<Scalar> path);
  Kernels kernels;
};

}  // namespace warpdice::detail::paths
