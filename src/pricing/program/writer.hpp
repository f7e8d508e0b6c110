// Turns the statements of one event into a graph without branches: both sides of an `if` run, and each variable then
// takes its value from one of them.
//
// For Greeks, a comparison gives a degree of truth that rises smoothly from 0 to 1, and a variable takes a blend of
// both sides (Savine 2016). The payoff is then continuous, so that its derivatives along the paths have the right mean.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "pricing/program/graph.hpp"
#include "pricing/regression/basis.hpp"
#include "warpdice/pricing/market.hpp"

namespace warpdice::pricing::program {

class Writer;

enum class Form : std::uint8_t {
  /// The payoff.
  value,
  /// It never exercises, and stores what the regression needs.
  training,
  /// It never exercises, and stores how far each comparison is from turning.
  pilot,
  smoothed
};

/// What is known of a variable at the start of any event.
struct Variable {
  Facts facts = {};
  /// Whether an event reads what an earlier one left in it, and whether it is set after today.
  bool is_carried = false, is_set_later = false;
  std::optional<double> constant = {};
};

struct Context {
  const Market& market;
  Form form;
  std::vector<Variable> variables;
  regression::Basis basis = {};
  /// If so, the holder exercises only for a positive amount.
  bool are_payments_positive = false;
  /// A ramp takes the rule of exercise to states that it was not trained on. So where there are any, a decision is one
  /// more comparison, and the payoff stays continuous whatever the rule does there.
  bool smooths_decisions = false;
  /// A few events that pay, whose amounts are features of the regression.
  std::vector<const std::function<void(Writer&)>*> paying_events = {};
  /// Whether the prices are known to be the spots.
  bool is_today = false;
};

/// A comparison that depends on the path. It holds where its gap is positive, and unless it is strict, where that is 0.
struct Comparison {
  Variation variation;
  bool is_strict;
  /// Its column in a pilot, or the first of its two parameters when smoothed: the slope and the offset of its ramp.
  std::uint32_t place;
};

/// What writing an event has shown of it.
struct Findings {
  std::vector<Comparison> comparisons;
  /// For each `exercise`, its first column in training, or else the first parameter of its policy.
  std::vector<std::uint32_t> exercises;
  std::uint32_t main_features = 0, minor_features = 0;
  /// In training, the first of two parameters for each asset: its martingale is the first times its price over its
  /// spot, plus the second.
  std::optional<std::uint32_t> martingales;
  std::uint32_t parameters = paths::kFixedParameters, columns = 0;
  bool pays = false, may_pay_negative = false, reads_step_variances = false;
};

class Writer {
 public:
  explicit Writer(const Context& context) : context_(context) {}

  Value number(double value) { return graph_.constant(value); }
  Value time() { return graph_.read(Op::parameter, paths::kTime, {}); }
  Value index() { return graph_.read(Op::parameter, paths::kIndex, {}); }
  Value spot(std::uint32_t asset);
  Value observe(paths::Observable kind, std::uint32_t asset);
  /// The derivative of a value by the logarithm of each price.
  std::vector<Value> exposures(Value value);
  /// For a column before the row.
  Value correlation(std::uint32_t row, std::uint32_t column);

  Value get(std::uint32_t variable);
  void set(std::uint32_t variable, Value value) { written_[variable] = value; }

  /// Conditions are 1 or 0, or between those when smoothed.
  Value less(Value a, Value b) { return compare(a, b, true); }
  Value less(double a, Value b) { return less(number(a), b); }
  Value at_most(Value a, Value b) { return compare(a, b, false); }
  Value equal(Value a, Value b);
  Value choose(Value condition, Value if_true, Value if_false);
  void branch(Value condition, const std::function<void()>& if_true, const std::function<void()>& if_false);

  /// The logarithm or the root. A negative argument makes the total NaN, so that no minimum or comparison can hide it.
  Value checked(Op op, Value argument);

  void pay(Value amount);
  void stop() { set(paths::kAlive, number(0)); }
  void exercise(Value amount);
  /// What another event would pay if it ran now. That changes nothing.
  Value would_pay(const std::function<void(Writer&)>& write);
  /// In training, the total less the gains of the hedge.
  Value hedged_total();
  /// In the next column.
  void store(Value value) { graph_.add_effect(Op::store, findings_.columns++, value); }

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] Graph& graph() { return graph_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  /// The new values of the variables.
  [[nodiscard]] const std::map<std::uint32_t, Value>& written() const { return written_; }

 private:
  Value compare(Value a, Value b, bool is_strict);
  Value discounted(Value amount);
  Value next_parameter() { return graph_.read(Op::parameter, findings_.parameters++, {.may_be_negative = true}); }
  Value continuation(const std::vector<Value>& features);
  /// The two terms of the asset's martingale.
  std::pair<Value, Value> martingale(std::uint32_t asset);
  void rebalance(Value amount);
  Value decision(Value amount, const std::vector<Value>& features);
  [[nodiscard]] std::uint32_t assets() const { return static_cast<std::uint32_t>(context_.market.spots.size()); }
  /// Training's last variables are the hedge's cash, and then its holding of each martingale.
  [[nodiscard]] std::uint32_t cash() const {
    return static_cast<std::uint32_t>(context_.variables.size()) - assets() - 1;
  }

  const Context& context_;
  Graph graph_;
  Findings findings_;
  std::map<std::uint32_t, Value> written_;
  /// Whether the current statement runs.
  Value is_reached_ = number(1);
  /// Within would_pay.
  bool is_trial_ = false;
};

}  // namespace warpdice::pricing::program
