// The rows that a surface's fit chooses among: smooth, bounded, and flat far beyond the quotes.
#pragma once

#include <span>
#include <vector>

#include "pricing/calibration/least_squares.hpp"
#include "pricing/calibration/quotes.hpp"

namespace warpdice::pricing::calibration {

/// The logarithms of a surface's levels over the spot. They are closest where the shortest options need them.
std::vector<double> levels_for(const Market& market, std::span<const Expiry> expiries);

/// The logarithm of the volatility is a cubic spline in that of the price, pressed into its bounds by tanh. The spline
/// has knots at the expiry's strikes and in its wings, and a parameter for each knot.
class RowShape {
 public:
  /// For the row from the earlier expiry, which is null for today, until this one. Both have points to fit.
  RowShape(const Market& market, std::span<const double> levels, const Expiry* earlier, const Expiry& expiry);

  /// The parameters of a first guess.
  [[nodiscard]] const std::vector<double>& guess() const { return guess_; }

  /// The volatilities of a LocalRow, with or without their derivatives.
  [[nodiscard]] Matrix volatilities(std::span<const double> parameters, bool has_slopes) const;

  /// A sum of squares that grows as the row bends. It is about 1 for each parameter of a row that is as rough as real
  /// smiles make it.
  [[nodiscard]] double roughness(std::span<const double> parameters) const;
  /// Its terms, for a step from these parameters.
  [[nodiscard]] NormalEquations roughness_terms(std::span<const double> parameters) const;

 private:
  /// The middle of the bounds on the logarithm of the volatility, and half of their distance.
  double middle_, half_range_;
  /// The value of each B-spline at each level.
  Matrix splines_;
  /// The roughness is the sum of the squares of these rows' products with the parameters.
  std::vector<std::vector<double>> bends_;
  std::vector<double> guess_;
};

}  // namespace warpdice::pricing::calibration
