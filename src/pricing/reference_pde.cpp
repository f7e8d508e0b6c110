#include <algorithm>
#include <cmath>

#include "pricing/reference.hpp"

namespace warpdice::pricing::reference {
namespace {

/// A line of a grid.
template <class Real>
struct Line {
  Real* first;
  std::size_t size, stride;

  Real& operator[](std::size_t k) const { return first[k * stride]; }

  [[nodiscard]] bool is_inner(std::size_t k) const { return k > 0 && k + 1 < size; }

  [[nodiscard]] Real second_difference(std::size_t k) const {
    return is_inner(k) ? ((*this)[k - 1] - (*this)[k]) + ((*this)[k + 1] - (*this)[k]) : 0;
  }

  /// Solves (I - weight_of(k) * second difference) x = line in place, by Thomas's algorithm.
  template <class Weights>
  void solve(const Weights& weight_of, std::vector<Real>& uppers) const {
    uppers[0] = 0;
    for (std::size_t k = 1; k + 1 < size; ++k) {
      const Real weight = weight_of(k);
      const Real reciprocal = 1 / (1 + 2 * weight + weight * uppers[k - 1]);
      uppers[k] = -weight * reciprocal;
      (*this)[k] = ((*this)[k] + weight * (*this)[k - 1]) * reciprocal;
    }
    for (std::size_t k = size - 1; k-- > 1;) {
      (*this)[k] -= uppers[k] * (*this)[k + 1];
    }
  }
};

}  // namespace

template <class Real>
double roll_back(const Mesh& mesh, double strike, Right right) {
  const std::size_t columns = mesh.columns;
  const std::size_t rows = mesh.rows;
  const double nu = mesh.model.nu;
  const double dt = mesh.time(1);
  std::vector<Real> values(columns * rows);
  std::vector<Real> halfway(values.size());
  std::vector<Real> uppers(std::max(columns, rows));
  std::vector<Real> of_column(columns);
  for (std::uint32_t column = 0; column < columns; ++column) {
    const double gain = right == Right::call ? mesh.x(column) - strike : strike - mesh.x(column);
    for (std::size_t row = 0; row < rows; ++row) {
      values[row * columns + column] = static_cast<Real>(std::max(gain, 0.0));
    }
    of_column[column] =
        static_cast<Real>(std::pow(std::abs(mesh.x(column)), 2 * mesh.model.beta) * dt / (4 * mesh.dx * mesh.dx));
  }
  const auto y_weight = static_cast<Real>(nu > 0 ? nu * nu * dt / (4 * mesh.dy() * mesh.dy()) : 0);
  const auto row_of = [&](std::vector<Real>& grid, std::size_t row) {
    return Line<Real>{&grid[row * columns], columns, 1};
  };
  const auto column_of = [&](std::vector<Real>& grid, std::size_t column) {
    return Line<Real>{&grid[column], rows, columns};
  };

  for (std::uint32_t step = mesh.steps; step-- > 0;) {
    for (std::uint32_t row = 0; row < rows; ++row) {
      const auto of_row = static_cast<Real>(std::exp(2 * mesh.y(row) - nu * nu * mesh.time(step)));
      const auto x_weight = [&](std::size_t column) { return of_row * of_column[column]; };
      const Line<Real> now = row_of(values, row);
      const Line<Real> next = row_of(halfway, row);
      for (std::size_t column = 0; column < columns; ++column) {
        next[column] = now[column] + x_weight(column) * now.second_difference(column) +
                       2 * y_weight * column_of(values, column).second_difference(row);
      }
      next.solve(x_weight, uppers);
    }
    for (std::size_t column = 0; column < columns; ++column) {
      const Line<Real> next = column_of(halfway, column);
      for (std::size_t row = 0; row < rows; ++row) {
        next[row] -= y_weight * column_of(values, column).second_difference(row);
      }
      next.solve([&](std::size_t /*row*/) { return y_weight; }, uppers);
    }
    values.swap(halfway);
  }
  return values[mesh.spot_row() * columns + mesh.spot_column];
}

template double roll_back<float>(const Mesh&, double, Right);
template double roll_back<double>(const Mesh&, double, Right);

}  // namespace warpdice::pricing::reference
