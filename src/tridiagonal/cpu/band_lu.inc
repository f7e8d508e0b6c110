// Gaussian elimination with partial pivoting in plain f64, for open systems on the CPU.
//
// It is backward stable, and several times faster than the compensated sweep. It also solves for a random right-hand
// side, and leaves to the sweep a system whose condition number that shows to be large (Kenney and Laub 1994).

// clang-format off
#include "tridiagonal/portable/rows.inc"
#include "tridiagonal/portable/scaling.inc"
#include "tridiagonal/portable/estimate.inc"
// clang-format on

static constexpr int kWidth = 2 * kReach;

/// The equations that have not been pivots yet, from the next unknown on.
struct Waiting {
  Value at[kReach][kWidth];
};

/// What eliminating an unknown does to a right-hand side. Its equation comes kReach rows before the one taken in.
struct Step {
  /// The scale of the row that is taken in, and which of the equations swap with the first, in turn.
  Real scale;
  Mask swaps[kReach];
  Value inverse, multiplier[kReach];
};

/// An eliminated row, which gives its unknown as its right-hand side less these multiples of the later unknowns.
struct Upper {
  Value next[kWidth];
};

/// Equations that say that the unknowns before the first are 0.
WARPDICE_FORMULA Waiting before_first_row() {
  Waiting waiting{};
  WARPDICE_UNROLL
  for (int i = 0; i < kReach; ++i) {
    waiting.at[i][i] = of_real(real(1));
  }
  return waiting;
}

WARPDICE_FORMULA void swap_where(Mask swaps, Value& a, Value& b) {
  const Value first = a;
  a = chosen(swaps, b, first);
  b = chosen(swaps, first, b);
}

/// Takes in a row. The probe turns NaN if the pivot is infinite or tiny, or if it causes growth without pivoting.
template <bool MayPivot>
WARPDICE_FORMULA Step eliminate(Waiting& waiting, const Entries& given, Upper& upper, Real& probe) {
  Step step;
  step.scale = scale_of(given);
  Value rows[kReach + 1][kWidth + 1];
  WARPDICE_UNROLL
  for (int k = 0; k <= kWidth; ++k) {
    WARPDICE_UNROLL
    for (int i = 0; i < kReach; ++i) {
      rows[i][k] = k < kWidth ? waiting.at[i][k % kWidth] : Value{};
    }
    rows[kReach][k] = scaled_by(given.at[k], step.scale);
  }
  WARPDICE_UNROLL
  for (int i = 0; i < kReach; ++i) {
    step.swaps[i] = MayPivot ? size_of(rows[i + 1][0]) > size_of(rows[0][0]) : Mask{};
    WARPDICE_UNROLL
    for (int k = 0; k <= kWidth; ++k) {
      swap_where(step.swaps[i], rows[0][k], rows[i + 1][k]);
    }
  }
  step.inverse = inverse(rows[0][0]);
  Real size = real(1);
  WARPDICE_UNROLL
  for (int k = 0; k < kWidth; ++k) {
    upper.next[k] = times(rows[0][k + 1], step.inverse);
    size = size + size_of(upper.next[k]);
  }
  Real factors{};
  WARPDICE_UNROLL
  for (int i = 0; i < kReach; ++i) {
    step.multiplier[i] = rows[i + 1][0];
    factors = factors + size_of(step.multiplier[i]);
    WARPDICE_UNROLL
    for (int k = 0; k < kWidth; ++k) {
      waiting.at[i][k] = minus_times(rows[i + 1][k + 1], step.multiplier[i], upper.next[k]);
    }
  }
  probe = unless_tiny(probed_value(probe, rows[0][0]), rows[0][0]);
  probe = MayPivot ? probe : unless_grown(probe, factors * size);
  return step;
}

/// Takes in a scaled right-hand side, and returns that of the eliminated row.
WARPDICE_FORMULA Value forward(const Step& step, Value (&waiting)[kReach], Value incoming) {
  Value first = waiting[0];
  WARPDICE_UNROLL
  for (int i = 0; i < kReach; ++i) {
    waiting[i] = i + 1 < kReach ? waiting[(i + 1) % kReach] : incoming;
    swap_where(step.swaps[i], first, waiting[i]);
  }
  const Value own = times(first, step.inverse);
  WARPDICE_UNROLL
  for (int i = 0; i < kReach; ++i) {
    waiting[i] = minus_times(waiting[i], step.multiplier[i], own);
  }
  return own;
}

/// Returns the row's unknown, and puts it in front of the later ones.
WARPDICE_FORMULA Value backward(const Upper& upper, Value (&later)[kWidth], Value x) {
  WARPDICE_UNROLL
  for (int k = kWidth - 1; k >= 0; --k) {
    x = minus_times(x, upper.next[k], later[k]);
    later[k] = k > 0 ? later[(k + kWidth - 1) % kWidth] : x;
  }
  return x;
}
