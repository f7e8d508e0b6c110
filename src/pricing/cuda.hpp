// The CUDA back end. Only wait_or_cancel waits for the GPU.
#pragma once

#include <cstdint>

#include "pricing/monte_carlo/payoffs.hpp"
#include "pricing/pde/adi.hpp"
#include "warpdice/device.hpp"

namespace warpdice::pricing::cuda {

/// What a block needs to keep its states in shared memory, or 0 if they do not fit.
template <class Scalar>
std::size_t shared_bytes_for(const detail::paths::Launch<Scalar>& launch) {
  // What every GPU gives a block, less the kernel's own.
  constexpr std::size_t kSharedBytes = 47 << 10;
  const std::size_t bytes = std::size_t{launch.state_size} * detail::paths::kBlockThreads * sizeof(Scalar);
  return bytes <= kSharedBytes ? bytes : 0;
}

/// Of a built-in payoff.
template <class Function>
detail::paths::Kernels kernels_for();

/// The kernel that interprets programs, with its states in the arena. It takes ProgramTables or AdjointTables.
const void* interpreter_for(bool is_adjoint);

void launch_tasks(const Device& device, const void* kernel, const void* launch, const void* payoff, std::uint64_t tasks,
                  std::size_t shared_bytes);

template <class Scalar, class Function>
void sum_payoffs(const Device& device, const detail::paths::Launch<Scalar>& launch, const Function& payoff,
                 std::uint64_t tasks, std::size_t shared_bytes) {
  detail::paths::Kernels kernels;
  const void* argument = &payoff;
  if constexpr (std::is_same_v<Function, detail::paths::UserPayoff<Scalar>>) {
    kernels = payoff.kernels;
    argument = payoff.function;
  } else {
    kernels = kernels_for<Function>();
  }
  const void* const with_shared_state =
      launch.tables.mixture.tilts > 1 ? kernels.weighted_with_shared_state : kernels.with_shared_state;
  const bool is_plain = launch.tables.process.kind == detail::paths::Process::plain;
  const void* const in_arena = is_plain ? kernels.with_state_in_arena : kernels.with_any_process;
  launch_tasks(device, shared_bytes > 0 ? with_shared_state : in_arena, &launch, argument, tasks, shared_bytes);
}

/// Waits for the device's work, and allows interrupts meanwhile. One that throws sets the kernel's word first.
void wait_or_cancel(const Device& device, const std::uint32_t* cancellation);

/// Calls stage(row, column, column + 1) for each cell.
template <class Stage>
void for_each_cell(const Device& device, const Stage& stage);

/// Whether one kernel can take all steps on a mesh of this size.
template <class T>
bool can_fuse(const Device& device, std::uint32_t columns, std::uint32_t rows);

/// The tables and the values have fused_extent() columns and rows. After step 0, it goes on from the values.
template <class T>
void take_steps(const Device& device, const adi::Scheme<T>& scheme, adi::StepRange steps, T* values);

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them
#define WARPDICE_PATH_INSTANCES(T)                                               \
  template detail::paths::Kernels kernels_for<detail::paths::OptionPayoff<T>>(); \
  template detail::paths::Kernels kernels_for<detail::paths::NotePayoff<T>>();

#define WARPDICE_ADI_INSTANCES(T)                                           \
  template void for_each_cell(const Device&, const adi::Start<T>&);         \
  template void for_each_cell(const Device&, const adi::SystemsAlongX<T>&); \
  template void for_each_cell(const Device&, const adi::Advance<T>&);       \
  template bool can_fuse<T>(const Device&, std::uint32_t, std::uint32_t);   \
  template void take_steps(const Device&, const adi::Scheme<T>&, adi::StepRange, T*);
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace warpdice::pricing::cuda
