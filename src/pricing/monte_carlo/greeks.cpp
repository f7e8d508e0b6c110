// First-order Greeks come from one run of the adjoint. Gammas are differences of its deltas, and theta of its prices.
//
// Smoothing and bumps bias a Greek, so each is also found with ramps and bumps twice as wide, and the difference counts
// in its error.
#include "pricing/monte_carlo/greeks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pricing/market/market.hpp"
#include "pricing/monte_carlo/derivatives.hpp"
#include "pricing/monte_carlo/estimates.hpp"
#include "pricing/monte_carlo/fitting.hpp"
#include "pricing/monte_carlo/importance.hpp"
#include "pricing/monte_carlo/refinement.hpp"
#include "pricing/monte_carlo/tilt.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

/// A path that meets many ramps is noisy, so it starts with wide ones.
constexpr double kFirstWidth = 0.125, kFirstWidthOfMany = 0.25, kMinWidth = 0x1p-12;
constexpr std::size_t kManyRamps = 4;
/// A bias below this share of a Greek is not worth more noise.
constexpr double kNegligibleBias = 2e-3;
/// A rule of exercise that is not quite the best moves a Greek much more than it moves the price.
constexpr double kPolicyError = 0.01;
/// The rule's mean time of exercise is wrong by up to this share of the maturity.
constexpr double kMaxTimingError = 0.1;
/// Few paths or none reach a surface's far nodes, so no node is known better than this share of the largest.
constexpr double kNodeResolution = 3e-3;

/// A vega at a volatility of 0 is the derivative from above.
Market with_some_volatility(Market market, double maturity) {
  for (double& volatility : market.volatilities) {
    volatility = std::max(volatility, maturity > 0 ? 1e-11 / std::sqrt(maturity) : 0);
  }
  return market;
}

/// The change from the wide values of the replicas, which come last, to the narrow ones.
Estimate change_in(std::span<const double> both, std::size_t replicas) {
  std::vector<double> changes(replicas);
  std::ranges::transform(both.first(replicas), both.last(replicas), changes.begin(), std::minus<>());
  return mean_of(changes);
}

class AdjointGreeks {
 public:
  AdjointGreeks(Workspace& workspace, const Priced& priced)
      : workspace_(workspace),
        priced_(priced),
        problem_(priced.problem),
        sampling_(problem_.job().sampling),
        market_(with_some_volatility(problem_.job().market, problem_.maturity())),
        timeline_(problem_.timeline({priced.level, true, &market_})),
        ramps_(workspace, problem_, timeline_, priced.policy),
        compiled_(problem_.compiler().compile(program::Form::smoothed)),
        differentiation_(workspace, sampling_, market_, timeline_) {
    timeline_.model.mixture = importance_for(timeline_.model, problem_.job().contract, sampling_.replicas).mixture;
    if (priced_.measures_steps) {
      Timeline finer = problem_.timeline({priced_.level + 1, true, &market_});
      Ramps ramps = problem_.watches_every_step() ? Ramps(workspace_, problem_, finer, priced_.policy) : ramps_;
      finer.model.mixture = importance_for(finer.model, problem_.job().contract, sampling_.replicas).mixture;
      halved_.emplace(HalvedSteps{std::move(finer), std::move(ramps)});
    }
  }

