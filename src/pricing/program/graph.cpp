#include "pricing/program/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "pricing/program/kernel/machine.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing::program {
namespace {

double folded(Op op, double a, double b, double c) {
  switch (op) {
#define WARPDICE_CASE(name) \
  case Op::name:            \
    return paths::calculate<Op::name, detail::ScalarFormulas<double>>(a, b, c);
    WARPDICE_CALCULATIONS(WARPDICE_CASE)
#undef WARPDICE_CASE
    default:
      return a;
  }
}

Facts facts_of(Op op, Facts a, Facts b, Facts c) {
  Facts facts = a.joined(b).joined(c);
  if (op == Op::less || op == Op::at_most) {
    return {std::min(facts.variation, Variation::stepwise), false, false};
  }
  if (op == Op::sub || op == Op::log) {
    facts.may_be_negative = true;
  } else if (op == Op::max) {
    facts.may_be_negative = a.may_be_negative && b.may_be_negative;
  } else if (op == Op::exp || op == Op::sqrt) {
    facts.may_be_negative = false;
  } else if (op == Op::select || op == Op::blend) {
    facts.may_be_negative = b.may_be_negative || c.may_be_negative;
  }
  return facts;
}

/// Calls pass(operand, term) for each term that a node's adjoint adds to those of its operands. Where the adjoint is 0
/// the terms are too, even on a branch that was not taken and is not finite.
template <class Pass>
void pass_back(Op op, Value result, std::array<Value, 3> operands, Value adjoint, const Pass& pass) {
  const auto [a, b, c] = operands;
  const Value zero = result.graph->constant(0);
  const auto split = [&](Value condition, Value if_true, Value if_false) {
    pass(if_true, select(condition, adjoint, zero));
    pass(if_false, select(condition, zero, adjoint));
  };
  switch (op) {
    case Op::add:
    case Op::sub:
      pass(a, adjoint);
      return pass(b, op == Op::add ? adjoint : 0 - adjoint);
    case Op::mul:
    case Op::times:
      pass(a, times(adjoint, b));
      return pass(b, times(adjoint, a));
    case Op::div:
      pass(a, times(adjoint, 1 / b));
      return pass(b, 0 - times(times(adjoint, 1 / b), result));
    case Op::min:
      return split(is_below(b, a), b, a);
    case Op::max:
      return split(is_below(a, b), b, a);
    case Op::exp:
      return pass(a, times(adjoint, result));
    case Op::log:
      return pass(a, times(adjoint, 1 / a));
    case Op::sqrt:
      return pass(a, times(adjoint, 0.5 / result));
    case Op::select:
      return split(a, b, c);
    case Op::blend:
      pass(a, result.graph->apply(Op::between, a, times(adjoint, b - c)));
      pass(b, times(a, adjoint));
      return pass(c, times(1 - a, adjoint));
    default:
      return;
  }
}

}  // namespace

Facts Facts::joined(Facts other) const {
  return {std::max(variation, other.variation), may_be_negative || other.may_be_negative, is_active || other.is_active};
}

std::vector<std::uint32_t> Node::sources() const {
  if (op == Op::weigh) {
    return {operands[1], operands[2]};
  }
  if (op >= Op::constant) {
    return is_effect() ? std::vector{operands[1]} : std::vector<std::uint32_t>();
  }
  const bool is_unary = op == Op::exp || op == Op::log || op == Op::sqrt;
  return {operands.begin(), operands.begin() + (is_unary ? 1 : (op == Op::select || op == Op::blend ? 3 : 2))};
}

Value Graph::find_or_add(const Node& node) {
  const std::uint64_t last = node.op == Op::constant ? std::bit_cast<std::uint64_t>(node.number) : node.operands[2];
  const auto [found, is_new] =
      ids_.try_emplace({static_cast<std::uint64_t>(node.op), node.operands[0], node.operands[1], last},
                       static_cast<std::uint32_t>(nodes_.size()));
  if (is_new) {
    nodes_.push_back(node);
  }
  return {this, found->second};
}

Value Graph::constant(double number) {
  Node node{.op = Op::constant, .operands = {}, .facts = {.may_be_negative = number < 0}, .number = number};
  if (number > 0 && std::isnormal(number)) {
    node.as_exponential = {number, std::nullopt};
  }
  return find_or_add(node);
}

Value Graph::input(std::uint32_t place, double number) {
  return find_or_add({Op::constant, {place, 1, 0}, {.may_be_negative = true, .is_active = true}, number, place});
}

Value Graph::read(Op op, std::uint32_t number, Facts facts) { return find_or_add({op, {number, 0, 0}, facts}); }

