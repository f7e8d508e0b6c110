// The derivatives of transforms of fixed noise that are too long for a distribution's description.
#pragma once

#include "random/gradients/maths.hpp"

namespace warpdice::random::gradients {

/// `parameter` counts left, mode and right.
WARPDICE_SHORT double triangular_by(int parameter, double left, double mode, double right, double x) {
  const bool is_left = x < mode || mode == right;
  const double end = is_left ? left : right;
  const double by_mode = (x - end) / (mode - end) / 2;
  const double by_far_end = magnitude(x - end) / (right - left) / 2;
  if (parameter == 1) {
    return by_mode;
  }
  // The three add up to 1, and this form of the last does not cancel.
  const double by_near_end = ((mode - x) / (mode - end) + magnitude((is_left ? right : left) - x) / (right - left)) / 2;
  return (parameter == 0) == is_left ? by_near_end : by_far_end;
}

/// The derivative of z^(1 / a) by a.
WARPDICE_SHORT double root_by_degree(double z, double a) { return a == 0 ? 0 : -e_to(ln(z) / a) * (ln(z) / a) / a; }

}  // namespace warpdice::random::gradients
