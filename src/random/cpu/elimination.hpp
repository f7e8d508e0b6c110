// The inner loop of Cholesky's method, for each instruction set.
#pragma once

#include <cstddef>

#include "runtime/cpu/isa.hpp"

namespace warpdice::random::cpu {

/// The stride is a multiple of this.
inline constexpr std::size_t kEliminationPadding = 8;

/// For each pivot row p in turn, subtracts matrix[p][i] * matrix[p][j] from matrix[i][j], with two roundings. It does
/// so for the given rows i and the columns j from i on. Elements below the diagonal may change too.
struct Elimination {
  double* matrix;
  std::size_t dims, stride;
  std::size_t first_pivot, end_pivot;
  std::size_t first_row, end_row;
};

WARPDICE_IN_EACH_ISA(void eliminate(const Elimination& job);)

}  // namespace warpdice::random::cpu
