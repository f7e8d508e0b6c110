// The Greeks of all formulas: differences by each argument, which the chain rule passes on to the market's inputs.
#include <algorithm>
#include <cmath>

#include "pricing/formulas/differences.hpp"
#include "pricing/formulas/formula.hpp"
#include "pricing/formulas/heston.hpp"
#include "pricing/market/inputs.hpp"
#include "pricing/market/market.hpp"
#include "pricing/terms.hpp"

namespace warpdice::pricing::formulas {
namespace {

/// The first step of a difference, as a share of the distance over which the price bends.
constexpr double kStepShare = 0.125;

class FormulaGreeks {
 public:
  FormulaGreeks(const Formula& formula, Estimate price)
      : formula_(formula), market_(formula.market), inputs_(market_), price_(price), moved_(formula.arguments) {
    gradients_.fill(Inputs::Gradient(inputs_.size()));
  }

  void add_first_order(Valuation& valuation) {
    const ZeroRates rates = rates_of(market_);
    for (const auto [node, weight] : rates.weights_at(formula_.fixings.back())) {
      add(inputs_.rate(node), -weight, price_);
    }
    for (std::size_t asset = 0; asset < market_.spots.size(); ++asset) {
      add(Inputs::spot(asset), 1, by_spot(asset, 1));
      add_model(asset);
      const Estimate by_growth = by(moved_.assets[asset].growth, deviation_of(asset), -HUGE_VAL, HUGE_VAL);
      const double share = 1 / static_cast<double>(formula_.fixings.size());
      for (const double time : formula_.fixings) {
        for (const auto [node, weight] : rates.weights_at(time)) {
          add(inputs_.rate(node), share * weight, by_growth);
        }
        for (const auto [node, weight] : yields_of(market_, asset).weights_at(time)) {
          add(inputs_.yield(asset, node), -share * weight, by_growth);
        }
      }
    }
    if (inputs_.has_correlations()) {
      add(inputs_.correlation(1, 0), 1, by(moved_.correlation, 0.5, -1, 1));
    }
    inputs_.report(gradients_, [](std::span<const double> pair) { return Estimate{pair[0], pair[1]}; }, valuation);
  }

  Estimate by_spot(std::size_t asset, int order) {
    double& spot = moved_.assets[asset].spot;
    double low = 0;
    double high = HUGE_VAL;
    if (const auto& barrier = formula_.option.barrier; barrier && barrier->watch == Monitoring::continuously) {
      (is_down(barrier->knock) ? low : high) = barrier->level / formula_.option.weights[0];
    }
    return by(spot, spot * deviation_of(asset), low, high, order);
  }

  /// The fixings after today come nearer, and today's forward rates leave the integrals.
  [[nodiscard]] Estimate theta() const {
    const std::span<const double> fixings = formula_.fixings;
    if (fixings.back() == 0) {
      return {};
    }
    const double share = 1 - (fixings.front() == 0 ? 1 / static_cast<double>(fixings.size()) : 0);
    const double rate = rates_of(market_).rates().front();
    const auto later = [&](double time) {
      Arguments at = formula_.arguments;
      at.interest -= rate * time;
      at.mean_time -= share * time;
      at.variance_time -= share * share * time;
      for (std::size_t asset = 0; asset < market_.spots.size(); ++asset) {
        at.assets[asset].growth -= share * (rate - yields_of(market_, asset).rates().front()) * time;
      }
      return formula_(at);
    };
    const double room = formula_.arguments.variance_time;
    return derivative_of({later, price_, kStepShare * std::clamp(room, 1e-4, 1.0), HUGE_VAL, room}, 1);
  }

 private:
  /// The distance over which the price bends in the logarithm of the spot. The differences find a smaller one.
  [[nodiscard]] double deviation_of(std::size_t asset) const {
    const Arguments& at = formula_.arguments;
    const double deviation = market_.heston.empty() ? at.assets[asset].volatility * std::sqrt(at.variance_time)
                                                    : std::sqrt(mean_variance(at.heston, at.mean_time));
    return std::clamp(deviation, 0.01, 1.0);
  }

  void add_model(std::size_t asset) {
    if (market_.heston.empty()) {
      double& volatility = moved_.assets[asset].volatility;
      add(inputs_.model(asset), 1, by(volatility, std::max(volatility, 0.01), 0, HUGE_VAL));
      return;
    }
    auto& [v0, kappa, theta, xi, rho] = moved_.heston;
    add(inputs_.model(asset, 0), 1, by(v0, std::max(v0, 0.001), 0, HUGE_VAL));
    add(inputs_.model(asset, 1), 1, by(kappa, std::max(kappa, 0.2), 0, HUGE_VAL));
    add(inputs_.model(asset, 2), 1, by(theta, std::max(theta, 0.001), 0, HUGE_VAL));
    add(inputs_.model(asset, 3), 1, by(xi, std::max(xi, 0.1), 0, HUGE_VAL));
    add(inputs_.model(asset, 4), 1, by(rho, 0.5, -1, 1));
  }

  /// The derivative by a member of `moved_`, which lies from `low` to `high`.
  Estimate by(double& argument, double scale, double low, double high, int order = 1) {
    const double start = argument;
    const auto after = [&](double change) {
      argument = start + change;
      return formula_(moved_);
    };
    // A step that is a power of two adds to the argument without rounding.
    const double step = std::ldexp(1, std::ilogb(kStepShare * scale));
    const Estimate derivative = derivative_of({after, price_, step, start - low, high - start}, order);
    argument = start;
    return derivative;
  }

  void add(std::size_t place, double weight, Estimate derivative) {
    gradients_[0][place] += weight * derivative.value;
    gradients_[1][place] += std::abs(weight) * derivative.standard_error;
  }

  const Formula& formula_;
  const Market& market_;
  Inputs inputs_;
  Estimate price_;
  Arguments moved_;
  /// The derivatives, and their errors.
  std::array<Inputs::Gradient, 2> gradients_;
};

}  // namespace

void add_greeks(const Formula& formula, bool gamma_and_theta, Valuation& valuation) {
  FormulaGreeks greeks(formula, valuation.price);
  greeks.add_first_order(valuation);
  if (gamma_and_theta) {
    for (std::size_t asset = 0; asset < formula.market.spots.size(); ++asset) {
      valuation.gammas.push_back(greeks.by_spot(asset, 2));
    }
    valuation.theta = greeks.theta();
  }
}

}  // namespace warpdice::pricing::formulas
