// The kernel of one program, which NVRTC compiles. Its macros hold only the names of operations and integers:
//
//   WARPDICE_CODE                     B(block) before each block, and I(operation, result, a, b, c) for each
//   instruction WARPDICE_ADJOINT_CODE             the same for the blocks' adjoints WARPDICE_REGISTERS, _VARIABLES
//   their counts WARPDICE_PROCESS, _ASSETS         the path's WARPDICE_SHARED, _WEIGHTED        whether the state is in
//   shared memory, and whether there is importance sampling WARPDICE_ADJOINT                  whether it sums
//   derivatives
#pragma once

#if WARPDICE_ASSETS <= WARPDICE_UNROLLED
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
