// A payoff that may jump needs a bump that carries many paths across its jumps. So each derivative is a stencil of
// fourth order, whose step halves until the price is smooth over it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "pricing/market/inputs.hpp"
#include "pricing/market/market.hpp"
#include "pricing/monte_carlo/estimates.hpp"
#include "pricing/monte_carlo/greeks.hpp"
#include "pricing/monte_carlo/refinement.hpp"
#include "pricing/monte_carlo/tilt.hpp"
#include "warpdice/error.hpp"

namespace warpdice::pricing {
namespace {

using Means = std::vector<double>;

/// Below this change of a logarithm, rounding would show in a difference.
constexpr double kMinBump = 1e-9;

/// A pilot takes few paths, with the price's time steps or with their halves.
enum class Effort : std::uint8_t { full, pilot, pilot_with_halved_steps };

struct Input {
  std::string name;
  /// If false, it can only rise.
  bool is_central;
  /// The change that moves the logarithm of the last price by about 1.
  double unit;
  /// The replicas' means with the input changed by so much.
  std::function<Means(double, Effort)> means_at;
};

/// A difference of prices at five evenly spaced values.
using Stencil = std::array<double, 5>;
constexpr Stencil kCentralSlope{1.0 / 12, -8.0 / 12, 0, 8.0 / 12, -1.0 / 12};
constexpr Stencil kForwardSlope{-25.0 / 12, 4, -3, 16.0 / 12, -3.0 / 12};
constexpr Stencil kSecondDifference{0, 1, -2, 1, 0};
/// These two are scaled to the bias that curvature and a kink cause in a slope.
constexpr Stencil kThirdDifference{-1.0 / 12, 2.0 / 12, 0, -2.0 / 12, 1.0 / 12};
constexpr Stencil kFourthDifference{0.25, -1, 1.5, -1, 0.25};

/// Prices on five evenly spaced values of an input.
class Ladder {
 public:
  Ladder(const Input& input, Effort effort) : input_(input), effort_(effort) {}

  [[nodiscard]] bool is_central() const { return input_.is_central; }

  const Means& at(double offset) {
    Means& means = known_[offset];
    if (means.empty()) {
      means = input_.means_at(offset, effort_);
    }
    return means;
  }

  Means slopes(double step) { return apply(is_central() ? kCentralSlope : kForwardSlope, step); }

  /// For each replica, the stencil's sum over the step.
  Means apply(const Stencil& stencil, double step) {
    const Means& base = at(0);
    Means sums(base.size());
    for (std::size_t k = 0; k < stencil.size(); ++k) {
      const Means& prices = at((static_cast<double>(k) - (is_central() ? 2 : 0)) * step);
      for (std::size_t replica = 0; replica < sums.size(); ++replica) {
        sums[replica] += stencil[k] * (prices[replica] - base[replica]) / step;
      }
    }
    return sums;
  }

