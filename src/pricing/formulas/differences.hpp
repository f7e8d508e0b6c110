// Derivatives of a formula by finite differences, with Richardson's extrapolation.
#pragma once

#include <functional>

#include "warpdice/pricing.hpp"

namespace warpdice::pricing::formulas {

/// A price as one of its arguments moves.
struct Slice {
  /// The price after a change of the argument, and that with no change.
  std::function<Estimate(double)> at;
  Estimate centre;
  /// The first step, which is halved until the errors of the prices outweigh that of the differences.
  double step;
  /// How far the argument may move each way. At least one is twice the step or more.
  double room_below, room_above;
};

/// The first or the second derivative. Near the end of the argument's range, the differences are one-sided.
Estimate derivative_of(const Slice& slice, int order);

}  // namespace warpdice::pricing::formulas
