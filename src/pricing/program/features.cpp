#include "pricing/program/features.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "pricing/market/market.hpp"

namespace warpdice::pricing::program {
namespace {

/// The nodes that a value depends on, with itself.
std::set<std::uint32_t> ancestors_of(Value value, std::optional<Op> only_through = {}) {
  std::set<std::uint32_t> found{value.id};
  for (auto next = found.rbegin(); next != found.rend(); ++next) {
    if (const Node& node = value.graph->nodes()[*next]; !only_through || node.op == only_through) {
      const std::vector<std::uint32_t> sources = node.sources();
      found.insert(sources.begin(), sources.end());
    }
  }
  return found;
}

/// The value of waiting on a best or worst of several depends much on those that come next. Returns the second and
/// third of the widest such contest in the amount.
std::vector<Value> runners_up(Value amount) {
  Graph& graph = *amount.graph;
  std::vector<Value> widest;
  Op contest = Op::max;
  std::set<std::uint32_t> seen;
  const std::set<std::uint32_t> ancestors = ancestors_of(amount);
  for (const std::uint32_t root : std::views::reverse(ancestors)) {
    const Op op = graph.nodes()[root].op;
    if ((op != Op::min && op != Op::max) || seen.contains(root)) {
      continue;
    }
    std::vector<Value> rivals;
    for (const std::uint32_t id : ancestors_of({&graph, root}, op)) {
      if (const Node& node = graph.nodes()[id]; node.op == op) {
        seen.insert(id);
      } else if (node.facts.variation == Variation::continuous) {
        rivals.push_back({&graph, id});
      }
    }
    if (rivals.size() > std::max<std::size_t>(widest.size(), 1)) {
      widest = rivals;
      contest = op;
    }
  }
  std::vector<Value> leaders;
  for (Value rival : widest) {
    for (Value& leader : leaders) {
      const Value loser = graph.apply(contest == Op::max ? Op::min : Op::max, leader, rival);
      leader = graph.apply(contest, leader, rival);
      rival = loser;
    }
    leaders.resize(std::min<std::size_t>(leaders.size() + 1, 3), rival);
  }
  return {leaders.begin() + (leaders.empty() ? 0 : 1), leaders.end()};
}

/// The root of Heston's variances, each weighted by how much the amount moves with its asset.
Value volatility_of(Writer& w, Value amount, std::uint32_t assets) {
  const std::vector<Value> slopes = w.exposures(amount);
  Value weights = w.number(0);
  Value sum = weights;
  for (std::uint32_t asset = 0; asset < assets; ++asset) {
    const Value weight = slopes[asset] * slopes[asset] + 1e-200;
    weights = weights + weight;
    sum = sum + weight * w.observe(paths::kVariance, asset);
  }
  return sqrt(sum / weights);
}

/// Whether the amount is linear in the one price wherever it is positive, and so spans that price too.
bool is_call_or_put(Value amount) {
  std::size_t bends = 0;
  for (const std::uint32_t id : ancestors_of(amount)) {
    const Op op = amount.graph->nodes()[id].op;
    bends += op < Op::constant && op > Op::mul ? 1 : 0;
  }
  const auto is_floor = [&](std::uint32_t id) { return amount.graph->nodes()[id].facts.variation == Variation::fixed; };
  const Node& top = (*amount.graph)[amount];
  // One is the exponential of the price.
  return bends == 2 && top.op == Op::max && std::ranges::any_of(top.sources(), is_floor);
}

bool may_jump(Value amount) {
  return std::ranges::any_of(ancestors_of(amount), [&](std::uint32_t id) {
    return amount.graph->nodes()[id].facts.variation == Variation::stepwise;
  });
}

void add_prices(Writer& w, Value amount, Features& features) {
  const Market& market = w.context().market;
  const auto assets = static_cast<std::uint32_t>(market.spots.size());
  const bool has_variances = dynamics_of(market) == Dynamics::heston;
  if (assets == 1) {
    // Cash dividends may take a price to 0, far from all other logarithms.
    const Value logarithm = w.observe(paths::kLogReturn, 0);
    features.main = {market.cash_dividends.empty() ? logarithm : log(exp(logarithm) + 0.25)};
    features.minor = {amount};
    if (may_jump(amount) || !is_call_or_put(amount)) {
      // Greeks smooth a jump, and a rule would mean nothing at the amounts in between. Today's price stands in for it.
      const Value bend = may_jump(amount) ? max(logarithm, 0) : amount;
      // These give each side of the bend its own polynomial.
      const Value x = features.main[0];
      features.minor = {bend, w.spot(0), bend * x, bend * x * x, bend * x * x * x};
    }
    if (has_variances) {
      features.main.push_back(sqrt(w.observe(paths::kVariance, 0)));
    }
    return;
  }
  const bool is_moving = w.graph()[amount].facts.variation == Variation::continuous;
  if (is_moving) {
    features.main = runners_up(amount);
    features.main.insert(features.main.begin(), amount);
  }
  const bool has_runners_up = features.main.size() > 1;
  for (const auto* const write : w.context().paying_events) {
    const Value paid = w.would_pay(*write);
    // A last payment that repeats the amount adds nothing.
    const bool is_repeat = is_moving && ancestors_of(paid).contains(amount.id);
    if (w.graph()[paid].facts.variation == Variation::continuous && !is_repeat) {
      features.main.push_back(paid);
    }
  }
  if (!has_runners_up) {
    Value worst = exp(w.observe(paths::kLogReturn, 0));
    Value best = worst;
    for (std::uint32_t asset = 1; asset < assets; ++asset) {
      worst = min(worst, exp(w.observe(paths::kLogReturn, asset)));
      best = max(best, exp(w.observe(paths::kLogReturn, asset)));
    }
    features.main.insert(features.main.end(), {worst, best});
  }
  if (has_variances) {
    features.main.push_back(volatility_of(w, amount, assets));
    features.minor.push_back(volatility_of(w, w.number(0), assets));
  }
}

}  // namespace

Features features_for(Writer& writer, Value amount) {
  Features features;
  add_prices(writer, amount, features);
  const std::vector<Variable>& variables = writer.context().variables;
  for (std::uint32_t number = paths::kFixedVariables; number < variables.size(); ++number) {
    if (const Variable& known = variables[number];
        known.is_carried && known.is_set_later && known.facts.variation != Variation::fixed) {
      (features.main.size() < regression::kMaxMainFeatures ? features.main : features.minor)
          .push_back(writer.get(number));
    }
  }
  const std::size_t assets = writer.context().market.spots.size();
  for (std::uint32_t asset = 0; assets > 1 && asset < std::min<std::size_t>(assets, regression::kMaxMinorFeatures);
       ++asset) {
    features.minor.push_back(writer.spot(asset));
  }
  features.minor.resize(std::min<std::size_t>(features.minor.size(), regression::kMaxMinorFeatures));
  return features;
}

}  // namespace warpdice::pricing::program
