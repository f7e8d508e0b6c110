// What all methods share. A matrix has kReach diagonals on each side of the main one. The arrays hold numbers of the
// type Component, or pairs of them. A method computes in Real, which is a Scalar or, on the CPU, a SIMD register of
// them. Scalar is Component or f64. A Mask and a Code are a truth value and a status for each lane of a Real.
//
// A method has one of two forms:
//   a sweep (thomas.inc, pivoting.inc) goes down the rows and back up in one thread;
//   a tree (schur.inc, band_scan.inc, pivoting_tree.inc) joins runs of adjacent rows in parallel, and tree.inc drives
//   it on a GPU.
//
// Thomas and the trees are fast, and accept a system only if they can show that its solution is accurate. In a solve in
// place they decide before they write, so that the next method can take over. The compensated sweep of pivoting.inc
// comes last: it measures its own error, and gives the final status.

// clang-format off
#include "values.inc"
#include "sides.inc"
// clang-format on

enum { kDiagonals = 2 * kReach + 1 };

struct Entries {
  /// The main diagonal's is at[kReach].
  Value at[kDiagonals], rhs;
};

struct Part {
  Value diagonal[kDiagonals][kPartRows];
  Side rhs[kPartRows];
  /// The low bits of its first row's number in the job.
  uint32_t first;
};

WARPDICE_FORMULA struct Entries entries_of(const struct Part* part, uint32_t k) {
  struct Entries row;
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    row.at[d] = part->diagonal[d][k];
  }
  Side rhs = part->rhs[k];
  row.rhs = *values_in(&rhs);
  return row;
}

/// The row that says x = 0, which stands for those past the last.
WARPDICE_FORMULA struct Entries blank_row(void) {
  struct Entries row;
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    row.at[d] = of_real(real(d == kReach ? 1 : 0));
  }
  row.rhs = of_real(real(0));
  return row;
}

WARPDICE_FORMULA Real probed_row(Real probe, struct Entries row) {
  WARPDICE_UNROLL
  for (uint32_t d = 0; d < kDiagonals; ++d) {
    probe = probed_value(probe, row.at[d]);
  }
  return probed_value(probe, row.rhs);
}

/// Mixes the bits of a row's number.
WARPDICE_FORMULA uint32_t hashed(uint32_t number) {
  number = (number + 1) * 0x9e3779b9U;
  number = (number ^ number >> 16) * 0x85ebca6bU;
  number = (number ^ number >> 13) * 0xc2b2ae35U;
  return number ^ number >> 16;
}
