// The common portable sources, compiled as C++ for any type of lanes. Each distribution's formulas derive from them.
#pragma once

#include "config.hpp"
#include "scalar_ops.hpp"

namespace warpdice::detail {

using std::uint32_t;
using std::uint64_t;

template <class Lanes, class Precision = typename Lanes::Scalar>
struct Formulas;

#define WARPDICE_FORMULA_TYPES           \
  using LaneTypes = Lanes;               \
  using Scalar = typename Lanes::Scalar; \
  using ScalarWord = WordOf<Scalar>;     \
  using Real = typename Lanes::Real;     \
  using Word = typename Lanes::Word;     \
  using Mask = typename Lanes::Mask;     \
  WARPDICE_FORMULA Real real(double literal) { return static_cast<Scalar>(literal); }

template <class Lanes>
struct Formulas<Lanes, float> {
  WARPDICE_FORMULA_TYPES
#include "../portable/f32.inc"
  // The rest builds on the above.
#include "../portable/common.inc"
};

template <class Lanes>
struct Formulas<Lanes, double> {
  WARPDICE_FORMULA_TYPES
#include "../portable/f64.inc"
  // The rest builds on the above.
#include "../portable/common.inc"  // NOLINT(readability-duplicate-include)
  // Counts are worked out in f64, whatever they are stored as.
#include "../portable/counts.inc"
#include "../portable/splits.inc"
};

#undef WARPDICE_FORMULA_TYPES

template <class Real>
using ScalarFormulas = Formulas<OneLane<Real>>;

}  // namespace warpdice::detail
