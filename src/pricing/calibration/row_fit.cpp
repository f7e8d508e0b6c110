// The Gauss-Newton method minimises the squared errors over the square of the quotes' noise, plus the row's roughness.
// The noise is estimated on the way, by MacKay's evidence (1992). It goes to 0 if a smooth row meets the quotes.
#include "pricing/calibration/row_fit.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/interrupt.hpp"

namespace warpdice::pricing::calibration {
namespace {

/// In implied volatility: the least noise that quotes are taken to have, and the change at which a fit has converged.
constexpr double kMinNoise = 1e-6, kConverged = 6e-6;
constexpr double kMaxLooseness = 100;
/// The error that a guide is taken to have, as a share of its volatility.
constexpr double kGuideError = 0.01;

class RowFit {
 public:
  RowFit(const RowShape& shape, std::span<const double> levels, const Expiry& expiry, double looseness,
         NestedSolvers& solvers)
      : shape_(shape),
        levels_(levels),
        solvers_(solvers),
        prior_(shape.roughness_terms(shape.guess())),
        noise_(0.03 * nearest_volatility(expiry, 1)),
        looseness_(looseness),
        min_looseness_(looseness),
        max_looseness_(std::max(looseness, kMaxLooseness)) {
    double spreads = 0;
    for (const Point& point : expiry.points) {
      if (point.weight > 0) {
        targets_.push_back({&point, point.weight});
        spreads += point.half_spread * std::sqrt(point.weight);
      }
    }
    // The middle of a spread is not worth meeting exactly.
    min_noise_ = std::max(kMinNoise, 0.1 * spreads / static_cast<double>(targets_.size()));
    weigh_guides();
  }

  /// The fit is on the coarse grid, whose errors an accurate solve corrects until they no longer change.
  FittedRow run() {
    Trial best = trial_at(shape_.guess());
    Matrix row;
    for (int correction = 0; correction < 8; ++correction) {
      for (int round = 0; round < 30 && improve(best, correction == 0 ? 1e-4 : kConverged); ++round) {
        runtime::allow_interrupt();
      }
      row = shape_.volatilities(best.parameters, false);
      solvers_.try_row({levels_, row});
      if (correct(best) < std::max(kConverged, noise_ / 20) && correction > 0) {
        break;
      }
    }
    return {row, noise_};
  }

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

  /// The weight of the squared errors beside the roughness.
  [[nodiscard]] double stiffness() const { return looseness_ / (noise_ * noise_); }

  [[nodiscard]] double cost_of(const Trial& trial) const {
    double sum = 0;
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      sum += targets_[k].weight * trial.errors[k] * trial.errors[k];
    }
    return sum * stiffness() + shape_.roughness(trial.parameters);
  }

  [[nodiscard]] NormalEquations equations_at(const Trial& trial) const {
    NormalEquations equations = prior_;
    std::vector<double> moved = trial.parameters;
    std::ranges::transform(moved, shape_.guess(), moved.begin(), std::minus());
    equations.move_by(moved);
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      equations.add(targets_[k].weight * stiffness(), trial.errors[k], trial.slopes[k]);
    }
    return equations;
  }

  /// The noise is the errors' size after a step, over the degrees of freedom that the step leaves. The looseness is the
  /// roughness, over those that the step uses.
  void estimate_noise(const Trial& trial) {
    NormalEquations equations = equations_at(trial);
    const std::vector<double> step = equations.solve();
    double squares = 0;
    double freedom = 0;
    double used = 0;
    for (std::size_t k = 0; k < targets_.size(); ++k) {
      Target& target = targets_[k];
      if (target.point->is_guide) {
        continue;
      }
      const double error = trial.errors[k] + dot(trial.slopes[k], step);
      const double leverage = target.weight * stiffness() * equations.leverage_of(trial.slopes[k]);
      const double trust = trust_in(*target.point, error, noise_);
      squares += trust * target.point->weight * error * error;
      freedom += trust * (1 - leverage);
      used += leverage;
      target.weight = trust * target.point->weight;
    }
    std::vector<double> next = trial.parameters;
    std::ranges::transform(next, step, next.begin(), std::plus());
    looseness_ = std::clamp((shape_.roughness(next) + 1) / (used + 1), min_looseness_, max_looseness_);
    // A slow fall keeps the steps on the way of the smoothest rows.
    noise_ = std::max({std::sqrt(squares / std::max(freedom, 1e-6)), noise_ / 4, min_noise_});
    weigh_guides();
  }

  void weigh_guides() {
    for (Target& target : targets_) {
      if (const double error = kGuideError * target.point->volatility; target.point->is_guide) {
        target.weight = 1 / (error * error * stiffness());
      }
    }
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
      std::ranges::transform(parameters, step, parameters.begin(),
                             [&](double from, double by) { return from + share * by; });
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
  NormalEquations prior_;
  double noise_, min_noise_;
  /// How many times the usual roughness the row is expected to have.
  double looseness_, min_looseness_, max_looseness_;
};

}  // namespace

FittedRow fit_row(const RowShape& shape, std::span<const double> levels, const Expiry& expiry, double looseness,
                  NestedSolvers& solvers) {
  return RowFit(shape, levels, expiry, looseness, solvers).run();
}

}  // namespace warpdice::pricing::calibration