  void add_to(Valuation& valuation) {
    const bool has_free_curvatures =
        sampling_.gamma_and_theta && differentiation_.has_free_curvatures(compiled_) && prefers_free_curvatures();
    const std::vector<Derivatives> runs = first_order(has_free_curvatures);
    shared_error_ = shared_error(valuation.price, column(runs, [](const Derivatives& one) { return one.price; }));
    std::vector<Inputs::Gradient> gradients;
    std::ranges::transform(runs, std::back_inserter(gradients), &Derivatives::gradient);
    const Inputs inputs(market_);
    const Inputs::Gradient of_today = changes_without_exercise_today(runs);
    gradients.push_back(timing_errors(runs.front()));
    add_node_errors(runs.front().gradient, gradients.back());
    std::ranges::transform(gradients.back(), of_today, gradients.back().begin(), std::plus<>());
    std::ranges::move(changes_with_steps(), std::back_inserter(gradients));
    const auto with_all_errors = [&, count = runs.size()](std::span<const double> values) {
      const Estimate change = values.size() > count + 1 ? mean_of(values.subspan(count + 1)) : Estimate{};
      return with_bias_of_steps(with_error(estimate_of(values.first(count)), values[count]), change, market_);
    };
    inputs.report(gradients, with_all_errors, valuation);
    if (market_.spots.size() > 1 && (!inputs.has_correlations() || std::isnan(gradients.front().back()))) {
      valuation.warnings.push_back(inputs.has_correlations()
                                       ? "the correlations are singular, so the price has no derivatives by them"
                                       : fmt::format("with more than {} assets, the Greeks leave out the correlations",
                                                     kMaxAssetsForCorrelations));
    }
    if (std::holds_alternative<Script>(problem_.job().contract) && keeps_a_spot()) {
      valuation.warnings.emplace_back(
          "the script keeps today's price in a variable, and its deltas move that too; write a number to hold it "
          "fixed");
    }
    if (has_free_curvatures) {
      for (std::size_t k = 0; k <= market_.spots.size(); ++k) {
        valuation.gammas.push_back(
            estimate_of(column(runs, [k](const Derivatives& one) { return one.curvatures[k]; })));
      }
      valuation.theta = valuation.gammas.back();
      valuation.gammas.pop_back();
    } else if (sampling_.gamma_and_theta) {
      valuation.gammas = gammas();
      valuation.theta = theta(valuation.price.value);
    }
    if (problem_.has_exercise()) {
      add_policy_errors(of_today, valuation);
    }
  }

 private:
  /// What the pilot needs, which measures the bias of the time steps.
  struct HalvedSteps {
    Timeline timeline;
    Ramps ramps;
  };

