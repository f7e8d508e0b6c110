// A local-volatility surface, by Andreasen and Huge's bootstrap (2011): each expiry's row is fitted in turn, through
// Dupire's equation from the prices of the expiry before. They take one implicit step for a row. Here the equation is
// solved accurately, so that the rows are true local volatilities, which any other method can price with.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "pricing/calibration/fits.hpp"
#include "pricing/calibration/row_fit.hpp"
#include "pricing/market/market.hpp"

namespace warpdice::pricing::calibration {
namespace {

/// The error in implied volatility that the solver's estimate may reach on exact quotes. It is mostly several times the
/// true one.
constexpr double kSolverAccuracy = 7e-5;
/// The error in implied volatility past which a rougher row is tried, and how many times the usual roughness it may
/// have.
constexpr double kNotableMiss = 2e-5, kSharpSmile = 1000;
/// The grid is not refined past this mean of a leg's steps times its nodes on one side.
constexpr std::size_t kMaxWorkOfRow = 30'000;

/// A sharp smile can pass for noise. So if a smooth row misses quotes that it has not let go of, a rougher one takes
/// its place, provided that it meets them and has at most one more small hump.
FittedRow best_row(const RowShape& shape, std::span<const double> levels, Expiry expiry, NestedSolvers& solvers) {
  FittedRow smooth = fit_row(shape, levels, expiry, 1, solvers);
  bool has_miss = false;
  for (Point& point : expiry.points) {
    const double error = solvers.volatility_at(point).value - point.volatility;
    point.weight = trust_in(point, error, smooth.noise) < 0.01 ? 0 : point.weight;
    point.is_suspect = false;
    has_miss |= point.weight > 0 && !point.is_guide && std::abs(error) > std::max(point.half_spread, kNotableMiss);
  }
  if (!has_miss) {
    return smooth;
  }
  FittedRow sharp = fit_row(shape, levels, expiry, kSharpSmile, solvers);
  if (sharp.noise < smooth.noise / 3 &&
      shape.variation(sharp.volatilities) < shape.variation(smooth.volatilities) + 1) {
    return sharp;
  }
  solvers.try_row({levels, smooth.volatilities});
  return smooth;
}

/// A point that was not fitted may be too far out for the grid.
void report_expiry(const NestedSolvers& solvers, const Expiry& expiry, Calibration& result) {
  for (const Point& point : expiry.points) {
    if (!point.is_guide) {
      const auto [volatility, error] = solvers.volatility_at(point);
      const double distance = std::abs(std::log(point.strike)) / (volatility * std::sqrt(expiry.maturity));
      const bool is_known = point.weight > 0 || (error < 1e-4 && distance <= kMaxDistance);
      result.quotes[point.index].volatility = is_known ? volatility : std::numeric_limits<double>::quiet_NaN();
      result.solver_error = std::max(result.solver_error, is_known ? error : 0);
    }
  }
}

/// All expiries have points to fit. Returns whether the solver was accurate enough, beside the quotes' noise.
bool fit_rows(std::span<const Expiry> expiries, std::span<const double> levels, const DupireGrid& grid,
              std::size_t splits, Calibration& result) {
  const Market& market = result.market;
  NestedSolvers solvers(market, grid, splits);
  Surface surface;
  for (const double level : levels) {
    surface.levels.push_back(market.spots[0] * std::exp(level));
  }
  bool is_accurate = true;
  result.solver_error = 0;
  const Expiry* earlier = nullptr;
  for (const Expiry& expiry : expiries) {
    const RowShape shape(market, levels, earlier, expiry);
    const auto [row, noise] = best_row(shape, levels, expiry, solvers);
    surface.times.push_back(expiry.maturity);
    for (std::size_t level = 0; level < levels.size(); ++level) {
      surface.volatilities.push_back(row[level][0]);
    }
    for (const Point& point : expiry.points) {
      const auto [volatility, error] = solvers.volatility_at(point);
      const double miss = std::abs(volatility - point.volatility);
      is_accurate &= point.weight == 0 || point.is_guide || error <= std::max({kSolverAccuracy, noise / 10, miss / 10});
    }
    report_expiry(solvers, expiry, result);
    solvers.accept();
    earlier = &expiry;
  }
  result.market.surfaces = {std::move(surface)};
  return is_accurate;
}

/// Prices the expiries that have no row of their own.
void report_other_expiries(std::span<const Expiry> expiries, std::span<const double> levels, Calibration& result) {
  const Surface& surface = result.market.surfaces[0];
  const DupireGrid grid(result.market, expiries);
  NestedSolvers solvers(result.market, grid, 2);
  Matrix row(levels.size(), 1);
  for (const Expiry& expiry : expiries) {
    std::copy_n(&surface.volatilities[row_at(surface, expiry.maturity) * levels.size()], levels.size(), row[0].data());
    solvers.try_row({levels, row});
    if (!expiry.is_fitted()) {
      report_expiry(solvers, expiry, result);
    }
    solvers.accept();
  }
}

}  // namespace

void fit_surface(std::span<const Expiry> expiries, Calibration& result) {
  std::vector<Expiry> fitted;
  std::ranges::copy_if(expiries, std::back_inserter(fitted), &Expiry::is_fitted);
  add_guides(fitted);
  const std::vector<double> levels = levels_for(result.market, fitted);
  const DupireGrid grid(result.market, fitted);
  std::size_t work = 0;
  for (const DupireGrid::Leg& leg : grid.legs) {
    work += leg.reach * leg.steps;
  }
  for (std::size_t splits = 1; !fit_rows(fitted, levels, grid, splits, result); splits *= 2) {
    if (4 * splits * splits * work > kMaxWorkOfRow * fitted.size()) {
      result.warnings.push_back(
          fmt::format("the model's implied volatilities may have a numerical error of {:.1g}", result.solver_error));
      break;
    }
  }
  if (fitted.size() < expiries.size()) {
    report_other_expiries(expiries, levels, result);
  }
}

}  // namespace warpdice::pricing::calibration
