#include "pricing/script/translation.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "io/input.hpp"
#include "pricing/program/writer.hpp"
#include "pricing/script/syntax.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing::script {
namespace {

using program::Op;
using program::Value;
using program::Writer;

// NOLINTBEGIN(misc-no-recursion): the parser bounds the depth of a tree

/// Finds the slips that would give a wrong price in silence, such as a misspelt name.
class Proofreader {
 public:
  explicit Proofreader(const Tree& tree) : tree_(tree), uses_(tree.names.size()) {}

  std::vector<std::string> warnings() {
    std::multimap<double, const Schedule*> in_order;
    for (const Schedule& event : tree_.events) {
      in_order.emplace(event.times.front(), &event);
    }
    for (const auto& [time, event] : in_order) {
      read(event->statements, false);
    }
    std::vector<std::string> found = tree_.warnings;
    for (std::size_t number = 0; number < uses_.size(); ++number) {
      const auto& [first_set, first_read, early_read] = uses_[number];
      const std::string name = io::excerpt(tree_.names[number]);
      if (!first_set) {
        refuse_at(first_read.value_or(Place()), fmt::format("'{}' is never set", name));
      }
      if (early_read) {
        refuse_at(*early_read,
                  fmt::format("'{0}' is read before it is set; start the script with 'at 0: {0} = 0'", name));
      }
      if (!first_read) {
        found.push_back(fmt::format("line {} of the script sets '{}', which is never read", first_set->line, name));
      }
    }
    if (!pays_) {
      fail("price: the script has no 'pay' and no 'exercise'");
    }
    return found;
  }

 private:
  struct Uses {
    std::optional<Place> first_set, first_read, early_read;
  };

  /// A read behind a condition may wait for a later time, as in `if index > 1`.
  void read(const Expression& expression, bool is_guarded) {
    if (expression.kind == Operator::variable) {
      Uses& uses = uses_[static_cast<std::size_t>(expression.number)];
      uses.first_read = uses.first_read.value_or(expression.place);
      if (!uses.first_set && !is_guarded) {
        uses.early_read = uses.early_read.value_or(expression.place);
      }
    }
    for (const Expression& operand : expression.operands) {
      read(operand, is_guarded);
      is_guarded = is_guarded || expression.kind == Operator::all || expression.kind == Operator::any;
    }
  }

  void read(const std::vector<Statement>& statements, bool is_guarded) {
    for (const Statement& statement : statements) {
      read(statement.value, is_guarded);
      read(statement.if_true, true);
      read(statement.if_false, true);
      if (statement.action == Action::assign) {
        uses_[statement.variable].first_set = uses_[statement.variable].first_set.value_or(statement.place);
      }
      pays_ = pays_ || statement.action == Action::pay || statement.action == Action::exercise;
    }
  }

  const Tree& tree_;
  std::vector<Uses> uses_;
  bool pays_ = false;
};

Value value_of(const Expression& expression, Writer& w);

/// Any number but 0 is true.
Value truth_of(const Expression& expression, Writer& w) {
  const Value value = value_of(expression, w);
  return expression.is_condition() ? value : 1 - w.equal(value, w.number(0));
}

/// Each operand counts only if those before it leave the result open, so that it may rely on them.
Value logic_of(const Expression& expression, Writer& w) {
  const bool is_all = expression.kind == Operator::all;
  Value result = w.number(is_all ? 1 : 0);
  for (const Expression& operand : expression.operands) {
    Value own;
    w.branch(is_all ? result : 1 - result, [&] { own = truth_of(operand, w); }, [] {});
    result = is_all ? w.choose(result, own, w.number(0)) : w.choose(result, w.number(1), own);
  }
  return result;
}

Value joined(Operator kind, Value a, Value b, Writer& w) {
  switch (kind) {
    case Operator::plus:
      return a + b;
    case Operator::minus:
      return a - b;
    case Operator::times:
      return a * b;
    case Operator::over:
      return a / b;
    case Operator::min:
      return min(a, b);
    case Operator::max:
      return max(a, b);
    case Operator::less:
      return w.less(a, b);
    case Operator::at_most:
      return w.at_most(a, b);
    case Operator::greater:
      return w.less(b, a);
    case Operator::at_least:
      return w.at_most(b, a);
    case Operator::equal:
      return w.equal(a, b);
    default:
      return 1 - w.equal(a, b);
  }
}

Value value_of(const Expression& expression, Writer& w) {
  switch (expression.kind) {
    case Operator::number:
      return w.number(expression.number);
    case Operator::variable:
      return w.get(detail::paths::kFixedVariables + static_cast<std::uint32_t>(expression.number));
    case Operator::spot:
      return w.spot(static_cast<std::uint32_t>(expression.number));
    case Operator::time:
      return w.time();
    case Operator::index:
      return w.index();
    case Operator::negation:
      return 1 - truth_of(expression.operands.front(), w);
    case Operator::all:
    case Operator::any:
      return logic_of(expression, w);
    default:
      break;
  }
  Value value = value_of(expression.operands.front(), w);
  switch (expression.kind) {
    case Operator::negate:
      return 0 - value;
    case Operator::abs:
      return max(max(value, 0 - value), 0);
    case Operator::exp:
      return exp(value);
    case Operator::log:
      return w.checked(Op::log, value);
    case Operator::sqrt:
      return w.checked(Op::sqrt, value);
    default:
      break;
  }
  for (const Expression& operand : std::span(expression.operands).subspan(1)) {
    value =
        joined(expression.kind == Operator::chain ? operand.joint : expression.kind, value, value_of(operand, w), w);
  }
  return value;
}

void write(const std::vector<Statement>& statements, Writer& w) {
  for (const Statement& statement : statements) {
    if (statement.action == Action::assign) {
      w.set(detail::paths::kFixedVariables + statement.variable, value_of(statement.value, w));
    } else if (statement.action == Action::branch) {
      w.branch(
          truth_of(statement.value, w), [&] { write(statement.if_true, w); }, [&] { write(statement.if_false, w); });
    } else if (statement.action == Action::pay) {
      w.pay(value_of(statement.value, w));
    } else if (statement.action == Action::exercise) {
      w.exercise(value_of(statement.value, w));
    } else {
      w.stop();
    }
  }
}

// NOLINTEND(misc-no-recursion)

}  // namespace

program::Product product_of(const Script& script, std::size_t assets) {
  const auto tree = std::make_shared<const Tree>(parse(script, assets));
  program::Product product{.warnings = Proofreader(*tree).warnings()};
  product.variables += static_cast<std::uint32_t>(tree->names.size());
  for (const Schedule& event : tree->events) {
    product.events.push_back({event.times, [tree, &event](Writer& w) { write(event.statements, w); }});
  }
  return product;
}

}  // namespace warpdice::pricing::script
