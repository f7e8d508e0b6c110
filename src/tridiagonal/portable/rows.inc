// What all methods share. The arrays hold numbers of the type Element. A method computes in Real, which is a Scalar or,
// on the CPU, a SIMD register of them. Scalar is Element, except that the methods with pivoting always compute in f64.
//
// A method has one of two forms:
//   a sweep (thomas.inc, pivoting.inc) goes down the rows and back up in one thread;
//   a tree (schur.inc, pivoting_tree.inc) joins runs of adjacent rows in parallel, and tree.inc drives it on a GPU.
//
// Thomas and the trees are fast, and accept a system only if they can show that it is well conditioned. They decide
// before they write, so a solve in place can go on to the next method. The compensated sweep of pivoting.inc comes
// last: it measures its own error, and gives the final status.

struct Row {
  Real lower, diag, upper, rhs;
};

struct Part {
  Real lower[kPartRows], diag[kPartRows], upper[kPartRows], rhs[kPartRows];
  /// The low bits of its first row's number in the job.
  uint32_t first;
};

WARPDICE_FORMULA struct Row row_of(const struct Part* part, uint32_t k) {
  const struct Row row = {part->lower[k], part->diag[k], part->upper[k], part->rhs[k]};
  return row;
}

/// A probe detects NaN and infinities without a branch: it starts at 0, and stays 0 as long as the values are finite.
WARPDICE_FORMULA Real probed(Real probe, Real value) { return fused(real(0), value, probe); }

WARPDICE_FORMULA Real probed_row(Real probe, struct Row row) {
  return probed(probed(probed(probed(probe, row.lower), row.diag), row.upper), row.rhs);
}

/// Thomas and the scan carry a worst-case bound on the solution's error, in epsilons of its largest unknown. They
/// accept a system up to this bound, and decline it by making the bound NaN, which then propagates.
WARPDICE_FORMULA Real max_error(void) { return real((Scalar)0x1p-7F / kEpsilon); }

/// Reads one row. The unused entries of an open system read as 0, and a row past the last reads x = 0.
WARPDICE_FORMULA struct Row read_row(const struct Jobs* jobs, const Arrays* arrays, struct Place place, bool periodic,
                                     uint64_t number) {
  const uint64_t at = place.matrix + number * jobs->matrix_row_stride;
  const bool exists = number < jobs->rows;
  const struct Row row = {real(exists && (periodic || number > 0) ? arrays->lower[at] : 0),
                          real(exists ? arrays->diag[at] : 1),
                          real(exists && (periodic || number + 1 < jobs->rows) ? arrays->upper[at] : 0),
                          real(exists ? arrays->rhs[place.side + number * jobs->side_row_stride] : 0)};
  return row;
}

/// Reads a part of an open system as read_row would, with cheaper addressing. `first` may be just past the last row.
WARPDICE_FORMULA void read_open_rows(const struct Jobs* jobs, const Arrays* arrays, struct Place place, uint64_t first,
                                     struct Row* rows) {
  const uint32_t left = jobs->rows - first > kPartRows ? (uint32_t)kPartRows + 1 : (uint32_t)(jobs->rows - first);
  uint64_t in_matrix = place.matrix + first * jobs->matrix_row_stride;
  uint64_t in_side = place.side + first * jobs->side_row_stride;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k, in_matrix += jobs->matrix_row_stride, in_side += jobs->side_row_stride) {
    const struct Row row = {real(k < left && (k > 0 || first > 0) ? arrays->lower[in_matrix] : 0),
                            real(k < left ? arrays->diag[in_matrix] : 1),
                            real(k + 1 < left ? arrays->upper[in_matrix] : 0),
                            real(k < left ? arrays->rhs[in_side] : 0)};
    rows[k] = row;
  }
}
