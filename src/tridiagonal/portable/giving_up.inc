// What becomes of a job that no method has solved.

/// Fills its x with NaN. Returns kNotFinite if an input is the cause, and otherwise `status`.
WARPDICE_FORMULA uint32_t give_up(const struct Jobs* jobs, const struct Arrays* arrays, struct Place place,
                                  uint32_t status) {
  Real probe = 0;
  for (uint64_t row = 0; row < jobs->rows; ++row) {
    allow_interrupt_at(row);
    struct Entries given = read_row(jobs, arrays, place, jobs->periodic != 0, row);
    // This status comes only after x is written, and that may have replaced rhs.
    given.rhs = status == kIllConditioned ? of_real(0) : given.rhs;
    probe = probed_row(probe, given);
    write_unknown(arrays, place.side + row * jobs->side_row_stride, value_of(not_a_number(), not_a_number()));
  }
  return probe == 0 ? status : (uint32_t)kNotFinite;
}
