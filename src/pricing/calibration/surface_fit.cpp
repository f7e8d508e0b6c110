// A local-volatility surface, by Andreasen and Huge's bootstrap (2011): each expiry's row is fitted in turn, through
// Dupire's equation from the prices of the expiry before. They take one implicit step for a row. Here the equation is
// solved accurately, so that the rows are true local volatilities, which any other method can price with.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "pricing/calibration/dupire.hpp"
#include "pricing/calibration/fits.hpp"
#include "pricing/calibration/row_shape.hpp"
#include "pricing/market/market.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::pricing::calibration {
namespace {

/// In implied volatility: the least noise that quotes are taken to have, the change at which a fit has converged, and
/// the error that the solver may have on exact quotes.
constexpr double kMinNoise = 1e-6, kConverged = 3e-6, kSolverAccuracy = 4e-5;

/// Three grids, each twice as fine as the one before. The first gives the derivatives that guide the fit, and the
/// others give the prices, by Richardson's extrapolation.
struct NestedSolvers {
  NestedSolvers(const Market& market, const DupireGrid& grid, std::size_t splits)
      : coarse(market, grid, splits), middle(market, grid, 2 * splits), fine(market, grid, 4 * splits) {}

  void try_accurately(const LocalRow& row) {
    middle.try_row(row);
    fine.try_row(row);
  }

  [[nodiscard]] Estimate volatility_at(const Point& point) const {
    const double between = middle.volatility_at(point);
    const double value = (4 * fine.volatility_at(point) - between) / 3;
    // What extrapolation leaves is of about the fourth order.
    return {value, std::abs(value - (4 * between - coarse.volatility_at(point)) / 3) / 15};
  }

  /// A point that was not fitted may be too far out for the grid.
  void report(const Expiry& expiry, Calibration& result) const {
    for (const Point& point : expiry.points) {
      const auto [volatility, error] = volatility_at(point);
      const bool is_known = point.weight > 0 || (error < 1e-4 && point.distance <= kMaxDistance);
      result.quotes[point.index].volatility = is_known ? volatility : std::numeric_limits<double>::quiet_NaN();
      result.solver_error = std::max(result.solver_error, is_known ? error : 0);
    }
  }

  void accept() {
    for (DupireSolver* const solver : {&coarse, &middle, &fine}) {
      solver->accept();
    }
  }

  DupireSolver coarse, middle, fine;
};

/// Minimises the squared errors over the square of the quotes' noise, plus the row's roughness, by the Gauss-Newton
/// method. The noise is estimated on the way, by MacKay's evidence (1992): it goes to 0 if a smooth row meets the quotes.
class RowFit {
 public:
  RowFit(const RowShape& shape, std::span<const double> levels, const Expiry& expiry, NestedSolvers& solvers)
      : shape_(shape), levels_(levels), solvers_(solvers), noise_(0.05 * nearest_volatility(expiry, 1)) {
    double spreads = 0;
    for (const Point& point : expiry.points) {
      if (point.weight > 0) {
        targets_.push_back({&point, point.weight});
        spreads += point.half_spread * std::sqrt(point.weight);
      }
    }
    // The middle of a spread is not worth meeting exactly.
    min_noise_ = std::max(kMinNoise, 0.1 * spreads / static_cast<double>(targets_.size()));
    prior_ = shape.roughness_terms(shape.guess());
  }

  /// Returns the row, which is the solvers' last try.
  Matrix run() {
    Trial best = trial_at(shape_.guess());
    Matrix row;
    for (int correction = 0; correction < 8; ++correction) {
      for (int round = 0; round < 30 && improve(best, correction == 0 ? 1e-4 : kConverged); ++round) {
        runtime::allow_interrupt();
      }
      row = shape_.volatilities(best.parameters, false);
      solvers_.try_accurately({levels_, row});
      if (correct(best) < std::max(kConverged, noise_ / 20) && correction > 0) {
        break;
      }
    }
    solvers_.coarse.try_row({levels_, row});
    return row;
  }

  [[nodiscard]] double noise() const { return noise_; }

 private:
  struct Target {
    const Point* point;
    double weight;
    /// What the accurate solve adds to the coarse one's volatility.
    double correction = 0;
  };

  struct Trial {
    std::vector<double> parameters, errors;
    Matrix slopes;
  };

  Trial trial_at(const std::vector<double>& parameters) {
    solvers_.coarse.try_row({levels_, shape_.volatilities(parameters, true)});
    Trial trial{parameters, {}, Matrix(targets_.size(), parameters.size())};
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      const Point& point = *targets_[k].point;
      trial.errors.push_back(solvers_.coarse.volatility_at(point, trial.slopes[k]) + targets_[k].correction -
                             point.volatility);
    }
    return trial;
  }

