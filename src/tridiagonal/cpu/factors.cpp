#include "tridiagonal/cpu/factors.hpp"

#include "tridiagonal/backends.hpp"
#include "tridiagonal/cpu/stages.hpp"
#include "tridiagonal/cpu/strips.hpp"
#include "tridiagonal/cpu/team.hpp"

namespace warpdice::tridiagonal::cpu {
namespace {

/// The work with one job for each distinct matrix, in the order of their numbers.
Work of_distinct(Work work) {
  work.type = work.entry_type();
  work.jobs.count = distinct_count(work.jobs);
  for (Axis& axis : work.jobs.axis) {
    axis.size = axis.stride.distinct != 0 ? axis.size : 1;
  }
  std::ranges::sort(work.jobs.axis, {},
                    [](const Axis& axis) { return std::pair(axis.size == 1, axis.stride.distinct); });
  return work;
}

std::size_t thomas_bytes(const Work& work) {
  const uint64_t strips = work.jobs.reach == 1 ? divide_up(distinct_count(work.jobs), strip_lanes(work.type)) : 0;
  return divide_up(strips * work.jobs.rows * 3 * line_of_factors(work) * work.entry_type().bytes(), 64) * 64;
}

void factor_in_strips(const Work& work, void* factors) {
  const uint64_t strips = divide_up(work.jobs.count, strip_lanes(work.type));
  const uint64_t line = line_of_factors(work);
  const Team team(work.device.threads(), strips, work.jobs.rows * strip_lanes(work.type));
  team.for_each(strips, [&](uint64_t number, unsigned /*thread*/) {
    PlacedStrip placed(work, number);
    placed.strip.arrays.x = factors;
    placed.strip.side = placed.of_factors(line);
    thomas_for(work).factor(placed.strip, line);
  });
}

}  // namespace

uint64_t distinct_count(const Jobs& jobs) {
  uint64_t count = jobs.count > 0 ? 1 : 0;
  for (const Axis& axis : jobs.axis) {
    count *= axis.stride.distinct != 0 ? axis.size : 1;
  }
  return count;
}

uint64_t line_of_factors(const Work& work) {
  return std::min<uint64_t>(distinct_count(work.jobs), strip_lanes(work.type));
}

std::size_t factor_bytes(const Work& work) {
  const Jobs& jobs = work.jobs;
  const std::size_t of_lu = distinct_count(jobs) == 1 ? (jobs.rows + jobs.reach) * lu_for(work).record_bytes : 0;
  const std::size_t bytes = jobs.periodic == 0 && jobs.rows <= kMaxStripRows ? thomas_bytes(work) + of_lu : 0;
  return bytes > 0 ? (1 + divide_up(bytes, sizeof(FactorsHead))) * sizeof(FactorsHead) : 0;
}

void factor(const Work& work, void* factors, bool has_one_use) {
  const Work distinct = of_distinct(work);
  auto* const head = new (factors) FactorsHead{kUntrusted, distinct.jobs.reach == 1, thomas_bytes(distinct)};
  auto* const after_head = reinterpret_cast<std::byte*>(head + 1);
  if (head->has_thomas) {
    factor_in_strips(distinct, after_head);
  }
  if (distinct.jobs.count > 1) {
    return;
  }
  // The last pivot's inverse is NaN if Thomas's algorithm has declined the matrix.
  head->has_thomas = head->has_thomas && distinct.type.with([&]<class T>(T /*type*/) {
    return !std::isnan(std::real(reinterpret_cast<const T*>(after_head)[3 * distinct.jobs.rows - 2]));
  });
  if (!head->has_thomas || !has_one_use) {
    head->lu_status = lu_for(distinct).factor(distinct, after_head + head->thomas_bytes);
  }
}

}  // namespace warpdice::tridiagonal::cpu