 private:
  const Input& input_;
  Effort effort_;
  std::map<double, Means> known_;
};

/// The part of a mean's magnitude that its noise does not explain.
double beyond_noise(const Means& values) {
  const Estimate mean = mean_of(values);
  return std::fmax(std::abs(mean.value) - 2 * mean.standard_error, 0.0);
}

/// The first and second derivatives by an input, and the step of their stencil.
struct Slopes {
  Estimate first, second;
  double step = 0;
};

Estimate mean_change(Means before, const Means& after) {
  std::ranges::transform(after, before, before.begin(), std::minus<>());
  return mean_of(before);
}

/// `bump` fits the spread of the prices, and `resolution` is that of a price. A tiny bump would be noisy, so a wider
/// one is tried first, which serves where no strike or barrier is near.
Slopes stencil_slope(const Input& input, double bump, double resolution, std::vector<std::string>& warnings) {
  Ladder ladder(input, Effort::full);
  const double uncertain = (ladder.is_central() ? 0.7 : 3) * resolution + 1e-14 * std::abs(ladder.at(0).front());
  double roughness_before = 0;
  for (double step = std::clamp(bump, 1e-3, 0.05) * input.unit;;) {
    const Means slopes = ladder.slopes(step);
    const Estimate slope = with_error(mean_of(slopes), uncertain / step);
    const double roughness =
        beyond_noise(ladder.apply(kThirdDifference, step)) + beyond_noise(ladder.apply(kFourthDifference, step));
    double bias = roughness;
    if (roughness < roughness_before / 3) {
      // The price is smooth on this scale, so the bias is about a fifteenth of the change from the step before.
      bias = std::min(roughness, std::abs(mean_change(slopes, ladder.slopes(2 * step)).value) / 5);
    }
    const Estimate bend = with_error(with_error(mean_of(ladder.apply(kSecondDifference, step)), 3 * uncertain / step),
                                     mean_of(ladder.apply(kFourthDifference, step)).value / 2);
    const Estimate curvature{bend.value / step, bend.standard_error / step};
    const double size = std::abs(slope.value) + std::abs(bend.value);
    if (bias <= std::max(1e-4 * size, slope.standard_error / 2)) {
      return {with_error(slope, bias), curvature, step};
    }
    if (step < kMinBump * input.unit) {
      warnings.push_back(
          fmt::format("the price has a kink or a jump at {}, so it has no derivative there", input.name));
      return {with_error(slope, 8 * bias), curvature, step};
    }
    // While the step is wider than the price's features, a falling roughness proves nothing.
    const bool is_too_wide = bump >= kMinBump && step > 2 * bump * input.unit;
    roughness_before = is_too_wide ? 0 : roughness;
    step = is_too_wide ? bump * input.unit : step / 2;
  }
}

void add_bias_of_steps(const Input& input, const Market& market, Slopes& found) {
  Ladder coarse(input, Effort::pilot);
  Ladder fine(input, Effort::pilot_with_halved_steps);
  const double step = found.step;
  const Estimate bend = mean_change(coarse.apply(kSecondDifference, step), fine.apply(kSecondDifference, step));
  found.first = with_bias_of_steps(found.first, mean_change(coarse.slopes(step), fine.slopes(step)), market);
  found.second = with_bias_of_steps(found.second, {bend.value / step, bend.standard_error / step}, market);
}

/// With more assets, the correlations would take more prices than all other inputs.
constexpr std::size_t kMaxAssetsToBumpCorrelations = 5;

class Differences {
 public:
  Differences(Workspace& workspace, const Priced& priced, Valuation& valuation)
      : workspace_(workspace),
        priced_(priced),
        market_(priced.problem.job().market),
        inputs_(market_),
        valuation_(valuation),
        maturity_(priced.problem.maturity()),
        total_volatility_(priced.model.total_volatility),
        found_(2, Inputs::Gradient(inputs_.size(), std::numeric_limits<double>::quiet_NaN())) {}

  void run() {
    const bool has_curvatures = priced_.problem.job().sampling.gamma_and_theta;
    const double first_time = priced_.problem.grid({}).first_fixed_time();
    // A price varies most sharply with the spot on the scale of the first step's spread.
    const double first_step = maturity_ > 0 ? total_volatility_ * std::sqrt(first_time / maturity_) : 0;
    for (std::size_t asset = 0; asset < market_.spots.size(); ++asset) {
      const Estimate gamma =
          by_input(Inputs::spot(asset), market_.spots[asset], std::min(0.1 * total_volatility_, first_step)).second;
      valuation_.gammas.resize(has_curvatures ? asset + 1 : 0, gamma);
      by_model(asset);
      by_curve(yields_of(market_, asset), inputs_.yield(asset, 0));
      by_cash(asset);
      by_correlations(asset);
    }
    by_curve(rates_of(market_), inputs_.rate(0));
    inputs_.report(found_, [](std::span<const double> both) { return Estimate{both[0], both[1]}; }, valuation_);
    for (std::size_t asset = 0; asset < market_.surfaces.size(); ++asset) {
      valuation_.vegas[asset] = vega_of_surface(asset);
    }
    if (has_curvatures && first_time > 0) {
      const auto later = [&](double delay, Effort effort) { return means(market_, delay, effort); };
      valuation_.theta = slope({"today", true, std::min(4 * first_time, maturity_), later}, 0.05).first;
    }
  }

 private:
  [[nodiscard]] Means means(const Market& market, double delay, Effort effort) const {
    const Problem& problem = priced_.problem;
    const Job& job = problem.job();
    Timeline timeline =
        problem.timeline({priced_.level + (effort == Effort::pilot_with_halved_steps ? 1 : 0), false, &market, delay});
    timeline.model.mixture = mixture_like(priced_.model.mixture, timeline.model);
    program::Program program;
    if (problem.is_program()) {
      // The spots are among a program's constants.
      const Job changed{market, job.dates, job.contract, job.sampling};
      const Problem own(changed);
      program = own.link(own.compiler().compile(program::Form::value), timeline, 0, {priced_.policy});
    }
    const PointSet points = points_for(job.sampling, timeline.model.dims(), workspace_.directions);
    const std::uint64_t each = priced_.sample.paths / points.replicas / timeline.model.mixture.strata;
    return Simulation(workspace_, timeline.model, problem.is_program() ? &program : priced_.payments, points)
        .sample_until(effort == Effort::full ? each : std::max(each / 8, std::min(each, kMinTile)))
        .means;
  }