  /// Takes the errors from the accurate solve, and returns their largest change.
  double correct(Trial& trial) {
    double largest = 0;
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      const Point& point = *targets_[k].point;
      const double change = solvers_.volatility_at(point).value - point.volatility - trial.errors[k];
      targets_[k].correction += change;
      trial.errors[k] += change;
      largest = std::max(largest, std::abs(change) * std::sqrt(std::min(targets_[k].weight, 1.0)));
    }
    return largest;
  }

  [[nodiscard]] double cost_of(const Trial& trial) const {
    double sum = 0;
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      sum += targets_[k].weight * trial.errors[k] * trial.errors[k];
    }
    return sum / (noise_ * noise_) + shape_.roughness(trial.parameters);
  }

  [[nodiscard]] NormalEquations equations_at(const Trial& trial) const {
    NormalEquations equations = prior_;
    std::vector<double> moved = trial.parameters;
    std::ranges::transform(moved, shape_.guess(), moved.begin(), std::minus());
    equations.move_by(moved);
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      equations.add(targets_[k].weight / (noise_ * noise_), trial.errors[k], trial.slopes[k]);
    }
    return equations;
  }

  /// The noise is the errors' size after a step, over the degrees of freedom that the step leaves.
  void estimate_noise(const Trial& trial) {
    NormalEquations equations = equations_at(trial);
    const std::vector<double> step = equations.solve();
    double squares = 0;
    double freedom = 0;
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      Target& target = targets_[k];
      const double error = trial.errors[k] + dot(trial.slopes[k], step);
      const double leverage = target.weight / (noise_ * noise_) * equations.leverage_of(trial.slopes[k]);
      const double trust = trust_in(*target.point, error, noise_);
      squares += trust * target.point->weight * error * error;
      freedom += trust * (1 - leverage);
      target.weight = trust * target.point->weight;
    }
    // A slow fall keeps the steps on the way of the smoothest rows.
    noise_ = std::max({std::sqrt(squares / std::max(freedom, 1e-6)), noise_ / 4, min_noise_});
  }

  /// Takes a step, unless it would change the errors by less than the tolerance. Returns whether to go on.
  bool improve(Trial& best, double tolerance) {
    const double noise_before = noise_;
    for (int round = 0; round < 3; ++round) {
      estimate_noise(best);
    }
    const std::vector<double> step = equations_at(best).solve();
    double change = 0;
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      change = std::max(change, std::abs(dot(best.slopes[k], step)) * std::sqrt(std::min(targets_[k].weight, 1.0)));
    }
    if (change < std::max(tolerance / 3, noise_ / 100)) {
      return noise_ < 0.9 * noise_before && noise_ > tolerance;
    }
    double share = 1 / std::max({1.0, std::ranges::max(step), -std::ranges::min(step)});
    for (int attempt = 0; attempt < 5; ++attempt, share /= 3) {
      std::vector<double> parameters = best.parameters;
      std::ranges::transform(parameters, step, parameters.begin(), [&](double from, double by) { return from + share * by; });
      if (Trial trial = trial_at(parameters); cost_of(trial) < cost_of(best)) {
        best = std::move(trial);
        return true;
      }
    }
    return false;
  }

  const RowShape& shape_;
  std::span<const double> levels_;
  NestedSolvers& solvers_;
  std::vector<Target> targets_;
  NormalEquations prior_{0};
  double noise_, min_noise_;
};

/// All expiries have points to fit. Returns whether the solver was accurate enough, beside the quotes' noise.
bool fit_rows(std::span<const Expiry> expiries, std::span<const double> levels, std::size_t splits, Calibration& result) {
  const Market& market = result.market;
  const DupireGrid grid(market, expiries);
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
    RowFit fit(shape, levels, expiry, solvers);
    const Matrix row = fit.run();
    surface.times.push_back(expiry.maturity);
    for (std::size_t level = 0; level < levels.size(); ++level) {
      surface.volatilities.push_back(row[level][0]);
    }
    for (const Point& point : expiry.points) {
      const auto [volatility, error] = solvers.volatility_at(point);
      const double miss = std::abs(volatility - point.volatility);
      is_accurate &= point.weight == 0 || error <= std::max({kSolverAccuracy, fit.noise() / 10, miss / 10});
    }
    solvers.report(expiry, result);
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
    solvers.coarse.try_row({levels, row});
    solvers.try_accurately({levels, row});
    if (!expiry.is_fitted()) {
      solvers.report(expiry, result);
    }
    solvers.accept();
  }
}

}  // namespace

void fit_surface(std::span<const Expiry> expiries, Calibration& result) {
  std::vector<Expiry> fitted;
  std::ranges::copy_if(expiries, std::back_inserter(fitted), &Expiry::is_fitted);
  const std::vector<double> levels = levels_for(result.market, fitted);
  std::size_t splits = 1;
  while (!fit_rows(fitted, levels, splits, result) && splits < 4) {
    splits *= 2;
  }
  if (fitted.size() < expiries.size()) {
    report_other_expiries(expiries, levels, result);
  }
}

}  // namespace warpdice::pricing::calibration