  template <class Of>
  static std::vector<double> column(const std::vector<Derivatives>& runs, const Of& of) {
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(), of);
    return values;
  }

  /// Whether an event of today sets a variable from the prices, as a note does for its references.
  [[nodiscard]] bool keeps_a_spot() const {
    return std::ranges::any_of(timeline_.appointments, [&](const program::Appointment& appointment) {
      const std::span block = compiled_.code.block(appointment.event);
      return appointment.date == 0 && std::ranges::count(block, paths::Op::observe, &paths::Instruction::op) > 0 &&
             std::ranges::any_of(block, [](const paths::Instruction& one) {
               return one.op == paths::Op::assign && one.a >= paths::kFixedVariables;
             });
    });
  }

  [[nodiscard]] program::Program program_for(const Timeline& timeline, double width) const {
    return program_for(timeline, ramps_, width);
  }

  [[nodiscard]] program::Program program_for(const Timeline& timeline, const Ramps& ramps, double width) const {
    return problem_.link(compiled_, timeline, priced_.sample.paths, {priced_.policy, ramps.of_width(width)});
  }

  /// The replicas with the last ramps, and then if there are any ramps, with those twice as wide.
  std::vector<Derivatives> first_order(bool with_curvatures) {
    const auto run = [&](double width) {
      return differentiation_.by_all_inputs(program_for(timeline_, width), priced_.sample.paths, with_curvatures);
    };
    if (!problem_.compiler().may_jump()) {
      return run(0);
    }
    for (std::vector<Derivatives> wide = run(2 * width_);; width_ /= 2) {
      std::vector<Derivatives> runs = run(width_);
      runs.insert(runs.end(), wide.begin(), wide.end());
      if (width_ <= kMinWidth || has_settled(runs)) {
        return runs;
      }
      wide.assign(runs.begin(), runs.begin() + sampling_.replicas);
    }
  }

  /// For each replica of a pilot, what halving the steps does to the gradient. A small Greek may be much more biased
  /// than the price is.
  std::vector<Inputs::Gradient> changes_with_steps() {
    if (!halved_) {
      return {};
    }
    const auto fine =
        Differentiation(workspace_, sampling_, market_, halved_->timeline)
            .by_all_inputs(program_for(halved_->timeline, halved_->ramps, width_), share_of_paths(8), false);
    const auto coarse = differentiation_.by_all_inputs(program_for(timeline_, width_), share_of_paths(8), false);
    std::vector<Inputs::Gradient> changes;
    for (std::size_t replica = 0; replica < fine.size(); ++replica) {
      Inputs::Gradient& change = changes.emplace_back(fine[replica].gradient);
      std::ranges::transform(change, coarse[replica].gradient, change.begin(), std::minus<>());
    }
    return changes;
  }

  [[nodiscard]] std::uint64_t share_of_paths(std::uint64_t parts) const {
    return std::max(priced_.sample.paths / parts, kMinTile * sampling_.replicas);
  }

  /// Dates in place of American exercise make the rule worse too.
  [[nodiscard]] double policy_error() const {
    return problem_.has_exercise() ? kPolicyError + 10 * problem_.product().dating_error : 0;
  }

  /// Where it hardly matters to the price when the holder exercises, the rule gets that time wrong. The derivatives by
  /// rates and dividends follow it, so their errors are shares of what the contract holds of the assets.
  [[nodiscard]] Inputs::Gradient timing_errors(const Derivatives& run) const {
    const Inputs inputs(market_);
    const double maturity = problem_.maturity();
    Inputs::Gradient errors(inputs.size());
    const auto spread = [&](std::size_t first, const ZeroRates& curve, double error) {
      for (const auto [node, weight] : curve.weights_at(maturity)) {
        errors[first + node] += error * weight;
      }
    };
    for (std::size_t asset = 0; problem_.has_exercise() && asset < market_.spots.size(); ++asset) {
      const double shares = std::abs(run.gradient[Inputs::spot(asset)]);
      const double of_shares = policy_error() * shares;
      const double of_value = of_shares * market_.spots[asset];
      // A wrong time costs the holder the carry, so it is the less certain the nearer the yield is to the rate.
      const double carry = std::abs(rates_of(market_).until(maturity) - yields_of(market_, asset).until(maturity));
      const double of_timing = std::max(of_value, std::fmin(kPolicyLoss * std::abs(run.price) / carry,
                                                            kMaxTimingError * shares * market_.spots[asset]));
      spread(inputs.rate(0), rates_of(market_), of_timing);
      spread(inputs.yield(asset, 0), yields_of(market_, asset), of_timing);
      errors[inputs.model(asset)] = market_.volatilities.empty() ? 0 : of_value * std::sqrt(maturity) / 3;
      for (std::size_t k = 0; !market_.cash_dividends.empty() && k < market_.cash_dividends[asset].times.size(); ++k) {
        errors[inputs.cash(asset, k)] = market_.cash_dividends[asset].times[k] <= maturity ? 2 * of_shares : 0;
      }
    }
    return errors;
  }

  void add_node_errors(const Inputs::Gradient& gradient, Inputs::Gradient& errors) const {
    const Inputs inputs(market_);
    for (std::size_t asset = 0; asset < market_.surfaces.size(); ++asset) {
      double largest = 0;
      for (std::size_t node = inputs.model(asset); node < inputs.model(asset + 1); ++node) {
        largest = std::fmax(largest, std::abs(gradient[node]));
      }
      for (std::size_t node = inputs.model(asset); node < inputs.model(asset + 1); ++node) {
        errors[node] += kNodeResolution * largest;
      }
    }
  }

  /// A rule that exercises today makes most Greeks exactly 0, though waiting may be a little better. Returns how much
  /// each would change if the holder waited for the next opportunity.
  Inputs::Gradient changes_without_exercise_today(const std::vector<Derivatives>& runs) {
    const Inputs inputs(market_);
    Inputs::Gradient changes(inputs.size());
    if (!problem_.has_exercise() || timeline_.model.steps() == 0 || runs.front().gradient[inputs.rate(0)] != 0) {
      return changes;
    }
    std::vector<double> policy(priced_.policy.begin(), priced_.policy.end());
    policy[std::size_t{2} * problem_.compiler().basis().features] = -regression::kClosed;
    const program::Program program =
        problem_.link(compiled_, timeline_, priced_.sample.paths, {policy, ramps_.of_width(width_)});
    const std::vector<Derivatives> waiting = differentiation_.by_all_inputs(program, share_of_paths(4), false);
    for (std::size_t place = 0; place < changes.size(); ++place) {
      const double later =
          mean_of(column(waiting, [place](const Derivatives& one) { return one.gradient[place]; })).value;
      changes[place] = std::abs(later - runs.front().gradient[place]);
    }
    return changes;
  }

  /// Gamma feels the rule more than the first derivatives do, and theta has each gamma as a term.
  void add_policy_errors(const Inputs::Gradient& of_today, Valuation& valuation) const {
    double of_theta = 0;
    for (std::size_t asset = 0; asset < valuation.gammas.size(); ++asset) {
      const double deviation = typical_volatility(market_, asset, 0) * market_.spots[asset];
      const double first_move = deviation * std::sqrt(timeline_.grid.first_fixed_time());
      const double error = 2 * policy_error() * std::abs(valuation.gammas[asset].value) +
                           (first_move > 0 ? of_today[Inputs::spot(asset)] / first_move : 0);
      valuation.gammas[asset] = with_error(valuation.gammas[asset], error);
      of_theta += error * deviation * deviation / 2;
    }
    if (valuation.theta) {
      valuation.theta = with_error(*valuation.theta, of_theta);
    }
  }

  /// Their noise grows as the first step shrinks, and that of bumps grows with the number of assets. Bumps also take
  /// a rule of exercise to prices that it was not fitted to.
  [[nodiscard]] bool prefers_free_curvatures() const {
    const Model& model = timeline_.model;
    return problem_.has_exercise() || model.process.lengths.front() * model.assets() >= 0.99 * model.times.back();
  }

  /// Whether narrower ramps would add more noise to the price, the deltas and the vegas than they would remove bias.
  [[nodiscard]] bool has_settled(const std::vector<Derivatives>& runs) const {
    // The price has far less noise than any Greek, so its bias only has to be below theirs.
    double least_noise = 1;
    const auto is_settled = [&](const auto& of, double negligible) {
      const std::vector<double> values = column(runs, of);
      const auto [value, noise] = mean_of(std::span(values).first(sampling_.replicas));
      const Estimate change = change_in(values, sampling_.replicas);
      const double bias = std::abs(change.value) - 1.5 * change.standard_error;
      least_noise = std::fmin(least_noise, noise / std::abs(value));
      return std::isnan(bias) || bias <= std::max(noise, negligible * std::abs(value));
    };
    for (std::size_t place = 0; place < market_.spots.size() + market_.volatilities.size(); ++place) {
      if (!is_settled([place](const Derivatives& one) { return one.gradient[place]; }, kNegligibleBias)) {
        return false;
      }
    }
    return is_settled([](const Derivatives& one) { return one.price; }, std::clamp(least_noise, kNegligibleBias, 0.01));
  }

  /// The share of every Greek that may be wrong for reasons that its replicas do not show.
  [[nodiscard]] double shared_error(Estimate price, std::span<const double> smoothed_prices) const {
    const Sample& sample = priced_.sample;
    if (sample.magnitude == 0) {
      return 0;
    }
    const double size = sample.magnitude / static_cast<double>(sample.paths);
    const Estimate smoothed = mean_of(smoothed_prices.first(sampling_.replicas));
    const double noise = 3 * (price.standard_error + smoothed.standard_error);
    const double of_smoothing = std::fmax(std::abs(smoothed.value - price.value) - noise, 0.0);
    const double of_one_path = priced_.model.total_volatility > 0 ? resolution_of(sample, true) : 0;
    return (of_one_path + of_smoothing + 3 * priced_.step_error) / size + policy_error();
  }

  [[nodiscard]] Estimate estimate_of(std::span<const double> values) const {
    const Estimate narrow = mean_of(values.first(sampling_.replicas));
    // The bias is a third of the change if it is of second order, and all of it if it is of first order.
    const double bias =
        values.size() > sampling_.replicas ? 0.6 * without_noise(change_in(values, sampling_.replicas)) : 0;
    return with_error(with_error(narrow, bias), shared_error_ * std::abs(narrow.value));
  }

  /// A bump of the logarithm of a spot.
  [[nodiscard]] double bump_for(std::size_t asset) const {
    const double root_time = std::sqrt(problem_.maturity());
    const double volatility = typical_volatility(market_, asset, problem_.maturity());
    double bump = 0.05 * std::max(volatility * root_time, priced_.model.total_volatility / 4);
    const double first_step = volatility * std::sqrt(timeline_.grid.first_fixed_time());
    if (problem_.compiler().may_jump()) {
      bump = std::min(std::max(bump, width_ * first_step / 2), first_step / 2);
    }
    if (problem_.has_exercise()) {
      bump = std::min(bump, first_step / 4);
    }
    // The price has a kink at a continuous barrier, which the wider bump must not reach.
    const auto* const option = std::get_if<Option>(&problem_.job().contract);
    if (option != nullptr && option->barrier && option->barrier->watch == Monitoring::continuously) {
      const double distance = std::abs(level_of(*option, market_.spots) - option->barrier->level);
      bump = std::fmin(bump, distance / std::abs(4 * option->weights[asset] * market_.spots[asset]));
    }
    return std::clamp(bump, 1e-7, 0.04);
  }

  /// All bumps together take about as many paths as the price.
  std::vector<Estimate> gammas() {
    const std::uint32_t assets = timeline_.model.assets();
    const std::uint64_t paths = share_of_paths(std::uint64_t{4} * assets);
    std::vector<std::vector<double>> values(assets);
    for (const double scale : {1.0, 2.0}) {
      std::vector<paths::Bump> bumps;
      for (std::uint32_t asset = 0; asset < assets; ++asset) {
        bumps.insert(bumps.end(), {{asset, scale * bump_for(asset)}, {asset, -scale * bump_for(asset)}});
      }
      const auto runs = differentiation_.by_spots(program_for(timeline_, scale * width_), paths, bumps);
      for (std::size_t up = 0; up < bumps.size(); up += 2) {
        const double gap = market_.spots[up / 2] * (kernel::exp(bumps[up].change) - kernel::exp(bumps[up + 1].change));
        for (std::uint32_t replica = 0; replica < sampling_.replicas; ++replica) {
          values[up / 2].push_back((runs[up][replica].gradient[0] - runs[up + 1][replica].gradient[0]) / gap);
        }
      }
    }
    std::vector<Estimate> all;
    std::ranges::transform(values, std::back_inserter(all),
                           [&](const std::vector<double>& own) { return estimate_of(own); });
    return all;
  }

  /// The bump is so small that the difference is the derivative along each path. It is smaller still where a decision
  /// or Heston's scheme may turn, since one such path would swamp all others.
  std::optional<Estimate> theta(double price) {
    const double first_time = timeline_.grid.first_fixed_time();
    if (first_time == 0) {
      return std::nullopt;
    }
    const bool may_turn = problem_.has_exercise() || !market_.heston.empty();
    const double bump = std::max((may_turn ? 1e-10 : 1e-6) * first_time, 1e-12 * problem_.maturity());
    std::vector<double> values = thetas(bump, width_, nullptr);
    std::vector<double> changes = halved_ ? thetas(bump, width_, &*halved_) : values;
    std::ranges::transform(changes, values, changes.begin(), std::minus<>());
    if (problem_.compiler().may_jump()) {
      std::ranges::copy(thetas(bump, 2 * width_, nullptr), std::back_inserter(values));
    }
    return with_bias_of_steps(with_error(estimate_of(values), 2e-16 * std::abs(price) / bump), mean_of(changes),
                              market_);
  }

  /// For each replica, with the price's own steps unless `halved` is given.
  std::vector<double> thetas(double bump, double width, const HalvedSteps* halved) {
    const bool is_halved = halved != nullptr;
    const auto prices_after = [&](double delay) {
      Timeline later = problem_.timeline({priced_.level + (is_halved ? 1 : 0), true, &market_, delay});
      later.model.mixture = mixture_like((is_halved ? halved->timeline : timeline_).model.mixture, later.model);
      const program::Program program = program_for(later, is_halved ? halved->ramps : ramps_, width);
      const auto runs = Differentiation(workspace_, sampling_, market_, later)
                            .by_spots(program, share_of_paths(4), std::array{paths::Bump{}});
      return column(runs.front(), [](const Derivatives& one) { return one.price; });
    };
    std::vector<double> values = prices_after(bump);
    std::ranges::transform(values, prices_after(-bump), values.begin(),
                           [bump](double later, double earlier) { return (later - earlier) / (2 * bump); });
    return values;
  }

  Workspace& workspace_;
  const Priced& priced_;
  const Problem& problem_;
  const Sampling& sampling_;
  Market market_;
  Timeline timeline_;
  Ramps ramps_;
  program::Compiled compiled_;
  Differentiation differentiation_;
  std::optional<HalvedSteps> halved_;
  double width_ = ramps_.count() >= kManyRamps ? kFirstWidthOfMany : kFirstWidth;
  double shared_error_ = 0;
};

}  // namespace

void add_adjoint_greeks(Workspace& workspace, const Priced& priced, Valuation& valuation) {
  AdjointGreeks(workspace, priced).add_to(valuation);
}

}  // namespace warpdice::pricing
