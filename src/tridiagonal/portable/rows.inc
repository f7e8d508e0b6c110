// What all methods share. Real is a number, or on the CPU a SIMD register of them, and Scalar is a number.
//
// A method's arithmetic comes in one of two forms:
//   a sweep (thomas.inc, pivoting.inc) goes down the rows and back, and sweep.inc drives it;
//   a tree (schur.inc, pivoting_tree.inc) joins runs of rows, and tree.inc drives it on a GPU.

struct Row {
  Real lower, diag, upper, rhs;
};

struct Part {
  Real lower[kPartRows], diag[kPartRows], upper[kPartRows], rhs[kPartRows];
};

WARPDICE_FORMULA struct Row row_of(const struct Part* part, uint32_t k) {
  const struct Row row = {part->lower[k], part->diag[k], part->upper[k], part->rhs[k]};
  return row;
}

/// From 0, the probe stays 0 for as long as the values are finite.
WARPDICE_FORMULA Real probed(Real probe, Real value) { return fused(real(0), value, probe); }

WARPDICE_FORMULA Real probed_row(Real probe, struct Row row) {
  return probed(probed(probed(probed(probe, row.lower), row.diag), row.upper), row.rhs);
}

/// The methods without pivoting carry a bound on each pivot's relative rounding error, in epsilons. They make it NaN
/// once they cannot be trusted, and NaN it stays. At this bound, the pivot might really be zero.
WARPDICE_FORMULA Real most_doubt(void) { return real((Scalar)0.5F / kEpsilon); }
WARPDICE_FORMULA Real unless_lost(Real doubt) { return unless_over(doubt, doubt, most_doubt()); }

/// From row `first` on. Rows past the last read x = 0.
WARPDICE_FORMULA void read_part(const struct Jobs* jobs, const Arrays* arrays, struct Place place, uint64_t first,
                                struct Part* part) {
  const uint64_t left = jobs->rows - first;
  const uint32_t count = left < kPartRows ? (uint32_t)left : (uint32_t)kPartRows;
  const bool opens = first == 0 && jobs->periodic == 0;
  const bool closes = left <= kPartRows && jobs->periodic == 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    const uint64_t at = place.matrix + (first + k) * jobs->matrix_row_stride;
    part->lower[k] = k < count && (k > 0 || !opens) ? arrays->lower[at] : 0;
    part->diag[k] = k < count ? arrays->diag[at] : 1;
    part->upper[k] = k + (closes ? 1 : 0) < count ? arrays->upper[at] : 0;
    part->rhs[k] = k < count ? arrays->rhs[place.side + (first + k) * jobs->side_row_stride] : 0;
  }
}

/// Returns whether the unknowns are finite.
WARPDICE_FORMULA bool write_part(const struct Jobs* jobs, const Arrays* arrays, struct Place place, uint64_t first,
                                 const Real* x) {
  Real probe = 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    if (first + k < jobs->rows) {
      arrays->x[place.side + (first + k) * jobs->side_row_stride] = x[k];
      probe = probed(probe, x[k]);
    }
  }
  return probe == 0;
}
