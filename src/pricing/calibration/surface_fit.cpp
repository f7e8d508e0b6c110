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

Calibration bootstrap(std::span<const Expiry> expiries, bool uses_spreads, Calibration result) {
  std::vector<Expiry> fitted;
  std::ranges::copy_if(expiries, std::back_inserter(fitted), &Expiry::is_fitted);
  settle_calendar(fitted, uses_spreads);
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
  return result;
}

std::ptrdiff_t misses_in(std::span<const Expiry> expiries, const Calibration& fit) {
  std::ptrdiff_t count = 0;
  for (const Expiry& expiry : expiries) {
    count += std::ranges::count_if(expiry.points, [&](const Point& point) {
      return point.weight > 0 && is_missed(point, expiry.maturity, fit.quotes[point.index].volatility);
    });
  }
  return count;
}

/// The places of the expiries that are soon followed by one with much narrower spreads.
std::vector<std::size_t> illiquid_among(std::span<const Expiry> expiries) {
  std::vector<double> spreads;
  std::ranges::transform(expiries, std::back_inserter(spreads), &Expiry::typical_half_spread);
  std::vector<std::size_t> places;
  for (std::size_t k = 0; k < expiries.size(); ++k) {
    for (std::size_t later = k + 1; later < expiries.size() && expiries[later].maturity < 2 * expiries[k].maturity;
         ++later) {
      if (expiries[later].is_fitted() && spreads[k] > 2 * spreads[later]) {
        places.push_back(k);
        break;
      }
    }
  }
  return places;
}

/// The expiry with the fit's smile for its targets, shifted as little as brings it well within the spreads.
Expiry following(Expiry expiry, const Calibration& fit) {
  constexpr double kReach = 0.8;
  const auto model_at = [&](const Point& point) {
    const double volatility = fit.quotes[point.index].volatility;
    return std::isnan(volatility) ? point.volatility : volatility;
  };
  const auto within = [&](const Point& point, double volatility) {
    return std::clamp(volatility, point.volatility - kReach * point.half_spread,
                      point.volatility + kReach * point.half_spread);
  };
  double up = 0;
  double down = 0;
  for (const Point& point : expiry.points) {
    const double move = point.weight == 0 || point.is_suspect ? 0 : within(point, model_at(point)) - model_at(point);
    up = std::max(up, move);
    down = std::min(down, move);
  }
  for (Point& point : expiry.points) {
    point.volatility = point.weight > 0 ? within(point, model_at(point) + up + down) : point.volatility;
    point.half_spread *= 1 - kReach;
    point.weight /= (1 - kReach) * (1 - kReach);
  }
  return expiry;
}

}  // namespace

/// If the fit to the middles misses quotes, the targets give way within their spreads. That may not do, because a short
/// row cannot undo the shape that noisy quotes gave the row before it. Then the liquid expiries are fitted alone, and
/// an illiquid one gets its row back only if it needs one. The fit that misses the fewest quotes is kept.
void fit_surface(std::span<const Expiry> expiries, Calibration& result) {
  const Calibration start = result;
  result = bootstrap(expiries, false, start);
  std::ptrdiff_t misses = misses_in(expiries, result);
  const auto try_targets = [&](std::span<const Expiry> targets) {
    Calibration fit = bootstrap(targets, true, start);
    if (const std::ptrdiff_t count = misses_in(expiries, fit); count < misses) {
      misses = count;
      result = fit;
    }
    return fit;
  };
  if (misses == 0 ||
      std::ranges::none_of(expiries, [](const Expiry& expiry) { return expiry.typical_half_spread() > 0; })) {
    return;
  }
  try_targets(expiries);
  const std::vector<std::size_t> illiquid = illiquid_among(expiries);
  if (illiquid.empty()) {
    return;
  }
  std::vector<Expiry> targets(expiries.begin(), expiries.end());
  for (const std::size_t k : illiquid) {
    std::ranges::for_each(targets[k].points, [](Point& point) { point.weight = 0; });
  }
  bool has_changed = true;
  for (int round = 0; round < 3 && has_changed && misses > 0; ++round) {
    const Calibration fit = try_targets(targets);
    has_changed = false;
    for (const std::size_t k : illiquid) {
      if (!targets[k].is_fitted() && misses_in(expiries.subspan(k, 1), fit) > 0) {
        targets[k] = following(expiries[k], fit);
        has_changed = true;
      }
    }
  }
}

}  // namespace warpdice::pricing::calibration
