// Shares Thomas's algorithm out among the CPU's lanes and threads.
#include "tridiagonal/backends.hpp"
#include "tridiagonal/cpu/stages.hpp"
#include "tridiagonal/cpu/strips.hpp"
#include "tridiagonal/cpu/team.hpp"

namespace warpdice::tridiagonal::cpu {
namespace {

template <class T>
struct OneLane {
  using Scalar = ComponentOf<T>;
  enum { kPartRows = 11 };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, 1, 1)
#include "tridiagonal/portable/thomas_sweep.inc"
};

ThomasKernels thomas_for(const Device& device, ElementType type) {
  return WARPDICE_FOR_ISA(device.isa(), thomas_kernels)(type);
}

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

}  // namespace

std::size_t factor_bytes(const Work& work) {
  const Jobs& jobs = work.jobs;
  const bool is_used = jobs.periodic == 0 && jobs.reach == 1 && jobs.rows <= kMaxStripRows;
  const uint64_t strips = is_used ? divide_up(distinct_count(jobs), strip_lanes(work.type)) : 0;
  return strips * jobs.rows * 3 * line_of_factors(work) * work.entry_type().bytes();
}

void factor(const Work& given, void* factors) {
  const Work work = of_distinct(given);
  const uint64_t strips = divide_up(work.jobs.count, strip_lanes(work.type));
  const uint64_t line = line_of_factors(work);
  const Team team(work.device.threads(), strips, work.jobs.rows * strip_lanes(work.type));
  team.for_each(strips, [&](uint64_t number, unsigned /*thread*/) {
    PlacedStrip placed(work, number);
    placed.strip.arrays.x = factors;
    placed.strip.side = placed.of_factors(line);
    thomas_for(work.device, work.type).factor(placed.strip, line);
  });
}

void thomas_in_strips(const Work& work, Workspace& workspace) {
  const Jobs& jobs = work.jobs;
  const ThomasKernels kernels = thomas_for(work.device, work.type);
  const unsigned lanes = strip_lanes(work.type);
  const uint64_t strips = divide_up(jobs.count, lanes);
  const Team team(work.device.threads(), strips, jobs.rows * lanes);
  // Factoring first pays once several strips read the same factors from the cache.
  const bool factors_first = work.factors == nullptr && strips >= 4 && distinct_count(jobs) == 1;
  const Workspaces workspaces(workspace, work.device, team, jobs.rows * 2 * lanes * work.type.bytes(),
                              factors_first ? factor_bytes(work) : 0);
  if (factors_first) {
    factor(work, workspaces.shared());
  }
  const auto* const factors = static_cast<const std::byte*>(factors_first ? workspaces.shared() : work.factors);
  const uint64_t line = line_of_factors(work);
  Jobs of_factors = jobs;
  of_factors.transposed = of_factors.has_constant_off_diagonals = 0;

  team.for_each(strips, [&](uint64_t number, unsigned thread) {
    PlacedStrip placed(work, number);
    placed.strip.arrays.workspace = workspaces.of(thread);
    if (factors != nullptr) {
      placed.strip.jobs = &of_factors;
      placed.strip.matrix = placed.of_factors(line);
      for (unsigned k = 0; k < 3; ++k) {
        placed.strip.arrays.diagonal[k + 1] = factors + k * line * work.entry_type().bytes();
      }
    }
    const Outcome outcome = (factors != nullptr ? kernels.substitute : kernels.solve)(placed.strip);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      work.arrays.status[placed.status[lane]] = (outcome.untrusted >> lane) % 2 == 1    ? kUntrusted
                                                : (outcome.overflowed >> lane) % 2 == 1 ? kNotFinite
                                                                                        : kSolved;
    }
  });
}

void thomas_singly(const Work& work, Workspace& workspace) {
  work.type.with([&]<class T>(T /*type*/) {
    using Pivot = typename OneLane<T>::Pivot;
    const Jobs& jobs = work.jobs;
    const Team team(work.device.threads(), jobs.count, jobs.rows);
    const Workspaces workspaces(workspace, work.device, team,
                                divide_up(jobs.rows, OneLane<T>::kPartRows) * sizeof(Pivot));
    team.for_each(jobs.count, [&](uint64_t job, unsigned thread) {
      const Place place = place_of(&jobs, job);
      work.arrays.status[place.status] = static_cast<unsigned char>(
          OneLane<T>::thomas_sweep(&jobs, &work.arrays, place, static_cast<Pivot*>(workspaces.of(thread)), 1));
    });
  });
}

}  // namespace warpdice::tridiagonal::cpu
