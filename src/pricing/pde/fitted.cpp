// The volatility is independent of the spot's own noise, so the two dimensions of the PDE separate: a price is that of
// the CEV model at the accumulated variance, averaged over the distribution of that variance (Hull and White 1987).
//
// One solve of Dupire's equation (1994) gives the CEV prices of all strikes at all variances. In units of the spot, the
// time value v of the strike K grows with the variance s as dv/ds = K^(2 beta) (v'' + delta(K - 1)) / 2, from v = 0.
#include "pricing/pde/fitted.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "pricing/pde/diffusion.hpp"
#include "pricing/pde/variance.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::pricing {
namespace {

/// These three are fractions of the at-the-money price: what is promised, what the refinement aims at, and what the
/// ends of the grids may cut off.
constexpr double kAccuracy = 5e-4, kTolerance = 3e-4, kTruncation = 2e-7;
/// Far strikes must also have this relative error, which keeps their implied volatilities right.
constexpr double kRelativeTolerance = 0.05;
/// This fraction of each value is added to its error, for terms that the extrapolation does not see.
constexpr double kLeftOver = 2e-5;
constexpr unsigned kMaxRefinement = 64;
/// Of the coarsest grid, in the stretched coordinate.
constexpr double kStep = 0.14;
constexpr std::size_t kStencil = 6;

/// How far the grid must reach above the spot, as a logarithm. Inverting the strike swaps beta for 2 - beta, so this
/// also gives the reach below.
double reach_of(double beta, double variance, double farthest_strike) {
  // The spot is a martingale, so a boundary at a multiple of a strike changes its price by the reciprocal at most.
  const double always_enough = farthest_strike + std::log(20 / kTruncation);
  // This distance is in the coordinate in which the volatility is 1, where infinity may be a finite way off.
  const double distance = 6.5 * std::sqrt(variance) + 2 * variance;
  const double bend = (1 - beta) * distance;
  if (bend <= -0.5) {
    return always_enough;
  }
  return std::min(bend == 0 ? distance : std::log1p(bend) / (1 - beta), always_enough);
}

/// Strikes at ln(K) = scale sinh(u), for evenly spaced u. The spot is a point of every refinement.
struct StrikeAxis {
  double scale;
  /// Steps of the coarsest grid on each side of the spot.
  std::size_t below, above;

  [[nodiscard]] double place_of(double log_strike) const { return std::asinh(log_strike / scale) / kStep; }
};

StrikeAxis axis_for(const LocalVolatility& model, double spread, double max_ratio, std::span<const double> logs) {
  const double deviation = deviation_of(model);
  StrikeAxis axis{2 * std::min(deviation / (1 + spread), 1.0), 0, 0};
  double lowest = 0;
  double highest = 0;
  for (const double log : logs) {
    lowest = std::isfinite(log) ? std::min(lowest, log) : lowest;
    highest = std::max(highest, log);
  }
  const auto steps_for = [&](double beta, double farthest_strike) {
    const double reach = reach_of(beta, deviation * deviation * max_ratio, farthest_strike);
    return std::max(static_cast<std::size_t>(std::ceil(axis.place_of(reach))), kStencil);
  };
  axis.below = steps_for(2 - model.beta, -lowest);
  axis.above = steps_for(model.beta, highest);
  return axis;
}

/// The rows of both ends stay 0. At the lower end, that absorbs the spot.
Diffusion dupire_equation(const StrikeAxis& axis, double beta, unsigned refinement) {
  Diffusion equation((axis.below + axis.above) * refinement + 1);
  const std::size_t spot = axis.below * refinement;
  const auto log_at = [&](std::size_t k) {
    return axis.scale * std::sinh((static_cast<double>(k) - static_cast<double>(spot)) * kStep / refinement);
  };
  double before = log_at(0);
  double here = log_at(1);
  for (std::size_t k = 1; k + 1 < equation.rows.size(); ++k) {
    // The gaps are relative to the strike.
    const double after = log_at(k + 1);
    const double down = -std::expm1(before - here);
    const double up = std::expm1(after - here);
    const double weight = std::exp(2 * (beta - 1) * here) / (down + up);
    equation.rows[k] = {weight / down, -(weight / down + weight / up), weight / up, k == spot ? weight : 0};
    before = here;
    here = after;
  }
  return equation;
}

/// The time values on one grid, in units of the spot.
class TimeValueCurve {
 public:
  TimeValueCurve(const LocalVolatility& model, const StrikeAxis& axis, double spread, unsigned refinement)
      : refinement_(refinement), spot_(axis.below * refinement) {
    const std::vector<VarianceNode> nodes = variance_distribution(spread, refinement);
    const double variance = std::pow(deviation_of(model), 2);
    Diffusion equation = dupire_equation(axis, model.beta, refinement);
    // The kink spreads as the root of the variance, so the first steps are even in that root.
    const unsigned first_steps = (spread > 0.3 ? 4 : 8) * refinement;
    for (unsigned step = 0; step < first_steps; ++step) {
      equation.advance(variance * nodes[0].ratio * (2 * step + 1) / (first_steps * first_steps));
    }
    values_.resize(equation.values.size());
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (k > 0) {
        equation.advance(variance * (nodes[k].ratio - nodes[k - 1].ratio));
      }
      std::ranges::transform(values_, equation.values, values_.begin(),
                             [&](double sum, double value) { return sum + nodes[k].probability * value; });
      runtime::allow_interrupt();
    }
  }

