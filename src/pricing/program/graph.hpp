// One block of a program as a graph of operations. Equal operations are made once, and constants are folded.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "pricing/program/kernel/instructions.hpp"

namespace warpdice::pricing::program {

namespace paths = detail::paths;
using paths::Op;

class Graph;

/// A node of a graph. The operators add nodes to it.
struct Value {
  Graph* graph = nullptr;
  std::uint32_t id = 0;

  bool operator==(const Value&) const = default;
};

/// How a number changes as the paths do: not at all, only where a comparison turns, or all the time.
enum class Variation : std::uint8_t { fixed, stepwise, continuous };

struct Facts {
  Variation variation = Variation::fixed;
  bool may_be_negative = false;
  /// Whether it has a derivative by any input.
  bool is_active = false;

  /// Those of a number that is one or the other.
  [[nodiscard]] Facts joined(Facts other) const;
  bool operator==(const Facts&) const = default;
};

/// A number that is factor * exp(exponent). Prices are such, so they can be compared without any exponential.
struct Exponential {
  double factor;
  std::optional<Value> exponent;
};

struct Node {
  Op op;
  /// Nodes, but for the first operand of the operations from Op::constant on.
  std::array<std::uint32_t, 3> operands;
  Facts facts;
  /// Of a constant, and the input that it is, if any.
  double number = 0;
  std::optional<std::uint32_t> input = {};
  std::optional<Exponential> as_exponential = {};

  /// The operands that are nodes.
  [[nodiscard]] std::vector<std::uint32_t> sources() const;
  [[nodiscard]] bool is_effect() const { return op > Op::load; }
};

class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Value constant(double number);
  /// A constant that is one of the market's inputs, and so is never folded.
  Value input(std::uint32_t place, double number);
  /// A parameter, an observable or a variable.
  Value read(Op op, std::uint32_t number, Facts facts);
  Value apply(Op op, Value a, Value b = {}, Value c = {});
  void add_effect(Op op, std::uint32_t number, Value value);

  /// The number, if the value is a constant.
  [[nodiscard]] std::optional<double> known(Value value) const;
  /// The logarithm of a value, if it takes no work to have it.
  std::optional<Value> free_logarithm(Value value);

  Node& operator[](Value value) { return nodes_[value.id]; }
  /// Each comes after its sources.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

 private:
  Value find_or_add(const Node& node);
  std::optional<Value> simplified(Op op, Value a, Value b, Value c);
  std::optional<Exponential> exponential_of(Op op, Value a, Value b);

  std::vector<Node> nodes_;
  std::map<std::array<std::uint64_t, 4>, std::uint32_t> ids_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): a name cannot have them
#define WARPDICE_ON_VALUES(name, op)                                                           \
  inline Value name(Value a, Value b) { return a.graph->apply(op, a, b); }                     \
  inline Value name(Value a, double b) { return a.graph->apply(op, a, a.graph->constant(b)); } \
  inline Value name(double a, Value b) { return b.graph->apply(op, b.graph->constant(a), b); }
WARPDICE_ON_VALUES(operator+, Op::add)
WARPDICE_ON_VALUES(operator-, Op::sub)
WARPDICE_ON_VALUES(operator*, Op::mul)
WARPDICE_ON_VALUES(operator/, Op::div)
WARPDICE_ON_VALUES(min, Op::min)
WARPDICE_ON_VALUES(max, Op::max)
WARPDICE_ON_VALUES(times, Op::times)
/// Sharp in every program, unlike the comparisons of a Writer.
WARPDICE_ON_VALUES(is_below, Op::less)
#undef WARPDICE_ON_VALUES
// NOLINTEND(bugprone-macro-parentheses)

inline Value exp(Value a) { return a.graph->apply(Op::exp, a); }
inline Value log(Value a) { return a.graph->apply(Op::log, a); }
inline Value sqrt(Value a) { return a.graph->apply(Op::sqrt, a); }
inline Value select(Value condition, Value a, Value b) { return a.graph->apply(Op::select, condition, a, b); }

/// Reverse-mode differentiation. From the adjoints of some nodes, it adds the nodes that give those of all that they
/// depend on, and returns them by node.
std::vector<std::optional<Value>> adjoints_of(Graph& graph, const std::vector<std::pair<Value, Value>>& seeds);

}  // namespace warpdice::pricing::program
