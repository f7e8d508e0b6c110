// The CPU's Monte Carlo kernel, with a path in each SIMD lane.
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
  /// The thread's own memory, of room_for() numbers.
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

/// The numbers in a thread's room. A user's payoff needs whole paths after the states.
template <class Scalar>
std::uint64_t room_for(const paths::Launch<Scalar>& launch, bool stores_paths) {
  const std::uint64_t stored = stores_paths ? (std::uint64_t{launch.tables.dates} + 1) * launch.tables.assets : 0;
  return (launch.state_size + stored) * paths::kGroupSize;
}

}  // namespace warpdice::pricing::cpu
