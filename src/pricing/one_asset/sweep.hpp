// One implicit stage, as the kernels that solve it see it.
#pragma once

#include "pricing/one_asset/problem.hpp"

namespace warpdice::pricing::one_asset {

/// The lanes exchange up to five numbers each, in two buffers. Zeros lie on both sides of each row of them.
inline constexpr uint32_t kExchangePitch = kLanes + kLanes / 2;
inline constexpr uint32_t kExchangeSize = 2 * 5 * kExchangePitch + kLanes / 2;

/// The matrix is I - dt L. Its arrays have `rows` rows of kLanes.
struct Sweep {
  /// L has the diagonal -outflow.
  const double *lower, *outflow, *upper;
  const double* z;
  /// Of the pivots.
  double* reciprocals;
  /// It may be the solution of a first sweep.
  double* work;
  double* exchange;
  double dt;
  uint32_t rows;
  /// 1 if elimination goes up the nodes, and -1 if it goes down. It must go towards the exercise region.
  int direction;
};

struct Complementarity {
  const double* rhs;
  Linear obstacle;
  double* solution;
  /// Whether the solution holds that of the opposite direction already. The larger one is then kept.
  bool is_second;
};

}  // namespace warpdice::pricing::one_asset
