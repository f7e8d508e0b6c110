// Dirichlet rows with their parts side by side in SIMD registers, for rows that are long or few.
#pragma once

#include "random/cpu/kernels.hpp"

namespace warpdice::random::cpu {

// Each returns whether every row of alpha was valid.
WARPDICE_IN_EACH_ISA(bool fill_along_rows(const DirichletRequest<float>& request, Chunk chunk);
                     bool fill_along_rows(const DirichletRequest<double>& request, Chunk chunk);)

}  // namespace warpdice::random::cpu
