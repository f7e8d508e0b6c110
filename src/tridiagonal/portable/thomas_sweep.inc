// One thread runs Thomas's algorithm on one open system.
//
// Keeping every pivot would take half as much memory as the input. This keeps a checkpoint before each part, and
// computes the part's pivots again on the way back.

// clang-format off
#include "rows.inc"
#include "reading.inc"
#include "three_diagonals.inc"
#include "thomas.inc"
// clang-format on

/// Eliminates the rows of the part that begins at row `first`, and gives their pivots.
WARPDICE_FORMULA void eliminate_part(const struct Jobs* jobs, const struct Arrays* arrays, struct Place place,
                                     uint64_t first, struct Carried* carried, struct Pivot* pivots) {
  struct Entries rows[kPartRows];
  // With read_open_rows, nvcc's code for this loop is a quarter slower.
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    rows[k] = read_row(jobs, arrays, place, false, first + k);
  }
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    const struct Row row = {rows[k].at[0], rows[k].at[1], rows[k].at[2], rows[k].rhs};
    advance(carried, row);
    pivots[k] = carried->row;
  }
}

/// Returns the status. It needs a checkpoint for each part, `stride` apart.
WARPDICE_FORMULA uint32_t thomas_sweep(const struct Jobs* jobs, const struct Arrays* arrays, struct Place place,
                                       WARPDICE_GLOBAL struct Pivot* checkpoints, uint64_t stride) {
  const uint64_t parts = (jobs->rows + kPartRows - 1) / kPartRows;
  struct Pivot pivots[kPartRows];
  struct Carried carried = before_first_row();
  for (uint64_t part = 0; part < parts; ++part) {
    allow_interrupt_at(part);
    checkpoints[part * stride] = carried.row;
    eliminate_part(jobs, arrays, place, part * kPartRows, &carried, pivots);
  }
  if (carried_probe(carried) != 0) {
    return kUntrusted;
  }

  Value x = of_real(0);
  for (uint64_t part = parts; part-- > 0;) {
    allow_interrupt_at(part);
    carried.row = checkpoints[part * stride];
    eliminate_part(jobs, arrays, place, part * kPartRows, &carried, pivots);
    WARPDICE_UNROLL
    for (int k = kPartRows - 1; k >= 0; --k) {
      const uint64_t row = part * kPartRows + (uint32_t)k;
      x = substituted(pivots[k], x);
      if (row < jobs->rows) {
        write_unknown(arrays, place.side + row * jobs->side_row_stride, x);
      }
    }
  }
  // An overflow anywhere reaches the first unknown.
  return probed_value(0, x) == 0 ? kSolved : kNotFinite;
}
