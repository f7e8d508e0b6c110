// The pivots are taken a panel at a time, as in LAPACK's dpstrf. Each element still has the products subtracted one by
// one in the pivots' order, so the size of a panel changes no bits. What remains to be factored lies on and above the
// diagonal, and each finished panel moves below it.
#include "random/tables/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "random/cpu/elimination.hpp"
#include "random/tables/mending.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random {
namespace {

/// As a multiple of the padding, it keeps elimination away from the finished panels.
constexpr std::size_t kPanel = 4 * cpu::kEliminationPadding;

/// An odd number of cache lines, so that a column spreads over all of the cache.
std::size_t stride_for(std::size_t dims) {
  return ((dims + cpu::kEliminationPadding - 1) / cpu::kEliminationPadding | 1U) * cpu::kEliminationPadding;
}

}  // namespace

Cholesky::Cholesky(std::size_t dims)
    : dims_(dims), stride_(stride_for(dims)), matrix_(Device::cpu(), dims * stride_), order_(dims) {}

std::optional<std::uint32_t> Cholesky::factor() {
  std::iota(order_.begin(), order_.end(), 0U);
  std::vector<double> diagonal(dims_);
  for (std::size_t k = 0; k < dims_; ++k) {
    diagonal[k] = at(k, k);
    // Whole registers reach these elements, and must not meet slow subnormals there.
    std::fill(&at(k, k / kPanel * kPanel), &at(k, k), 0);
    std::fill(&at(k, 0) + dims_, &at(k, 0) + stride_, 0);
  }
  for (std::size_t first = 0; first < dims_; first += kPanel) {
    const std::size_t end = std::min(first + kPanel, dims_);
    for (std::size_t step = first; step < end; ++step) {
      std::size_t pivot = step;
      double largest = diagonal[step];
      for (std::size_t k = step; k < dims_; ++k) {
        // The diagonal only ever shrinks.
        if (!(diagonal[k] >= -kCorrelationTolerance)) {
          return order_[k];
        }
        if (diagonal[k] > largest) {
          largest = diagonal[k];
          pivot = k;
        }
      }
      if (is_negligible_pivot(largest, dims_)) {
        eliminate(first, step, step, dims_);
        transpose_panel(first, step);
        return drop_residual(step);
      }
      std::swap(diagonal[step], diagonal[pivot]);
      swap_parts(first, step, pivot);
      eliminate(first, step, step, step + 1);
      const double root = std::sqrt(largest);
      double* const row = &at(step, 0);
      for (std::size_t k = step; k < dims_; ++k) {
        row[k] /= root;
        diagonal[k] -= row[k] * row[k];
      }
    }
    eliminate(first, end, end, dims_);
    transpose_panel(first, end);
  }
  return std::nullopt;
}

void Cholesky::swap_parts(std::size_t first_of_panel, std::size_t step, std::size_t pivot) {
  if (pivot == step) {
    return;
  }
  std::swap(order_[step], order_[pivot]);
  std::swap(at(step, step), at(pivot, pivot));
  std::swap_ranges(&at(step, 0), &at(step, first_of_panel), &at(pivot, 0));
  for (std::size_t k = first_of_panel; k < step; ++k) {
    std::swap(at(k, step), at(k, pivot));
  }
  for (std::size_t k = step + 1; k < pivot; ++k) {
    std::swap(at(step, k), at(k, pivot));
  }
  std::swap_ranges(&at(step, pivot) + 1, &at(step, 0) + dims_, &at(pivot, pivot) + 1);
}

void Cholesky::eliminate(std::size_t first_pivot, std::size_t end_pivot, std::size_t first_row, std::size_t end_row) {
  runtime::allow_interrupt();
  const cpu::Elimination job{matrix_.data(), dims_, stride_, first_pivot, end_pivot, first_row, end_row};
  using namespace cpu;
  WARPDICE_FOR_ISA(matrix_.device().isa(), eliminate(job));
}

void Cholesky::transpose_panel(std::size_t first, std::size_t end) {
  for (std::size_t row = first + 1; row < dims_; ++row) {
    for (std::size_t column = first; column < std::min(end, row); ++column) {
      at(row, column) = at(column, row);
    }
  }
}

std::optional<std::uint32_t> Cholesky::drop_residual(std::size_t rank) {
  for (std::size_t row = rank; row < dims_; ++row) {
    if (!std::all_of(&at(row, row), &at(row, 0) + dims_,
                     [](double x) { return std::abs(x) <= kCorrelationTolerance; })) {
      return order_[row];
    }
    std::fill(&at(row, rank), &at(row, row) + 1, 0);
  }
  return std::nullopt;
}

}  // namespace warpdice::random
