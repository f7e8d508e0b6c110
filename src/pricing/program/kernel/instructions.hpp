// A payoff as the kernels run it: blocks of instructions without branches, and a timetable of the blocks.
#pragma once

#include "warpdice/pricing/detail/path.hpp"

namespace warpdice::detail::paths {

// The operands of those before `constant` are registers. The first operand of the others is a number.
//
//   less, at_most   1 if that holds, and otherwise 0
//   select          b if a is positive, and otherwise c
//   blend           a b + (1 - a) c, where a is from 0 to 1; at its ends, the other operand may be NaN
//   times           a b, but 0 where a is 0, even if b is not finite
//   between         b if a is strictly between 0 and 1, and otherwise 0
//   constant        one of the program's constants
//   parameter       one of the numbers of this occurrence of the block
//   weigh           that parameter times b, plus c
//   observe         one of the path's observables, counted as kind * assets + asset
//   load, assign    read a variable, and set it to b
//   push, pop       put a variable on the tape, and take it back
//   store           write b to a column of this occurrence in the output
//   feed            add b to the adjoint of an observable
//   accumulate      add b to the derivative by an input
//   discounted      add b to the value of what is paid after the current step
// clang-format off
#define WARPDICE_CALCULATIONS(X)                                                                \
  X(add) X(sub) X(mul) X(div) X(min) X(max) X(exp) X(log) X(sqrt) X(less) X(at_most) X(select)  \
  X(blend) X(times) X(between)
#define WARPDICE_OPERATIONS(X)                                                                  \
  WARPDICE_CALCULATIONS(X) X(constant) X(parameter) X(weigh) X(observe) X(load) X(assign) \
  X(push) X(pop) X(store) X(feed) X(accumulate) X(discounted)
// clang-format on

#define WARPDICE_ENUMERATOR(name) name,
enum class Op : uint32_t { WARPDICE_OPERATIONS(WARPDICE_ENUMERATOR) };
#undef WARPDICE_ENUMERATOR

struct Instruction {
  Op op;
  uint32_t result, a, b, c;
};

/// The variables are the first registers, and these are the first variables: the discounted sum of the payments so far,
/// and 1 until the contract stops.
enum FixedVariable : uint32_t { kTotal, kAlive, kFixedVariables };

/// The parameters of an occurrence start with these.
enum FixedParameter : uint32_t { kIndex, kTime, kDiscount, kFixedParameters };

struct Occurrence {
  uint32_t date, block, first_parameter, first_column;
  /// If true, the path may end once the contract has stopped.
  bool may_stop;
};

/// A GPU kernel's argument.
struct ProgramTables {
  const Instruction* code;
  /// Where each block starts, and then where the last ends. The adjoint of block b is block `blocks + b`.
  const uint32_t* block_starts;
  const Occurrence* occurrences;
  const double *constants, *parameters;
  uint32_t blocks, occurrence_count, variables;
  /// Where a path's state has the registers, unless the program is compiled.
  uint32_t first_register;
  /// It multiplies the total.
  double quantity;
  /// Column c of path p goes to output[c * column_stride + p * path_stride], for the paths below `stored_paths`.
  double* output;
  uint64_t column_stride, path_stride, stored_paths;
};

}  // namespace warpdice::detail::paths
