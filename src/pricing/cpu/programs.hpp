// The CPU's Monte Carlo kernels for any process, in f64.
#pragma once

#include "pricing/cpu/tiles.hpp"
#include "pricing/program/kernel/adjoint.hpp"

namespace warpdice::pricing::cpu {

struct ProgramKernels {
  Kernels<double>::SumTile<paths::ProgramTables> of_program;
  Kernels<double>::SumTile<paths::UserPayoff<double>> of_user;
  /// The scratch has the sums of each warp of a GPU's block, and then the tape.
  Kernels<double>::SumTile<paths::AdjointTables> of_adjoint;
};

WARPDICE_IN_EACH_ISA(ProgramKernels program_kernels();)

inline ProgramKernels program_kernels_for(const Device& device) {
  return WARPDICE_FOR_ISA(device.isa(), program_kernels());
}

}  // namespace warpdice::pricing::cpu
