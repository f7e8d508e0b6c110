// The compensated sweep without SIMD. On a GPU it is the last stage of every job.

// clang-format off
#include "rows.inc"
#include "reading.inc"
#include "scaling.inc"
#include "numbers.inc"
#include "pivoting.inc"
#include "giving_up.inc"
// clang-format on

struct Source {
  const struct Jobs* jobs;
  const struct Arrays* arrays;
  struct Place place;
};

WARPDICE_FORMULA void read_part(const struct Source* source, uint64_t first, struct Entries* rows) {
  if (kIsRing) {
    WARPDICE_UNROLL_IF_LIGHT
    for (uint32_t k = 0; k < kPartRows; ++k) {
      rows[k] = read_row(source->jobs, source->arrays, source->place, true, row_at(first + k, source->jobs->rows));
    }
  } else {
    read_open_rows(source->jobs, source->arrays, source->place, first, rows);
  }
}

WARPDICE_FORMULA void write_part(const struct Source* source, uint64_t first, const Value* x, bool writes) {
  const struct Jobs* const jobs = source->jobs;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    if (writes && first + k < jobs->rows) {
      write_unknown(source->arrays, source->place.side + row_at(first + k, jobs->rows) * jobs->side_row_stride, x[k]);
    }
  }
}

#include "sweep.inc"

/// Whether any of the jobs from `first` on, `step` apart, lacks its final status. Usually none does, and a loop that
/// does nothing else lets a GPU overlap its loads.
WARPDICE_FORMULA bool has_unfinished(const struct Jobs* jobs, const struct Arrays* arrays, uint64_t first,
                                     uint64_t step) {
  uint32_t status = kSolved;
  for (uint64_t job = first; job < jobs->count; job += 4 * step) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < 4; ++k) {
      status =
          worse(status, arrays->status[place_of(jobs, job + k * step < jobs->count ? job + k * step : job).status]);
    }
  }
  return status > kPivoted;
}

/// Solves the job if the task wants it, and stores and returns its final status. The work-item is one of `items` that
/// share the workspace.
WARPDICE_FORMULA uint32_t finish(const struct Task* task, const struct Arrays* arrays, struct Place place,
                                 uint64_t item, uint64_t items) {
  const struct Source source = {&task->jobs, arrays, place};
  const struct Sweep sweep = {&source,
                              task->jobs.rows,
                              arrays->x == arrays->rhs,
                              (WARPDICE_GLOBAL Value*)arrays->workspace + item,
                              items,
                              task->segment_parts,
                              0};  // NOLINT(modernize-use-nullptr): OpenCL C has none
  WARPDICE_GLOBAL unsigned char* const stored = arrays->status + place.status;
  const uint32_t before = task->wanted == kEveryJob ? (uint32_t)kEveryJob : *stored;
  uint32_t status = before == task->wanted ? solve(&sweep, task->may_pivot != 0)
                    : before >= kLate      ? before - kLate
                                           : before;
  if (status > kPivoted) {
    status = give_up(&task->jobs, arrays, place, status);
  }
  if (status != before) {
    *stored = (unsigned char)status;
  }
  return status;
}
