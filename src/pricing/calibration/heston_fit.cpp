// Heston's parameters by the method of Levenberg and Marquardt, on the errors in implied volatility.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "pricing/calibration/fits.hpp"
#include "pricing/calibration/least_squares.hpp"
#include "pricing/formulas/heston.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::pricing::calibration {
namespace {

/// The logarithms of v0, kappa, theta and xi, and atanh(rho).
using Unknowns = std::array<double, 5>;

constexpr Heston kMinHeston{1e-8, 1e-3, 1e-8, 1e-4, -0.9999}, kMaxHeston{12, 100, 12, 19, 0.9999};
/// A fit with errors this small cannot be bettered from another start.
constexpr double kExactFit = 1e-7;

Unknowns unknowns_of(const Heston& model) {
  return {std::log(model.v0), std::log(model.kappa), std::log(model.theta), std::log(model.xi), std::atanh(model.rho)};
}

Heston heston_at(const Unknowns& at) {
  return {std::exp(at[0]), std::exp(at[1]), std::exp(at[2]), std::exp(at[3]), std::tanh(at[4])};
}

struct HestonTrial {
  Unknowns at;
  std::vector<double> errors = {};
  std::vector<Unknowns> slopes = {};
};

class HestonFit {
 public:
  explicit HestonFit(std::span<const Expiry> expiries) {
    for (const Expiry& expiry : expiries) {
      for (const Point& point : expiry.points) {
        if (point.weight > 0) {
          targets_.push_back({&point, expiry.maturity, point.weight});
        }
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return targets_.size(); }

  [[nodiscard]] HestonTrial trial_at(Unknowns at) const {
    runtime::allow_interrupt();
    for (std::size_t k = 0; k < at.size(); ++k) {
      at[k] = std::clamp(at[k], low_[k], high_[k]);
    }
    const Heston model = heston_at(at);
    const Unknowns scales{model.v0, model.kappa, model.theta, model.xi, 1 - model.rho * model.rho};
    HestonTrial trial{at};
    for (const auto& [point, maturity, weight] : targets_) {
      Unknowns slopes{};
      // The rule's error is about the square of its last change.
      const double value = formulas::heston_time_value(model, maturity, point->strike, 1e-5, &slopes).value;
      const Implied implied(*point, maturity, value);
      std::ranges::transform(slopes, scales, slopes.begin(),
                             [&](double slope, double scale) { return slope * scale * implied.slope; });
      trial.errors.push_back(implied.volatility - point->volatility);
      trial.slopes.push_back(slopes);
    }
    return trial;
  }

  [[nodiscard]] double rms_of(const HestonTrial& trial) const {
    double sum = 0;
    double weights = 0;
    for (std::size_t k = 0; k < size(); ++k) {
      sum += targets_[k].weight * trial.errors[k] * trial.errors[k];
      weights += targets_[k].weight;
    }
    return std::sqrt(sum / weights);
  }

  [[nodiscard]] HestonTrial descend_from(HestonTrial best) const {
    double damping = 1e-2;
    for (int round = 0; round < 200 && damping < 1e6; ++round) {
      const double before = rms_of(best);
      HestonTrial trial = trial_at(step_from(best, damping * before * before));
      const double after = rms_of(trial);
      const bool is_better = after < before;
      damping = is_better ? std::max(damping / 4, 1e-8) : std::max(damping * 8, 1e-2);
      if (is_better) {
        best = std::move(trial);
      }
      if (rms_of(best) < 1e-10 || std::abs(after - before) < 1e-6 * before + 1e-11) {
        break;
      }
    }
    return best;
  }

  /// Lowers the weights of the suspects that the trial misses, and returns whether any weight changed much.
  bool reweigh(const HestonTrial& trial) {
    const double noise = std::max(rms_of(trial), kExactFit);
    bool has_changed = false;
    for (std::size_t k = 0; k < size(); ++k) {
      const Point& point = *targets_[k].point;
      const double weight = point.weight * trust_in(point, trial.errors[k], noise);
      has_changed |= weight < targets_[k].weight / 2;
      targets_[k].weight = weight;
    }
    return has_changed;
  }

 private:
  struct Target {
    const Point* point;
    double maturity, weight;
  };

  [[nodiscard]] Unknowns step_from(const HestonTrial& trial, double damping) const {
    NormalEquations equations(trial.at.size());
    Unknowns uphill{};
    double weights = 0;
    for (std::size_t k = 0; k < size(); ++k) {
      equations.add(targets_[k].weight, trial.errors[k], trial.slopes[k]);
      weights += targets_[k].weight;
      for (std::size_t unknown = 0; unknown < uphill.size(); ++unknown) {
        uphill[unknown] += targets_[k].weight * trial.errors[k] * trial.slopes[k][unknown];
      }
    }
    for (std::size_t k = 0; k < uphill.size(); ++k) {
      const bool is_held = uphill[k] > 0 ? trial.at[k] <= low_[k] : trial.at[k] >= high_[k];
      equations.damp(k, is_held ? 1e30 : damping * weights);
    }
    const std::vector<double> step = equations.solve();
    const double length = std::max(std::sqrt(dot(step, step)) / 1.5, 1.0);
    Unknowns next{};
    std::ranges::transform(trial.at, step, next.begin(), [&](double from, double by) { return from + by / length; });
    return next;
  }

  std::vector<Target> targets_;
  Unknowns low_ = unknowns_of(kMinHeston), high_ = unknowns_of(kMaxHeston);
};

/// The variances come from the first and the last expiry, and the sign of rho from the last one's skew.
std::array<Heston, 3> starts_for(std::span<const Expiry> expiries) {
  const Expiry& first = *std::ranges::find_if(expiries, &Expiry::is_fitted);
  const Expiry& last = *std::find_if(expiries.rbegin(), expiries.rend(), std::mem_fn(&Expiry::is_fitted));
  const double early = nearest_volatility(first, 1);
  const double late = nearest_volatility(last, 1);
  const double wing = std::exp(late * std::sqrt(last.maturity));
  const double rho = nearest_volatility(last, wing) > nearest_volatility(last, 1 / wing) ? 0.4 : -0.4;
  return {{{early * early, 1.5, late * late, 2 * late, rho},
           {early * early, 6, late * late, 7 * late, 1.5 * rho},
           {early * early, 0.3, 2 * late * late, late, -rho / 2}}};
}

}  // namespace

void fit_heston(std::span<const Expiry> expiries, Calibration& result) {
  HestonFit fit(expiries);
  std::vector<HestonTrial> ends;
  for (const Heston& start : starts_for(expiries)) {
    if (ends.empty() || fit.rms_of(ends.back()) > kExactFit) {
      ends.push_back(fit.descend_from(fit.trial_at(unknowns_of(start))));
    }
  }
  HestonTrial best = std::ranges::min(ends, {}, [&](const HestonTrial& end) { return fit.rms_of(end); });
  for (int round = 0; round < 8 && fit.reweigh(best); ++round) {
    best = fit.descend_from(best);
  }
  const Heston model = heston_at(best.at);
  result.market.heston = {model};
  for (const Expiry& expiry : expiries) {
    for (const Point& point : expiry.points) {
      const Estimate value = formulas::heston_time_value(model, expiry.maturity, point.strike, 1e-11);
      const Implied implied(point, expiry.maturity, value.value);
      if (const double error = value.standard_error * implied.slope; implied.slope > 0 && error < 1e-4) {
        result.quotes[point.index].volatility = implied.volatility;
        result.solver_error = std::max(result.solver_error, error);
      } else if (point.weight > 0) {
        result.warnings.push_back(fmt::format("the fitted model gives almost no time value at the maturity {:g} and the strike {:g}",
                                              expiry.maturity, point.strike * expiry.forward));
      }
    }
  }
  if (fit.size() < best.at.size() || std::ranges::count_if(expiries, &Expiry::is_fitted) < 2) {
    result.warnings.emplace_back("other parameters fit as well; Heston's five need five quotes and two maturities");
  }
}

}  // namespace warpdice::pricing::calibration
