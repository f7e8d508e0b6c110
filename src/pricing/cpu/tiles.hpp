// The CPU's Monte Carlo kernel, with a path in each SIMD lane.
#pragma once

#include "pricing/monte_carlo/payoffs.hpp"
#include "runtime/isa.hpp"

namespace warpdice::pricing::cpu {

namespace paths = detail::paths;

template <class Scalar>
struct Kernels {
  /// Returns the task's sum.
  template <class Function>
  using SumTile = double (*)(const paths::Launch<Scalar>&, const Function& payoff, std::uint64_t task, Scalar* room);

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
