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

/// points.signed_digits(dim) gives a coordinate's digits as a signed number. The motions of the assets are correlated,
/// and those of further factors are independent.
template <class Lanes, class Points, uint32_t Stride>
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
  /// The upper half of the unit interval is folded onto the lower, so that both tails keep all their digits.
  WARPDICE_FUNCTION Real normal(uint32_t dim) {
    const Real folded = fma(points_.signed_digits(dim), Maths::real(0x1p-32), Real(tables_.centre));
    const Real lower_tail = maximum(magnitude(folded), Maths::real(0x1p-33));
    return Maths::flip_sign(Maths::normal_quantile_inside(lower_tail), as_word(folded));
  }

  WARPDICE_FUNCTION void draw(const Draw<Scalar> point, StateLayout layout) {
    const Strided<Real, Stride> normals = state_.from(layout.normals());
    WARPDICE_ASSET_LOOP
    for (uint32_t factor = 0; factor < layout.factors; ++factor) {
      normals[factor] = normal(point.first_dim + factor);
    }
    WARPDICE_ASSET_LOOP
    for (uint32_t factor = 0; factor < layout.factors; ++factor) {
      const Real shock = factor < layout.assets ? correlated(normals, factor) : normals[factor];
      const Real expected = fma(state_[point.left_slot + factor], Real(point.left_weight),
                                mul(state_[point.right_slot + factor], Real(point.right_weight)));
      state_[point.slot + factor] = fma(shock, Real(point.deviation), expected);
    }
  }

  [[nodiscard]] WARPDICE_FUNCTION Real correlated(Strided<Real, Stride> normals, uint32_t asset) const {
    const Columns columns = tables_.columns[asset];
    const Scalar* const row = tables_.factor + asset * tables_.assets;
    Real sum = Maths::real(0);
    WARPDICE_KEEP_LOOP
    for (uint32_t column = columns.first; column < columns.end; ++column) {
      sum = fma(normals[column], Real(row[column]), sum);
    }
    return sum;
  }

  const Tables<Scalar>& tables_;
  Points& points_;
  Strided<Real, Stride> state_;
  uint32_t drawn_ = 0;
};

}  // namespace warpdice::detail::paths
