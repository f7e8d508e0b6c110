// How well a solution fits its system.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <span>
#include <type_traits>

namespace warpdice::tridiagonal {

/// One system in host memory.
template <class T>
struct SystemView {
  std::span<const T> lower, diag, upper, rhs;
  bool periodic;
  /// They are empty if the system is tridiagonal.
  std::span<const T> lower2{}, upper2{};

  /// Calls visit(column, entry) for each entry of a row. In a small periodic system, a column may come more than once.
  template <class Visit>
  void for_entries(std::size_t row, const Visit& visit) const {
    const std::size_t rows = diag.size();
    const std::array diagonals{lower2, lower, diag, upper, upper2};
    for (std::size_t k = 0; k < diagonals.size(); ++k) {
      const bool is_inside = row + k >= 2 && row + k < rows + 2;
      if (!diagonals[k].empty() && (is_inside || periodic)) {
        visit(is_inside ? row + k - 2 : (row + k + 2 * rows - 2) % rows, diagonals[k][row]);
      }
    }
  }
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
  using Size = long double;
  using Wide = std::conditional_t<std::floating_point<T>, Size, std::complex<Size>>;
  const auto raise = [](Size& largest, Size size) { largest = std::isnan(size) ? size : std::max(largest, size); };
  Size residual = 0;
  Size matrix = 0;
  Size unknown = 0;
  Size side = 0;
  for (std::size_t row = 0; row < x.size(); ++row) {
    Wide left_over = system.rhs[row];
    Size row_size = 0;
    raise(side, std::abs(left_over));
    system.for_entries(row, [&](std::size_t column, Wide entry) {
      left_over -= entry * Wide{x[column]};
      row_size += std::abs(entry);
    });
    raise(residual, std::abs(left_over));
    raise(matrix, row_size);
    raise(unknown, std::abs(Wide{x[row]}));
  }
  return {static_cast<double>(residual), residual == 0 ? 0 : static_cast<double>(residual / (matrix * unknown + side))};
}

}  // namespace warpdice::tridiagonal
