#include "pricing/program/writer.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "pricing/market/inputs.hpp"
#include "pricing/program/features.hpp"

namespace warpdice::pricing::program {
namespace {

double safe_price(const Market& market, std::uint32_t asset) {
  double total = 0;
  double largest = 0;
  for (const double amount :
       market.cash_dividends.empty() ? std::vector<double>() : market.cash_dividends[asset].amounts) {
    total += amount;
    largest = std::max(largest, amount);
  }
  return std::max(std::min(total, 8 * largest), 4 * largest);
}

}  // namespace

Value Writer::spot(std::uint32_t asset) {
  return exp(observe(paths::kLogReturn, asset)) * context_.market.spots[asset];
}

Value Writer::observe(paths::Observable kind, std::uint32_t asset) {
  findings_.reads_step_variances = findings_.reads_step_variances || kind == paths::kStepVariance;
  if (context_.is_today && kind == paths::kLogReturn) {
    return number(0);
  }
  return graph_.read(Op::observe, kind * assets() + asset, {Variation::continuous, kind == paths::kLogReturn, true});
}

std::vector<Value> Writer::exposures(Value value) {
  std::vector<Value> all;
  all.reserve(assets());
  for (std::uint32_t asset = 0; asset < assets(); ++asset) {
    all.push_back(observe(paths::kLogReturn, asset));
  }
  const std::vector<std::optional<Value>> adjoints = adjoints_of(graph_, {{value, number(1)}});
  std::ranges::transform(all, all.begin(), [&](Value logarithm) { return adjoints[logarithm.id].value_or(number(0)); });
  return all;
}

Value Writer::correlation(std::uint32_t row, std::uint32_t column) {
  const Market& market = context_.market;
  // The adjoint's sums hold twice each derivative by a correlation, and this input is half of one.
  return 2 *
         graph_.input(static_cast<std::uint32_t>(Inputs(market).correlation(row, column)),
                      market.correlations.empty() ? 0 : market.correlations[row * market.spots.size() + column] / 2);
}

Value Writer::get(std::uint32_t variable) {
  if (const auto found = written_.find(variable); found != written_.end()) {
    return found->second;
  }
  const Variable& known = context_.variables[variable];
  return known.constant ? number(*known.constant) : graph_.read(Op::load, variable, known.facts);
}

Value Writer::compare(Value a, Value b, bool is_strict) {
  const std::optional<Value> log_a = graph_.free_logarithm(a);
  const std::optional<Value> log_b = graph_.free_logarithm(b);
  if (log_a && log_b && !(graph_.known(a) && graph_.known(b))) {
    a = *log_a;
    b = *log_b;
  }
  const Value gap = b - a;
  const Variation variation = graph_[gap].facts.variation;
  if (variation == Variation::fixed) {
    // Three steps of 0.1 are meant to be 0.3.
    const Value rounding = min(max(a, 0 - a), 1e300) * 1e-12;
    return is_strict ? is_below(rounding, gap) : 1 - is_below(gap, 0 - rounding);
  }
  const Value sharp = graph_.apply(is_strict ? Op::less : Op::at_most, a, b);
  if (is_trial_ || context_.form == Form::value || context_.form == Form::training) {
    return sharp;
  }
  if (context_.form == Form::pilot) {
    findings_.comparisons.push_back({variation, is_strict, findings_.columns});
    store(gap);
    return sharp;
  }
  findings_.comparisons.push_back({variation, is_strict, findings_.parameters});
  const Value slope = next_parameter();
  const Value offset = next_parameter();
  const Value ramp = min(max(gap * slope + offset, 0), 1);
  const Value degree = ramp * ramp * (3 - 2 * ramp);
  // It counts as the comparison that it stands for, so that later comparisons are of the kinds that the pilot saw.
  graph_[degree].facts.variation = Variation::stepwise;
  graph_[degree].facts.may_be_negative = false;
  return degree;
}

Value Writer::equal(Value a, Value b) {
  const Value is_not_above = at_most(a, b);
  return choose(is_not_above, at_most(b, a), number(0));
}

Value Writer::choose(Value condition, Value if_true, Value if_false) {
  return graph_.apply(context_.form == Form::smoothed ? Op::blend : Op::select, condition, if_true, if_false);
}

void Writer::branch(Value condition, const std::function<void()>& if_true, const std::function<void()>& if_false) {
  const std::map<std::uint32_t, Value> before = written_;
  const Value was_reached = is_reached_;
  is_reached_ = choose(condition, was_reached, number(0));
  if_true();
  std::map<std::uint32_t, Value> first = std::exchange(written_, before);
  is_reached_ = choose(condition, number(0), was_reached);
  if_false();
  const std::map<std::uint32_t, Value> second = std::exchange(written_, before);
  is_reached_ = was_reached;
  for (const auto& [variable, value] : second) {
    if (!first.contains(variable)) {
      first[variable] = get(variable);
    }
  }
  for (const auto& [variable, value] : first) {
    set(variable, choose(condition, value, second.contains(variable) ? second.at(variable) : get(variable)));
  }
}

Value Writer::checked(Op op, Value argument) {
  if (!graph_[argument].facts.may_be_negative) {
    return graph_.apply(op, argument);
  }
  if (context_.form == Form::value) {
    const Value is_wrong = select(get(paths::kAlive), is_below(argument, 0), number(0));
    set(paths::kTotal, select(is_wrong, number(std::numeric_limits<double>::quiet_NaN()), get(paths::kTotal)));
  }
  // A smoothed condition lets in some of the paths that it is meant to keep out.
  const bool is_guarded = context_.form == Form::smoothed || context_.form == Form::pilot;
  return graph_.apply(op, is_guarded ? max(op == Op::log ? max(argument, 0 - argument) : argument, 1e-300) : argument);
}

Value Writer::discounted(Value amount) {
  return amount * graph_.read(Op::parameter, paths::kDiscount, {.is_active = true});
}

void Writer::pay(Value amount) {
  findings_.pays = true;
  findings_.may_pay_negative = findings_.may_pay_negative || graph_[amount].facts.may_be_negative;
  const Value paid = choose(get(paths::kAlive), discounted(amount), number(0));
  set(paths::kTotal, get(paths::kTotal) + paid);
}

Value Writer::continuation(const std::vector<Value>& features) {
  std::vector<Value> terms{number(1)};
  std::vector<Value> bounded = terms;
  for (const Value feature : features) {
    const std::uint32_t scale = findings_.parameters++;
    terms.push_back(graph_.weigh(scale, feature, next_parameter()));
    bounded.push_back(min(max(terms.back(), -regression::kBound), regression::kBound));
  }
  for (const regression::Term& term : context_.basis.products) {
    terms.push_back(bounded[term.left] * bounded[term.right]);
    bounded.push_back(terms.back());
  }
  Value sum = next_parameter();
  for (const Value term : std::span(terms).subspan(1)) {
    sum = graph_.weigh(findings_.parameters++, term, sum);
  }
  return sum;
}

std::pair<Value, Value> Writer::martingale(std::uint32_t asset) {
  if (!findings_.martingales) {
    findings_.martingales = std::exchange(findings_.parameters, findings_.parameters + 2 * assets());
  }
  const std::uint32_t first = findings_.martingales.value_or(0) + 2 * asset;
  return {exp(observe(paths::kLogReturn, asset)) * graph_.read(Op::parameter, first, {}),
          graph_.read(Op::parameter, first + 1, {})};
}

Value Writer::hedged_total() {
  Value gains = get(cash());
  for (std::uint32_t asset = 0; asset < assets(); ++asset) {
    const auto [price, dividends] = martingale(asset);
    gains = gains + get(cash() + 1 + asset) * (price + dividends);
  }
  return get(paths::kTotal) - gains;
}

/// The hedge holds the assets as the amount of exercise does. Its gains have the mean 0, so taking them off leaves the
/// value of waiting as it is. But where that is close to the amount, they remove most of its noise.
void Writer::rebalance(Value amount) {
  const std::vector<Value> slopes = exposures(amount);
  for (std::uint32_t asset = 0; asset < assets(); ++asset) {
    const auto [price, dividends] = martingale(asset);
    // A price that its cash dividends may exhaust is no martingale.
    const Value is_safe =
        select(is_below(safe_price(context_.market, asset), spot(asset)), get(paths::kAlive), number(0));
    const Value holding = select(is_safe, discounted(slopes[asset]) / max(price, 1e-300), number(0));
    set(cash(), get(cash()) - (holding - get(cash() + 1 + asset)) * (price + dividends));
    set(cash() + 1 + asset, holding);
  }
}

void Writer::exercise(Value amount) {
  if (is_trial_) {
    return;
  }
  Features features = features_for(*this, amount);
  findings_.main_features = std::max(findings_.main_features, static_cast<std::uint32_t>(features.main.size()));
  findings_.minor_features = std::max(findings_.minor_features, static_cast<std::uint32_t>(features.minor.size()));
  features.main.resize(context_.basis.main_features, number(0));
  features.main.insert(features.main.end(), features.minor.begin(), features.minor.end());
  features.main.resize(context_.basis.features, number(0));

  if (context_.form == Form::training) {
    findings_.exercises.push_back(findings_.columns);
    const Value is_sensible = context_.are_payments_positive ? is_below(0, amount) : number(1);
    const Value is_open = select(is_sensible, select(is_reached_, get(paths::kAlive), number(0)), number(0));
    store(select(is_open, discounted(amount), number(regression::kClosed)));
    store(hedged_total());
    std::ranges::for_each(features.main, [&](Value feature) { store(feature); });
    rebalance(amount);
    return;
  }
  findings_.exercises.push_back(findings_.parameters);
  const Value taken = choose(decision(amount, features.main), get(paths::kAlive), number(0));
  if (context_.form != Form::pilot) {
    set(paths::kTotal, choose(taken, get(paths::kTotal) + discounted(amount), get(paths::kTotal)));
    set(paths::kAlive, get(paths::kAlive) - taken);
  }
}

Value Writer::decision(Value amount, const std::vector<Value>& features) {
  Value later = continuation(features);
  const Value is_sensible = context_.are_payments_positive ? is_below(0, amount) : number(1);
  if (!context_.smooths_decisions) {
    // The best rule does not change to first order with the inputs, so the decision has no derivative.
    return select(is_sensible, is_below(later, discounted(amount)), number(0));
  }
  if (context_.form == Form::pilot) {
    // The rule means nothing on the other paths, so they must not widen its ramp.
    later = select(is_sensible, later, number(std::numeric_limits<double>::quiet_NaN()));
  }
  const Value is_positive = context_.are_payments_positive ? less(0, amount) : number(1);
  return choose(is_positive, less(later, discounted(amount)), number(0));
}

Value Writer::would_pay(const std::function<void(Writer&)>& write) {
  const std::map<std::uint32_t, Value> written = written_;
  const Findings findings = findings_;
  is_trial_ = true;
  set(paths::kTotal, number(0));
  set(paths::kAlive, number(1));
  write(*this);
  const Value paid = get(paths::kTotal);
  is_trial_ = false;
  written_ = written;
  findings_ = findings;
  // The event may divide by a variable that is not yet set.
  return select(is_below(max(paid, 0 - paid), 1e100), paid, number(0));
}

}  // namespace warpdice::pricing::program
