// The CPU's Monte Carlo kernels for plain paths, with a path in each SIMD lane.
#pragma once

#include "pricing/monte_carlo/payoffs.hpp"
#include "runtime/cpu/isa.hpp"

namespace warpdice::pricing::cpu {

namespace paths = detail::paths;

/// A tile of long paths takes seconds, so it calls this now and then, which may throw.
struct Poll {
  void (*call)(void* context);
  void* context;
};

template <class Scalar>
struct Task {
  std::uint64_t number;
  /// The thread's own memory, with the states of a group and then their scratch.
  Scalar* room;
  double* values;
  Poll poll;
};

template <class Scalar>
struct Kernels {
  /// Writes the task's values.
  template <class Function>
  using SumTile = void (*)(const paths::Launch<Scalar>&, const Function& payoff, const Task<Scalar>& task);

  SumTile<paths::OptionPayoff<Scalar>> of_option;
  SumTile<paths::NotePayoff<Scalar>> of_note;
  SumTile<paths::UserPayoff<Scalar>> of_user;

  auto for_payoff(const paths::OptionPayoff<Scalar>& /*payoff*/) const { return of_option; }
  auto for_payoff(const paths::NotePayoff<Scalar>& /*payoff*/) const { return of_note; }
  auto for_payoff(const paths::UserPayoff<Scalar>& /*payoff*/) const { return of_user; }
};

WARPDICE_IN_EACH_ISA(template <class Scalar> Kernels<Scalar> kernels();)

template <class Scalar>
Kernels<Scalar> kernels_for(const Device& device) {
  return WARPDICE_FOR_ISA(device.isa(), kernels<Scalar>());
}

}  // namespace warpdice::pricing::cpu
