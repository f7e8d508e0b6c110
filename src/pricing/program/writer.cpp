#include "pricing/program/writer.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "pricing/market/inputs.hpp"
#include "pricing/program/features.hpp"

namespace warpdice::pricing::program {

Value Writer::spot(std::uint32_t asset) {
  return exp(observe(paths::kLogReturn, asset)) * context_.market.spots[asset];
}

Value Writer::observe(paths::Observable kind, std::uint32_t asset) {
  findings_.reads_step_variances = findings_.reads_step_variances || kind == paths::kStepVariance;
  if (context_.is_today && kind == paths::kLogReturn) {
    return number(0);
  }
  const auto assets = static_cast<std::uint32_t>(context_.market.spots.size());
  return graph_.read(Op::observe, kind * assets + asset, {Variation::continuous, kind == paths::kLogReturn, true});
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
  const Value sharp = graph_.apply(is_strict ? Op::less : Op::at_most, a, b);
  const Value gap = b - a;
  const Variation variation = graph_[gap].facts.variation;
  if (variation == Variation::fixed || context_.form == Form::value || context_.form == Form::training) {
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
  return graph_.apply(op, is_guarded ? max(argument, 1e-300) : argument);
}

Value Writer::discounted(Value amount) {
  return amount * graph_.read(Op::parameter, paths::kDiscount, {.is_active = true});
}

void Writer::pay(Value amount) {
  findings_.may_pay_negative = findings_.may_pay_negative || graph_[amount].facts.may_be_negative;
  const Value paid = choose(get(paths::kAlive), discounted(amount), number(0));
  set(paths::kTotal, get(paths::kTotal) + paid);
}

Value Writer::continuation(const std::vector<Value>& features) {
  std::vector<Value> terms{number(1)};
  std::vector<Value> bounded = terms;
  for (const Value feature : features) {
    const Value scale = next_parameter();
    const Value offset = next_parameter();
    terms.push_back(feature * scale + offset);
    bounded.push_back(min(max(terms.back(), -regression::kBound), regression::kBound));
  }
  for (const regression::Term& term : context_.basis.products) {
    terms.push_back(bounded[term.left] * bounded[term.right]);
    bounded.push_back(terms.back());
  }
  Value sum = number(0);
  for (const Value term : terms) {
    sum = sum + term * next_parameter();
  }
  return sum;
}

void Writer::exercise(Value amount) {
  Features features = features_for(*this, amount);
  findings_.main_features = std::max(findings_.main_features, static_cast<std::uint32_t>(features.main.size()));
  findings_.minor_features = std::max(findings_.minor_features, static_cast<std::uint32_t>(features.minor.size()));
  features.main.resize(context_.basis.main_features, number(0));
  features.main.insert(features.main.end(), features.minor.begin(), features.minor.end());
  features.main.resize(context_.basis.features, number(0));

  const Value is_sensible = context_.are_payments_positive ? is_below(0, amount) : number(1);
  if (context_.form == Form::value || context_.form == Form::smoothed) {
    findings_.exercises.push_back(findings_.parameters);
    const Value later = continuation(features.main);
    // The best rule does not change to first order with the inputs, so the decision has no derivative.
    branch(
        select(is_sensible, is_below(later, discounted(amount)), number(0)),
        [&] {
          pay(amount);
          stop();
        },
        [] {});
    return;
  }
  findings_.exercises.push_back(findings_.columns);
  const Value is_open = select(is_reached_, get(paths::kAlive), number(0));
  if (context_.form == Form::training) {
    store(select(is_sensible, is_open, number(0)));
    store(discounted(amount));
    store(get(paths::kTotal));
    std::ranges::for_each(features.main, [&](Value feature) { store(feature); });
  }
}

}  // namespace warpdice::pricing::program
