// A path's Brownian motions, one for each factor of its process.
//
// The Brownian bridge is built on demand: a point is drawn when a step first needs it, and its slot is reused once no
// later point does. So a path keeps about log2(steps) points.
#pragma once

#include "warpdice/pricing/detail/tables.hpp"

namespace warpdice::detail::paths {

/// A path's numbers in memory, `Stride` apart.
template <class Real, uint32_t Stride>
struct Strided {
  Real* first;

  WARPDICE_FUNCTION Real& operator[](uint32_t place) const { return first[place * Stride]; }
  [[nodiscard]] WARPDICE_FUNCTION Strided from(uint32_t place) const { return {first + place * Stride}; }
};

/// Numbers for the work of one step. They are in registers if their count is known, and otherwise in the given memory.
template <class Real, uint32_t Count, uint32_t Stride>
struct Temporaries {
  Real values[Count];

  WARPDICE_FUNCTION explicit Temporaries(Strided<Real, Stride> /*memory*/) {}
  WARPDICE_FUNCTION Real& operator[](uint32_t place) { return values[place]; }
};

template <class Real, uint32_t Stride>
struct Temporaries<Real, 0, Stride> : Strided<Real, Stride> {
  WARPDICE_FUNCTION explicit Temporaries(Strided<Real, Stride> memory) : Strided<Real, Stride>(memory) {}
};

/// points.signed_digits(dim) gives a coordinate's digits as a signed number. The motions of the assets are correlated,
/// and those of further factors are independent. `Factors` is their number if a GPU's kernel knows it, or else 0.
template <class Lanes, class Points, uint32_t Stride, uint32_t Factors>
class Bridge {
 public:
  using Maths = Formulas<Lanes>;
  using Scalar = typename Lanes::Scalar;
  using Real = typename Lanes::Real;

  WARPDICE_FUNCTION Bridge(const Tables<Scalar>& tables, Points& points, Strided<Real, Stride> state)
      : tables_(tables), points_(points), state_(state) {}

  [[nodiscard]] WARPDICE_FUNCTION bool is_cancelled() const { return points_.is_cancelled(); }

  /// Draws points until the motions are known at the end of the step. Returns false if the work was cancelled.
  WARPDICE_FUNCTION bool reach(StepEnd end, StateLayout layout) {
    WARPDICE_KEEP_LOOP
    for (; drawn_ < end.draws; ++drawn_) {
      if (is_cancelled()) {
        return false;
      }
      draw(tables_.draws[drawn_], layout);
    }
    return !is_cancelled();
  }

 private:
  using Normals = Temporaries<Real, Factors, Stride>;

  /// The upper half of the unit interval is folded onto the lower, so that both tails keep all their digits.
  [[nodiscard]] WARPDICE_FUNCTION Real folded(Real digits) const {
    return fma(digits, Maths::real(0x1p-32), Real(tables_.centre));
  }
  static WARPDICE_FUNCTION Real lower_tail(Real folded) { return maximum(magnitude(folded), Maths::real(0x1p-33)); }

  static WARPDICE_FUNCTION Real from_half(Real folded) {
    return fma(lower_tail(folded), Maths::real(2), Maths::real(-1));
  }

  WARPDICE_FUNCTION Real normal(uint32_t dim) {
    const Real point = folded(points_.signed_digits(dim));
    return Maths::flip_sign(Maths::normal_quantile_inside(lower_tail(point)), as_word(point));
  }

  /// The same for a few at once, in stages without branches. A GPU with few paths would otherwise wait for each result.
  template <uint32_t First>
  WARPDICE_FUNCTION void draw_together(uint32_t first_dim, Normals& normals) {
    constexpr uint32_t kCount = Factors - First < kTogether ? Factors - First : kTogether;
    Real points[kCount];
    Real minus_w[kCount];
    points_.signed_digits(first_dim + First, points);
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kCount; ++k) {
      points[k] = folded(points[k]);
      const Real p = lower_tail(points[k]);
      minus_w[k] = Maths::log_positive(mul(p, fma(p, Maths::real(-4), Maths::real(4))));
      normals[First + k] = Maths::quantile_in_centre(from_half(points[k]), minus_w[k]);
    }
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kCount; ++k) {
      if (Maths::is_in_quantile_tail(minus_w[k])) {
        normals[First + k] = Maths::quantile_in_tail(from_half(points[k]), minus_w[k]);
      }
      normals[First + k] = Maths::flip_sign(normals[First + k], as_word(points[k]));
    }
    if constexpr (First + kCount < Factors) {
      draw_together<First + kCount>(first_dim, normals);
    }
  }

  WARPDICE_FUNCTION void draw(const Draw<Scalar> point, StateLayout layout) {
    Normals normals(state_.from(layout.normals()));
    if constexpr (Factors > 0) {
      draw_together<0>(point.first_dim, normals);
    } else {
      WARPDICE_KEEP_LOOP
      for (uint32_t factor = 0; factor < layout.factors; ++factor) {
        normals[factor] = normal(point.first_dim + factor);
      }
    }
    const auto moved = [&](uint32_t factor) __attribute__((always_inline)) {
      const Real shock = factor < layout.assets ? correlated(normals, factor, layout.assets) : normals[factor];
      const Real expected = fma(state_[point.left_slot + factor], Real(point.left_weight),
                                mul(state_[point.right_slot + factor], Real(point.right_weight)));
      return fma(shock, Real(point.deviation), expected);
    };
    // A store would hold up the loads that follow it, so registers take all results first.
    Temporaries<Real, Factors, Stride> results(state_.from(point.slot));
    WARPDICE_ASSET_LOOP
    for (uint32_t factor = 0; factor < layout.factors; ++factor) {
      results[factor] = moved(factor);
    }
    if constexpr (Factors > 0) {
      WARPDICE_UNROLL
      for (uint32_t factor = 0; factor < Factors; ++factor) {
        state_[point.slot + factor] = results[factor];
      }
    }
  }

  /// Registers need fixed indices, so there it takes the zeros of the row too.
  [[nodiscard]] WARPDICE_FUNCTION Real correlated(Normals& normals, uint32_t asset, uint32_t assets) const {
    const Columns columns = Factors > 0 ? Columns{0, assets} : tables_.columns[asset];
    const Scalar* const row = tables_.factor + asset * assets;
    Real sum = Maths::real(0);
    WARPDICE_ASSET_LOOP
    for (uint32_t column = columns.first; column < columns.end; ++column) {
      sum = fma(normals[column], Real(row[column]), sum);
    }
    return sum;
  }

  static constexpr uint32_t kTogether = 5;

  const Tables<Scalar>& tables_;
  Points& points_;
  Strided<Real, Stride> state_;
  uint32_t drawn_ = 0;
};

}  // namespace warpdice::detail::paths