  /// Lagrange's interpolation, from points on one side of the kink. `place` is in steps of the coarsest grid.
  [[nodiscard]] double at(double place) const {
    constexpr std::array<double, kStencil> kDenominators{-120, 24, -12, 12, -24, 120};
    const std::size_t side_points = place < 0 ? spot_ + 1 : values_.size() - spot_;
    const double distance = std::abs(place) * refinement_;
    if (distance >= static_cast<double>(side_points - 1)) {
      return 0;
    }
    const std::size_t first = std::min(static_cast<std::size_t>(std::max(distance - 2, 0.0)), side_points - kStencil);
    double sum = 0;
    for (std::size_t k = 0; k < kStencil; ++k) {
      double term = values_[place < 0 ? spot_ - first - k : spot_ + first + k] / kDenominators[k];
      for (std::size_t other = 0; other < kStencil; ++other) {
        term *= other == k ? 1 : distance - static_cast<double>(first + other);
      }
      sum += term;
    }
    return sum;
  }

 private:
  unsigned refinement_;
  std::size_t spot_;
  std::vector<double> values_;
};

/// Richardson's extrapolation from the last two curves. Its error is taken to be its distance from the extrapolation
/// before it, which is about 15 times too much once the grids are fine.
TimeValue extrapolated(std::span<const TimeValueCurve, 3> curves, double place) {
  TimeValue result;
  // That distance passes through 0 here and there, so the neighbours count too, and a little of the correction itself.
  for (const double offset : {-0.5, 0.5, 0.0}) {
    const double coarse = curves[0].at(place + offset);
    const double middle = curves[1].at(place + offset);
    const double fine = curves[2].at(place + offset);
    result.value = fine + (fine - middle) / 3;
    const double change = result.value - (middle + (middle - coarse) / 3);
    result.error = std::max(std::abs(change) + 0.01 * std::abs(fine - middle), result.error);
  }
  return result;
}

}  // namespace

double deviation_of(const LocalVolatility& model) {
  return model.alpha * std::pow(model.spot, model.beta - 1) * std::sqrt(model.maturity);
}

FittedValues fitted_values(const LocalVolatility& model, std::span<const double> strikes) {
  FittedValues result{std::vector<TimeValue>(strikes.size())};
  if (deviation_of(model) < 1e-100) {
    return result;
  }
  std::vector<double> logs(strikes.size());
  std::ranges::transform(strikes, logs.begin(), [&](double strike) { return std::log(strike / model.spot); });
  const double spread = model.nu * std::sqrt(model.maturity);
  const StrikeAxis axis = axis_for(model, spread, variance_distribution(spread, 1).back().ratio, logs);
  std::vector<TimeValueCurve> curves{{model, axis, spread, 1}, {model, axis, spread, 2}};
  bool is_accurate = false;
  for (unsigned refinement = 4; !is_accurate && refinement <= kMaxRefinement; refinement *= 2) {
    const double at_the_money = curves.emplace_back(model, axis, spread, refinement).at(0) * model.spot;
    result.accuracy = kAccuracy * at_the_money;
    is_accurate = true;
    for (std::size_t k = 0; k < strikes.size(); ++k) {
      const TimeValue found = extrapolated(std::span(curves).last<3>(), axis.place_of(logs[k]));
      const double value = std::clamp(found.value * model.spot, 0.0, std::min(model.spot, strikes[k]));
      const double error = found.error * model.spot;
      const double cut_off = kTruncation * std::min(at_the_money, strikes[k]);
      result.of_strikes[k] = {value, error + cut_off + kLeftOver * value};
      is_accurate = is_accurate && error <= std::min(kTolerance * at_the_money, kRelativeTolerance * value + cut_off);
      if (k % 4096 == 0) {
        runtime::allow_interrupt();
      }
    }
  }
  return result;
}

}  // namespace warpdice::pricing
