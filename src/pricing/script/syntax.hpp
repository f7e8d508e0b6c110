// A script as a tree. docs/reference/pricing-scripts.md defines the language.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "warpdice/pricing/contracts.hpp"

namespace warpdice::pricing::script {

inline constexpr std::size_t kMaxBytes = std::size_t{1} << 16;
/// Of brackets, signs and `if`s, all counted together.
inline constexpr std::size_t kMaxDepth = 64;
inline constexpr std::size_t kMaxVariables = 256;
/// In one event.
inline constexpr std::size_t kMaxExercises = 64;
/// The times of all events together.
inline constexpr std::size_t kMaxTimes = std::size_t{1} << 18;

/// Both count from 1.
struct Place {
  std::uint32_t line = 1, column = 1;
};

[[noreturn]] void refuse_at(Place place, std::string_view complaint);

enum class Operator : std::uint8_t {
  // clang-format off
  number, variable, spot, time, index, negate, abs, exp, log, sqrt, min, max,
  chain, plus, minus, times, over,
  less, at_most, greater, at_least, equal, unequal, negation, all, any
  // clang-format on
};

struct Expression {
  Operator kind;
  Place place;
  /// That of a number, or which variable or asset.
  double number = 0;
  std::vector<Expression> operands = {};
  /// In a chain such as a - b + c, what joins this to the operands before it. So a long sum is not a deep tree.
  Operator joint = Operator::plus;

  [[nodiscard]] bool is_condition() const { return kind >= Operator::less; }
};

enum class Action : std::uint8_t { assign, branch, pay, stop, exercise };

struct Statement {
  Action action;
  Place place;
  Expression value = {};
  std::uint32_t variable = 0;
  std::vector<Statement> if_true = {}, if_false = {};
};

struct Schedule {
  std::vector<double> times;
  std::vector<Statement> statements;
};

struct Tree {
  std::vector<Schedule> events;
  /// Of the variables, by their numbers.
  std::vector<std::string> names;
  std::vector<std::string> warnings;
};

/// Throws InvalidArgument, with the line and the column.
Tree parse(const Script& script, std::size_t assets);

}  // namespace warpdice::pricing::script
