// One thread's sweep down a system and back.
//
// Keeping every pivot would take as much memory as the input. This keeps what is carried into each part, and works a
// part's pivots out again on the way back. Nothing is written until all pivots have passed.

WARPDICE_FORMULA struct Pivot last_pivot(struct Carried carried) {
  const struct Row past_the_end = {0, 1, 0, 0};
  return advance(&carried, past_the_end);
}

/// Returns the status. It needs room in `kept` for each part but the first, `kept_stride` apart.
WARPDICE_FORMULA uint32_t sweep(const struct Jobs* jobs, const Arrays* arrays, struct Place place,
                                WARPDICE_GLOBAL struct Carried* kept, uint64_t kept_stride) {
  const uint64_t parts = (jobs->rows + kPartRows - 1) / kPartRows;
  struct Part part;
  struct Carried carried = before_first_row();
  uint32_t status = kSolved;
  for (uint64_t number = 0; number < parts && status <= kPivoted; ++number) {
    read_part(jobs, arrays, place, number * kPartRows, &part);
    if (number > 0) {
      kept[(number - 1) * kept_stride] = carried;
    }
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      status = worse(status, pivot_status(advance(&carried, row_of(&part, k))));
    }
  }
  status = worse(status, pivot_status(last_pivot(carried)));

  Real next = substituted(last_pivot(carried), 0, 0);
  Real after_next = 0;
  for (uint64_t number = parts; number-- > 0 && status <= kPivoted;) {
    read_part(jobs, arrays, place, number * kPartRows, &part);
    carried = before_first_row();
    if (number > 0) {
      carried = kept[(number - 1) * kept_stride];
    }
    struct Pivot pivots[kPartRows];
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      pivots[k] = advance(&carried, row_of(&part, k));
    }
    Real x[kPartRows];
    WARPDICE_UNROLL
    for (int k = kPartRows - 1; k >= 0; --k) {
      x[k] = next;
      next = substituted(pivots[k], next, after_next);
      after_next = x[k];
    }
    status = write_part(jobs, arrays, place, number * kPartRows, x) ? status : (uint32_t)kNotFinite;
  }
  return status;
}

/// For a job that has failed: names an input that is not finite as the cause, if there is one, and fills x with NaN.
WARPDICE_FORMULA uint32_t give_up(const struct Jobs* jobs, const Arrays* arrays, struct Place place, uint32_t status) {
  for (uint64_t first = 0; first < jobs->rows && status != kNotFinite; first += kPartRows) {
    struct Part part;
    read_part(jobs, arrays, place, first, &part);
    Real probe = 0;
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      probe = probed_row(probe, row_of(&part, k));
    }
    status = probe == 0 ? status : (uint32_t)kNotFinite;
  }
  for (uint64_t row = 0; row < jobs->rows; ++row) {
    arrays->x[place.side + row * jobs->side_row_stride] = not_a_number();
  }
  return status;
}

/// The last step for any job: the sweep if the job is `wanted`, and then its final status, which it returns.
WARPDICE_FORMULA uint32_t finish(const struct Jobs* jobs, const Arrays* arrays, struct Place place, uint32_t wanted,
                                 WARPDICE_GLOBAL struct Carried* kept, uint64_t kept_stride) {
  const uint32_t before = wanted == kEveryJob ? (uint32_t)kEveryJob : arrays->status[place.status];
  uint32_t status = before == wanted ? sweep(jobs, arrays, place, kept, kept_stride) : before;
  if (status > kPivoted) {
    status = give_up(jobs, arrays, place, status);
  }
  if (status != before) {
    arrays->status[place.status] = (unsigned char)status;
  }
  return status;
}
