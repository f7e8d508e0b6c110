// Cholesky's method with pivoting, which stays stable where the matrix is singular.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "warpdice/buffer.hpp"

namespace warpdice::random {

/// A symmetric matrix of correlations, which is then factored in place. Its bits are the same on every processor.
class Cholesky {
 public:
  explicit Cholesky(std::size_t dims);

  /// Before factor(): the element to set, on or above the diagonal.
  double& at(std::size_t row, std::size_t column) { return matrix_.data()[row * stride_ + column]; }

  /// If the matrix is not positive semidefinite, returns a row that shows it. It may then be set and factored again.
  std::optional<std::uint32_t> factor();

  /// After factor(): row k of the lower triangle belongs to part order()[k].
  [[nodiscard]] const std::vector<std::uint32_t>& order() const { return order_; }
  [[nodiscard]] std::span<const double> lower(std::size_t row) const {
    return {matrix_.data() + row * stride_, row + 1};
  }

 private:
  void swap_parts(std::size_t first_of_panel, std::size_t step, std::size_t pivot);
  void eliminate(std::size_t first_pivot, std::size_t end_pivot, std::size_t first_row, std::size_t end_row);
  void transpose_panel(std::size_t first, std::size_t end);
  std::optional<std::uint32_t> drop_residual(std::size_t rank);

  std::size_t dims_, stride_;
  Buffer<double> matrix_;
  std::vector<std::uint32_t> order_;
};

}  // namespace warpdice::random
