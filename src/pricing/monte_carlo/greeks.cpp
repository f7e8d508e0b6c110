// A payoff without jumps gets a bump so small that the difference is the derivative of each path. One with jumps needs
// a bump that carries many paths across them, and so gets a stencil of fourth order, whose step halves until the price
// is smooth over it. Both need f64.
#include "pricing/monte_carlo/greeks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "pricing/monte_carlo/estimates.hpp"
#include "pricing/terms.hpp"

namespace warpdice::pricing {
namespace {

using Means = std::vector<double>;

/// Below this change of a logarithm, rounding would show in a difference.
constexpr double kMinBump = 1e-9;

/// A spot or a volatility.
struct Input {
  std::string name;
  double value;
  /// The change that moves the logarithm of the last price by about 1.
  double unit;
  /// The replicas' means with the input at another value.
  std::function<Means(double)> means_at;
};

/// A difference of prices at five evenly spaced values.
using Stencil = std::array<double, 5>;
constexpr Stencil kCentralSlope{1.0 / 12, -8.0 / 12, 0, 8.0 / 12, -1.0 / 12};
constexpr Stencil kForwardSlope{-25.0 / 12, 4, -3, 16.0 / 12, -3.0 / 12};
constexpr Stencil kSecondDifference{0, 1, -2, 1, 0};
/// These two are scaled to the bias that curvature and a kink cause in a slope.
constexpr Stencil kThirdDifference{-1.0 / 12, 2.0 / 12, 0, -2.0 / 12, 1.0 / 12};
constexpr Stencil kFourthDifference{0.25, -1, 1.5, -1, 0.25};

/// `resolution` is the error that one path could cause.
Estimate pathwise_slope(const Input& input, double bump, double resolution) {
  const double low = std::max(input.value - bump * input.unit, 0.0);
  const double high = input.value + bump * input.unit;
  const Means below = input.means_at(low);
  Means slopes = input.means_at(high);
  std::ranges::transform(slopes, below, slopes.begin(), [&](double a, double b) { return (a - b) / (high - low); });
  return with_error(mean_of(slopes), resolution / input.unit);
}

/// Prices on five evenly spaced values of an input. A volatility may go below 0 here, which only turns its motion
/// round.
class Ladder {
 public:
  explicit Ladder(const Input& input) : input_(input) {}

  /// At a volatility of 0, the derivative exists from above alone.
  [[nodiscard]] bool is_central() const { return input_.value > 0; }

  const Means& at(double offset) {
    Means& means = known_[offset];
    if (means.empty()) {
      means = input_.means_at(input_.value + offset);
    }
    return means;
  }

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
  std::map<double, Means> known_;
};

/// The part of a mean's magnitude that its noise does not explain.
double beyond_noise(const Means& values) {
  const Estimate mean = mean_of(values);
  return std::fmax(std::abs(mean.value) - 2 * mean.standard_error, 0.0);
}

/// `bump` fits the spread of the prices, and `resolution` is that of a price. A tiny bump would be noisy, so a wider
/// one is tried first, which serves where no strike or barrier is near.
Estimate stencil_slope(const Input& input, double bump, double resolution, std::vector<std::string>& warnings) {
  Ladder ladder(input);
  const Stencil& of_slope = ladder.is_central() ? kCentralSlope : kForwardSlope;
  const double uncertain = (ladder.is_central() ? 0.7 : 3) * resolution + 1e-14 * std::abs(ladder.at(0).front());
  double roughness_before = 0;
  for (double step = std::clamp(bump, 1e-3, 0.05) * input.unit;;) {
    const Means slopes = ladder.apply(of_slope, step);
    const Estimate slope = with_error(mean_of(slopes), uncertain / step);
    const double roughness =
        beyond_noise(ladder.apply(kThirdDifference, step)) + beyond_noise(ladder.apply(kFourthDifference, step));
    double bias = roughness;
    if (roughness < roughness_before / 3) {
      // The price is smooth on this scale, so the bias is about a fifteenth of the change from the step before.
      Means changes = ladder.apply(of_slope, 2 * step);
      std::ranges::transform(changes, slopes, changes.begin(), std::minus<>());
      bias = std::min(roughness, std::abs(mean_of(changes).value) / 5);
    }
    const double size = std::abs(slope.value) + std::abs(mean_of(ladder.apply(kSecondDifference, step)).value);
    if (bias <= std::max(1e-4 * size, slope.standard_error / 2)) {
      return with_error(slope, bias);
    }
    if (step < kMinBump * input.unit) {
      // It goes first, because a missed tolerance is the last warning.
      warnings.insert(warnings.begin(),
                      fmt::format("the price has a kink or a jump at {}, so it has no derivative there", input.name));
      return with_error(slope, 8 * bias);
    }
    // While the step is wider than the price's features, a falling roughness proves nothing.
    const bool is_too_wide = bump >= kMinBump && step > 2 * bump * input.unit;
    roughness_before = is_too_wide ? 0 : roughness;
    step = is_too_wide ? bump * input.unit : step / 2;
  }
}

}  // namespace

void add_greeks(Workspace& workspace, const Market& market, Model model, const Contract& contract,
                const PointSet& points, const Sample& sample, Valuation& valuation) {
  const double root_time = std::sqrt(model.times.back());
  const double total_volatility = model.total_volatility();
  const bool has_jumps = may_jump(contract);
  // A price varies most sharply with the spot on the scale of the first step's spread.
  const double first_step = root_time > 0 ? total_volatility * std::sqrt(model.times[1]) / root_time : 0;
  const auto means = [&] {
    const std::uint64_t in_stratum = sample.paths / points.replicas / model.mixture.strata;
    return Simulation(workspace, model, contract, points).sample_until(in_stratum).means;
  };
  const auto slope = [&](const Input& input, std::size_t asset, double max_bump) {
    if (has_jumps) {
      const bool is_certain = total_volatility == 0 && input.value > 0;
      return stencil_slope(input, max_bump, is_certain ? 0 : resolution_of(sample, true), valuation.warnings);
    }
    // The slope of a path jumps at the strike, by about the value of the asset that the option holds.
    const Option& option = std::get<Option>(contract);
    const double held = std::abs(option.quantity * option.weights[asset]) * market.spots[asset];
    const double jump = total_volatility > 0 ? std::min(held, sample.largest / std::min(total_volatility, 1.0)) : held;
    return pathwise_slope(input, std::clamp(1e-3 * market.volatilities[asset] * root_time, kMinBump, 1e-6),
                          2 * jump / static_cast<double>(sample.paths));
  };

  for (std::size_t asset = 0; asset < model.assets(); ++asset) {
    const double spot = market.spots[asset];
    const auto at_spot = [&](double bumped) {
      model.spots[asset] = bumped;
      return means();
    };
    valuation.deltas.push_back(slope({fmt::format("spots[{}]", asset), spot, spot, at_spot}, asset,
                                     std::min(0.1 * total_volatility, first_step)));
    model.spots[asset] = spot;

    const double volatility = market.volatilities[asset];
    const auto at_volatility = [&](double bumped) {
      set_volatility(model, market, asset, bumped);
      return means();
    };
    valuation.vegas.push_back(
        root_time == 0 ? Estimate{}
                       : slope({fmt::format("volatilities[{}]", asset), volatility, 1 / root_time, at_volatility},
                               asset, 0.06 * std::max(volatility * root_time, total_volatility / 4)));
    set_volatility(model, market, asset, volatility);
  }
}

}  // namespace warpdice::pricing
