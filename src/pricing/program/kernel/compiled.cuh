// The kernel of one program, which NVRTC compiles. Its macros hold only the names of operations and integers:
//
// - WARPDICE_CODE has B(block) before each block, and I(operation, result, a, b, c) for each instruction.
// - WARPDICE_ADJOINT says whether it sums derivatives, and WARPDICE_ADJOINT_CODE then has the blocks' adjoints.
// - WARPDICE_REGISTERS and WARPDICE_VARIABLES count those.
// - WARPDICE_PROCESS and WARPDICE_ASSETS are the path's, with 0 for any number of assets.
// - WARPDICE_SHARED says whether the state is in shared memory, and WARPDICE_WEIGHTED whether paths have weights.
// - WARPDICE_BLOCKS must fit on a multiprocessor.
#pragma once

#if WARPDICE_ASSETS > 0
#define WARPDICE_ASSET_LOOP _Pragma("unroll")
#endif

#include "pricing/program/kernel/adjoint.cuh"

namespace warpdice::detail::paths {

template <class Walker>
class CompiledCode {
 public:
  WARPDICE_FUNCTION CompiledCode(const ProgramTables& /*program*/, const Walker& /*path*/) {}

  WARPDICE_FUNCTION double& operator[](uint32_t number) { return registers_[number]; }

  /// They start at 0.
  WARPDICE_FUNCTION void clear_variables() {}
  WARPDICE_FUNCTION void seed(double adjoint) { registers_[WARPDICE_VARIABLES / 2 + kTotal] = adjoint; }

  template <bool IsAdjoint, class Runner>
  WARPDICE_FUNCTION void run(Runner& machine, uint32_t block) {
#define B(number) \
  break;          \
  case number:
#define I(operation, result, a, b, c) machine.template execute<Op::operation>(result, a, b, c);
    if constexpr (IsAdjoint) {
      switch (block) {
        default:
          WARPDICE_ADJOINT_CODE
      }
    } else {
      switch (block) {
        default:
          WARPDICE_CODE
      }
    }
#undef B
#undef I
  }

 private:
  double registers_[WARPDICE_REGISTERS] = {};
};

using CompiledShape = KnownProcess<Process::WARPDICE_PROCESS, WARPDICE_ASSETS>;

#if WARPDICE_ADJOINT
extern "C" __global__ void __launch_bounds__(kBlockThreads, WARPDICE_BLOCKS)
    run_program(const __grid_constant__ Launch<double> launch, const __grid_constant__ AdjointTables tables) {
  sum_derivatives_of_tile<CompiledCode, CompiledShape, WARPDICE_SHARED, WARPDICE_WEIGHTED>(launch, tables);
}
#else
extern "C" __global__ void __launch_bounds__(kBlockThreads, WARPDICE_BLOCKS)
    run_program(const __grid_constant__ Launch<double> launch,
                const __grid_constant__ ProgramPayoff<CompiledCode> payoff) {
  sum_tile<CompiledShape, WARPDICE_SHARED, WARPDICE_WEIGHTED>(launch, payoff);
}
#endif

}  // namespace warpdice::detail::paths
