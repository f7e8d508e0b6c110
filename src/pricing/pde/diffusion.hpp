// Time steps of a linear diffusion in one dimension, on the host.
#pragma once

#include <cstddef>
#include <vector>

namespace warpdice::pricing {

/// The system dv/dt = A v + source, where A is tridiagonal and no entry beside its diagonal is negative.
class Diffusion {
 public:
  /// One row of A and of the source. The first row's `lower` and the last row's `upper` have no effect.
  struct Row {
    double lower = 0, diag = 0, upper = 0, source = 0;
  };

  explicit Diffusion(std::size_t points) : rows(points), values(points), work_(points) {}

  /// Advances `values` by TR-BDF2 (Bank and others 1985). It is of second order, and it damps what a step cannot
  /// resolve, so the kink of a payoff causes no oscillation.
  void advance(double dt);

  std::vector<Row> rows;
  std::vector<double> values;

 private:
  /// Both stages solve with the same matrix, so its factors are kept.
  struct Work {
    double reciprocal, lower, upper, unknown;
  };

  std::vector<Work> work_;
};

}  // namespace warpdice::pricing
