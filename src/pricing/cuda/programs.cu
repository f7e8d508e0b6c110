// The interpreter's kernels, for small jobs and for machines without NVRTC.
#include "pricing/cuda.hpp"
#include "pricing/program/kernel/adjoint.cuh"
#include "pricing/program/kernel/interpreter.hpp"

namespace warpdice::pricing::cuda {
namespace {

namespace paths = detail::paths;

__global__ void __launch_bounds__(paths::kBlockThreads)
    sum_derivatives(const __grid_constant__ paths::Launch<double> launch,
                    const __grid_constant__ paths::AdjointTables tables) {
  paths::sum_derivatives_of_tile<paths::Interpreter, paths::AnyProcess, false, true>(launch, tables);
}

}  // namespace

const void* interpreter_for(bool is_adjoint) {
  return is_adjoint ? reinterpret_cast<const void*>(sum_derivatives)
                    : paths::kernel_for_any_process<paths::ProgramPayoff<paths::Interpreter>>();
}

}  // namespace warpdice::pricing::cuda
