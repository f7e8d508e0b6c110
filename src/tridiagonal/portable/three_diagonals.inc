// What Thomas's algorithm and the tridiagonal scan share.

struct Row {
  Value lower, diag, upper;
  Side rhs;
};

WARPDICE_FORMULA struct Row row_of(const struct Part* part, uint32_t k) {
  const struct Row row = {part->diagonal[0][k], part->diagonal[1][k], part->diagonal[2][k], part->rhs[k]};
  return row;
}

/// A complex row is scaled by a power of two, since its entries will be squared.
WARPDICE_FORMULA Real row_scale(struct Row row) {
  Real scale = real(1);
  WARPDICE_IF(kIsComplex) {
    scale = scale_for(raised_to(raised_to(raised_to(real(0), row.lower), row.diag), row.upper));
  }
  return scale;
}

WARPDICE_FORMULA struct Row prepared(struct Row row) {
  const Real scale = row_scale(row);
  const struct Row result = {scaled_by(row.lower, scale), scaled_by(row.diag, scale), scaled_by(row.upper, scale),
                             side_scaled_by(row.rhs, scale)};
  return result;
}

/// Both carry a worst-case bound on the solution's error, in epsilons of its largest unknown. They accept a system up
/// to this bound, and decline it by making the bound NaN, which then propagates.
WARPDICE_FORMULA Real max_error(void) { return real((Scalar)0x1p-7F / kEpsilon); }