Value Graph::weigh(std::uint32_t parameter, Value factor, Value addend) {
  return find_or_add(
      {Op::weigh,
       {parameter, factor.id, addend.id},
       {Variation::continuous, true, nodes_[factor.id].facts.is_active || nodes_[addend.id].facts.is_active}});
}

void Graph::add_effect(Op op, std::uint32_t number, Value value) { nodes_.push_back({op, {number, value.id, 0}, {}}); }

std::optional<double> Graph::known(Value value) const {
  const Node& node = nodes_[value.id];
  return node.op == Op::constant && !node.input ? std::optional(node.number) : std::nullopt;
}

std::optional<Value> Graph::free_logarithm(Value value) {
  const std::optional<Exponential> form = nodes_[value.id].as_exponential;
  if (!form) {
    return std::nullopt;
  }
  const double offset = kernel::log(form->factor);
  return form->exponent ? *form->exponent + offset : constant(offset);
}

std::optional<Value> Graph::simplified(Op op, Value a, Value b, Value c) {
  const std::optional<double> x = known(a);
  const std::optional<double> y = known(b);
  const std::optional<double> z = known(c);
  if (x && y && z) {
    return constant(folded(op, *x, *y, *z));
  }
  if (op == Op::select || op == Op::blend) {
    if (b == c || x == 0 || x == 1) {
      return x == 0 ? c : b;
    }
    return op == Op::blend && !nodes_[a.id].facts.is_active ? std::optional(select(a, b, c)) : std::nullopt;
  }
  const bool is_product = op == Op::mul || op == Op::times;
  if (((op == Op::add || op == Op::sub) && y == 0) || ((is_product || op == Op::div) && y == 1)) {
    return a;
  }
  if ((op == Op::add && x == 0) || (is_product && x == 1)) {
    return b;
  }
  if (op == Op::times && y && std::isfinite(*y)) {
    return a * b;
  }
  return op == Op::log ? free_logarithm(a) : std::nullopt;
}

std::optional<Exponential> Graph::exponential_of(Op op, Value a, Value b) {
  if (op == Op::exp) {
    return Exponential{1, a};
  }
  const std::optional<Exponential> x = nodes_[a.id].as_exponential;
  const std::optional<Exponential> y = nodes_[b.id].as_exponential;
  if (!x || !y) {
    return std::nullopt;
  }
  if (op == Op::min || op == Op::max) {
    const Value first = free_logarithm(a).value_or(a);
    return Exponential{1, apply(op, first, free_logarithm(b).value_or(b))};
  }
  const double factor = op == Op::mul ? x->factor * y->factor : x->factor / y->factor;
  if ((op != Op::mul && op != Op::div) || !std::isnormal(factor)) {
    return std::nullopt;
  }
  const Value zero = constant(0);
  return Exponential{factor,
                     apply(op == Op::mul ? Op::add : Op::sub, x->exponent.value_or(zero), y->exponent.value_or(zero))};
}

Value Graph::apply(Op op, Value a, Value b, Value c) {
  b = b.graph == nullptr ? a : b;
  c = c.graph == nullptr ? a : c;
  if (const std::optional<Value> simpler = simplified(op, a, b, c)) {
    return *simpler;
  }
  Node node{op, {a.id, b.id, c.id}, facts_of(op, nodes_[a.id].facts, nodes_[b.id].facts, nodes_[c.id].facts)};
  node.as_exponential = exponential_of(op, a, b);
  return find_or_add(node);
}

std::vector<std::optional<Value>> adjoints_of(Graph& graph, const std::vector<std::pair<Value, Value>>& seeds) {
  std::vector<std::optional<Value>> adjoints(graph.nodes().size());
  const auto pass = [&](Value node, Value term) {
    if (graph[node].facts.is_active) {
      std::optional<Value>& sum = adjoints[node.id];
      sum = sum ? *sum + term : term;
    }
  };
  for (const auto& [node, seed] : seeds) {
    pass(node, seed);
  }
  for (auto id = static_cast<std::uint32_t>(adjoints.size()); id-- > 0;) {
    const Node node = graph.nodes()[id];
    if (const std::optional<Value> adjoint = adjoints[id]; adjoint && node.op < Op::constant) {
      const auto [a, b, c] = node.operands;
      pass_back(node.op, {&graph, id}, {{{&graph, a}, {&graph, b}, {&graph, c}}}, *adjoint, pass);
    } else if (adjoint && node.op == Op::weigh) {
      pass({&graph, node.operands[1]},
           times(*adjoint, graph.read(Op::parameter, node.operands[0], {.may_be_negative = true})));
      pass({&graph, node.operands[2]}, *adjoint);
    }
  }
  return adjoints;
}

}  // namespace warpdice::pricing::program
