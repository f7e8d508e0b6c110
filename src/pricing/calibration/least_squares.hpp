// The normal equations of a small least-squares problem.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace warpdice::pricing::calibration {

/// Row after row.
class Matrix {
 public:
  explicit Matrix(std::size_t rows = 0, std::size_t columns = 0) : columns_(columns), cells_(rows * columns) {}

  [[nodiscard]] std::size_t rows() const { return cells_.size() / columns_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  std::span<double> operator[](std::size_t row) { return {cells_.data() + row * columns_, columns_}; }
  std::span<const double> operator[](std::size_t row) const { return {cells_.data() + row * columns_, columns_}; }

 private:
  std::size_t columns_;
  std::vector<double> cells_;
};

double dot(std::span<const double> first, std::span<const double> second);

/// Finds the step x that minimises a sum of terms weight * (error + slopes . x)^2, by Cholesky's method.
class NormalEquations {
 public:
  explicit NormalEquations(std::size_t unknowns) : lower_(unknowns, unknowns), gradient_(unknowns) {}

  void add(double weight, double error, std::span<const double> slopes);
  /// Adds the term weight * x[unknown]^2.
  void damp(std::size_t unknown, double weight) { lower_[unknown][unknown] += weight; }
  /// Measures the step from a point that is so much further on.
  void move_by(std::span<const double> change);

  /// No term may be added after this.
  std::vector<double> solve();
  /// After solve(): how far the solution follows a term of weight 1, from 0 for not at all to 1 for fully.
  [[nodiscard]] double leverage_of(std::span<const double> slopes) const;

 private:
  void substitute_forwards(std::vector<double>& values) const;

  /// The lower triangle of the matrix, and then its factor with the diagonal inverted.
  Matrix lower_;
  std::vector<double> gradient_;
};

}  // namespace warpdice::pricing::calibration