  Slopes slope(const Input& input, double bump) {
    const bool is_certain = total_volatility_ == 0 && input.is_central;
    Slopes found =
        stencil_slope(input, bump, is_certain ? 0 : resolution_of(priced_.sample, true), valuation_.warnings);
    if (priced_.measures_steps) {
      add_bias_of_steps(input, market_, found);
    }
    return found;
  }

  Slopes by_input(std::size_t place, double unit, double bump, bool is_central = true) {
    Slopes both;
    if (std::isfinite(unit) && unit > 0) {
      both = slope({inputs_.name_of(place), is_central, unit,
                    [&](double change, Effort effort) { return means(inputs_.changed(place, change), 0, effort); }},
                   bump);
    }
    found_[0][place] = both.first.value;
    found_[1][place] = both.first.standard_error;
    return both;
  }

  void by_model(std::size_t asset) {
    if (!market_.volatilities.empty()) {
      // A volatility may go below 0 here, which only turns its motion round. At 0, the derivative exists from above
      // alone.
      const double own = market_.volatilities[asset] * std::sqrt(maturity_);
      by_input(inputs_.model(asset), 1 / std::sqrt(maturity_), 0.06 * std::max(own, total_volatility_ / 4), own > 0);
    }
    if (!market_.heston.empty()) {
      const auto [v0, kappa, theta, xi, rho] = market_.heston[asset];
      std::size_t place = inputs_.model(asset);
      for (const double room : {v0, kappa, theta, xi}) {
        by_input(place++, room > 0 ? room : 0.01, 0.05, room > 0);
      }
      if (std::abs(rho) < 1) {
        by_input(place, 1 - std::abs(rho), 0.05);
      }
    }
  }

  Estimate vega_of_surface(std::size_t asset) {
    const auto shifted = [&](double change, Effort effort) {
      Market changed = market_;
      std::ranges::for_each(changed.surfaces[asset].volatilities, [&](double& volatility) { volatility += change; });
      return means(changed, 0, effort);
    };
    return maturity_ > 0
               ? slope({"the surface", true, 1 / std::sqrt(maturity_), shifted}, 0.06 * total_volatility_).first
               : Estimate{};
  }

  void by_curve(const ZeroRates& curve, std::size_t first_place) {
    for (std::size_t node = 0; node < curve.rates().size(); ++node) {
      const bool matters = node == 0 || curve.times()[node - 1] < maturity_;
      by_input(first_place + node, matters ? 1 / maturity_ : 0, 0.1 * total_volatility_);
    }
  }

  void by_cash(std::size_t asset) {
    for (std::size_t k = 0; !market_.cash_dividends.empty() && k < market_.cash_dividends[asset].times.size(); ++k) {
      const bool matters = market_.cash_dividends[asset].times[k] <= maturity_;
      by_input(inputs_.cash(asset, k), matters ? market_.spots[asset] : 0, 0.1 * total_volatility_);
    }
  }

  void by_correlations(std::size_t row) {
    for (std::size_t column = 0; column < row && market_.spots.size() <= kMaxAssetsToBumpCorrelations; ++column) {
      const std::size_t place = inputs_.correlation(row, column);
      try {
        correlation_factor(inputs_.changed(place, 0.02));
        correlation_factor(inputs_.changed(place, -0.02));
      } catch (const InvalidArgument&) {
        // The correlations are too near to singular for a bump.
        continue;
      }
      by_input(place, total_volatility_ > 0 ? 0.2 : 0, 0.05);
    }
  }

  Workspace& workspace_;
  const Priced& priced_;
  const Market& market_;
  Inputs inputs_;
  Valuation& valuation_;
  double maturity_, total_volatility_;
  /// The derivatives, and then their errors.
  std::vector<Inputs::Gradient> found_;
};

}  // namespace

void add_greeks_by_differences(Workspace& workspace, const Priced& priced, Valuation& valuation) {
  Differences(workspace, priced, valuation).run();
}

}  // namespace warpdice::pricing
