// How well a solution fits its system.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace warpdice::tridiagonal {

/// One system in host memory.
template <class T>
struct SystemView {
  std::span<const T> lower, diag, upper, rhs;
  bool periodic;
};

struct Residual {
  /// The largest |rhs - A x|.
  double largest;
  /// The normwise backward error, which is that divided by |A| |x| + |rhs| in the maximum norm (Rigal and Gaches 1967).
  double backward_error;
};

/// Computes both in extended precision. They are NaN if x has a NaN.
template <class T>
Residual residual_of(const SystemView<T>& system, std::span<const T> x) {
  using Wide = long double;
  const auto raise = [](Wide& largest, Wide value) {
    largest = std::isnan(value) ? value : std::max(largest, std::abs(value));
  };
  const std::size_t rows = x.size();
  Wide residual = 0;
  Wide matrix = 0;
  Wide unknown = 0;
  Wide side = 0;
  for (std::size_t k = 0; k < rows; ++k) {
    const Wide lower = k > 0 || system.periodic ? system.lower[k] : 0;
    const Wide diag = system.diag[k];
    const Wide upper = k + 1 < rows || system.periodic ? system.upper[k] : 0;
    raise(residual,
          system.rhs[k] - lower * x[(k > 0 ? k : rows) - 1] - diag * x[k] - upper * x[k + 1 < rows ? k + 1 : 0]);
    raise(matrix, std::abs(lower) + std::abs(diag) + std::abs(upper));
    raise(unknown, x[k]);
    raise(side, system.rhs[k]);
  }
  return {static_cast<double>(residual), residual == 0 ? 0 : static_cast<double>(residual / (matrix * unknown + side))};
}

}  // namespace warpdice::tridiagonal
