// Dupire's forward equation (1994), which gives the prices of all strikes under a local volatility in one solve.
#pragma once

#include <span>
#include <vector>

#include "pricing/calibration/least_squares.hpp"
#include "pricing/calibration/quotes.hpp"

namespace warpdice::pricing::calibration {

/// One row of a surface, at the logarithms of its levels over the spot.
struct LocalRow {
  std::span<const double> levels;
  /// A row for each level. It has the volatility, and then its derivatives by any parameters.
  const Matrix& volatilities;
};

/// The coarsest grid. Its nodes are at log(strike / forward) = width * sinh(spacing * n), for integers n.
struct DupireGrid {
  /// The way from one expiry to the next.
  struct Leg {
    double start, end;
    std::size_t steps;
    /// It is that of the leg before, times a power of two.
    double spacing;
    /// The nodes on each side of the forward.
    std::size_t reach;
  };

  /// It resolves the expiries' fitted points, and has a leg for each expiry.
  DupireGrid(const Market& market, std::span<const Expiry> expiries);

  double width;
  std::vector<Leg> legs;
};

/// Holds the time values of all strikes at one expiry. Its error is in the square of the grid's spacing.
class DupireSolver {
 public:
  /// Each cell and each step of the grid is split into so many. The market and the grid must outlive it.
  DupireSolver(const Market& market, const DupireGrid& grid, std::size_t splits);

  /// Solves the next leg with this row, in place of any earlier try.
  void try_row(const LocalRow& row);
  /// Moves on to the end of the leg, with the last try.
  void accept();

  /// After a try: the model's implied volatility at a point of the leg's expiry, and its derivatives by the row's
  /// parameters. It is NaN beyond the grid.
  double volatility_at(const Point& point, std::span<double> slopes = {}) const;

 private:
  void lay_out_nodes();
  template <std::size_t kColumns>
  void average(const LocalRow& row, double growth);
  void factor(double step);
  template <std::size_t kColumns>
  void take_stage(const Matrix& from, Matrix& to) const;
  template <std::size_t kColumns>
  void take_step(const LocalRow& row, double growth, double step);

  const Market& market_;
  const DupireGrid& grid_;
  /// The nodes go from 0 to `last_`. The time value is 0 at both ends.
  std::size_t splits_, leg_ = 0, centre_ = 0, last_ = 0;
  /// At each node: its strike, its cell's lower edge and inverse width, and its neighbours' weights in the equation.
  std::vector<double> strikes_, edges_, inverse_widths_, below_, above_;
  /// The time values at the start of the leg.
  std::vector<double> accepted_;
  /// These have a row for each node, with the columns of a LocalRow.
  Matrix values_, stage_, means_;
  /// The row's integrals up to its levels, and its slopes after them.
  Matrix integrals_, slopes_;
  /// The factors of a step's tridiagonal matrix, with the pivots inverted.
  std::vector<double> pivots_, lower_, upper_;
};

}  // namespace warpdice::pricing::calibration
