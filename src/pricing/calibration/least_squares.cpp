#include "pricing/calibration/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpdice::pricing::calibration {

double dot(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

void NormalEquations::add(double weight, double error, std::span<const double> slopes) {
  for (std::size_t row = 0; row < slopes.size(); ++row) {
    if (const double factor = weight * slopes[row]; factor != 0) {
      gradient_[row] += factor * error;
      for (std::size_t column = 0; column <= row; ++column) {
        lower_[row][column] += factor * slopes[column];
      }
    }
  }
}

void NormalEquations::move_by(std::span<const double> change) {
  for (std::size_t row = 0; row < change.size(); ++row) {
    for (std::size_t column = 0; column < change.size(); ++column) {
      gradient_[row] += lower_[std::max(row, column)][std::min(row, column)] * change[column];
    }
  }
}

std::vector<double> NormalEquations::solve() {
  const std::size_t size = gradient_.size();
  for (std::size_t row = 0; row < size; ++row) {
    const std::span<double> cells = lower_[row];
    for (std::size_t column = 0; column < row; ++column) {
      cells[column] = (cells[column] - dot(cells.first(column), lower_[column])) * lower_[column][column];
    }
    // A pivot that is lost in rounding leaves its unknown alone.
    const double pivot = cells[row] - dot(cells.first(row), cells);
    cells[row] = pivot > 1e-14 * cells[row] ? 1 / std::sqrt(pivot) : 0;
  }
  std::vector<double> step = gradient_;
  substitute_forwards(step);
  for (std::size_t row = size; row-- > 0;) {
    step[row] *= -lower_[row][row];
    for (std::size_t column = 0; column < row; ++column) {
      step[column] += lower_[row][column] * step[row];
    }
  }
  return step;
}

double NormalEquations::leverage_of(std::span<const double> slopes) const {
  std::vector<double> values(slopes.begin(), slopes.end());
  substitute_forwards(values);
  return dot(values, values);
}

void NormalEquations::substitute_forwards(std::vector<double>& values) const {
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = (values[row] - dot(lower_[row].first(row), values)) * lower_[row][row];
  }
}

}  // namespace warpdice::pricing::calibration
