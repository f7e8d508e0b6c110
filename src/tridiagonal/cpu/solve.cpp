// Chooses a solve's method on the CPU, and finishes what that leaves with pivoting.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "tridiagonal/backends.hpp"
#include "tridiagonal/cpu/factors.hpp"
#include "tridiagonal/cpu/stages.hpp"
#include "tridiagonal/cpu/strips.hpp"
#include "tridiagonal/cpu/team.hpp"

namespace warpdice::tridiagonal::cpu {
namespace {

template <class T, unsigned Reach>
struct GivingUp {
  using Scalar = ComponentOf<T>;
  enum { kPartRows = 1 };
  WARPDICE_TRIDIAGONAL_SCALAR_NAMES(T, Reach, 1)
  // clang-format off
#include "tridiagonal/portable/rows.inc"
#include "tridiagonal/portable/reading.inc"
#include "tridiagonal/portable/giving_up.inc"
  // clang-format on
};

/// Taking the maximum is vectorised and searching is not, which very short systems would feel.
bool are_all_solved(const Work& work) {
  const unsigned char* const statuses = work.arrays.status;
  return std::accumulate(statuses, statuses + work.jobs.count, static_cast<unsigned char>(kSolved), std::ranges::max) <=
         kPivoted;
}

/// The jobs whose status passes the test.
template <class Test>
std::vector<uint64_t> jobs_where(const Work& work, const Test& test) {
  std::vector<uint64_t> found;
  for (uint64_t job = 0; job < work.jobs.count; ++job) {
    if (test(work.arrays.status[place_of(&work.jobs, job).status])) {
      found.push_back(job);
    }
  }
  return found;
}

void sweep(const Work& work, const std::vector<uint64_t>& chosen, Workspace& workspace) {
  // Longer jobs are cut into segments, and so eliminated twice, to keep the workspace in the cache.
  constexpr uint64_t kMaxSegmentBytes = 4U << 20;
  const Jobs& jobs = work.jobs;
  // Lanes that repeat a job still fill the workspace.
  const Isa isa = work.device.isa() == Isa::avx512 && chosen.size() <= 4 ? Isa::avx2 : work.device.isa();
  const SweepKernel kernel = WARPDICE_FOR_ISA(isa, sweep_kernel)(work, chosen.size());
  const uint64_t parts = sweep_parts(jobs, kSweepPartRows);
  const uint64_t segment_parts = std::min(parts, kMaxSegmentBytes / kernel.part_bytes);
  const uint64_t strips = divide_up(chosen.size(), kernel.lanes);
  const Team team(work.device.threads(), strips, jobs.rows * kernel.lanes * sweep_band(jobs));
  const Workspaces workspaces(workspace, work.device, team,
                              segment_parts * kernel.part_bytes + parts / segment_parts * kernel.checkpoint_bytes);
  team.for_each(strips, [&](uint64_t number, unsigned thread) {
    PlacedStrip placed(work, kernel.lanes, number * kernel.lanes, chosen.size(), jobs.rows,
                       [&](uint64_t k) { return Piece{chosen[k], 0}; });
    placed.strip.arrays.workspace = workspaces.of(thread);
    std::array<unsigned char, kMaxLanes> statuses{};
    kernel.solve(placed.strip, work.may_pivot(), segment_parts, statuses.data());
    for (unsigned lane = 0; lane < kernel.lanes; ++lane) {
      work.arrays.status[placed.status[lane]] = statuses[lane];
    }
  });
}

void give_up(const Work& work, const std::vector<uint64_t>& failed) {
  const auto on_one = work.type.with(
      [&]<class T>(T /*type*/) { return work.jobs.reach == 1 ? &GivingUp<T, 1>::give_up : &GivingUp<T, 2>::give_up; });
  Team(work.device.threads(), failed.size(), work.jobs.rows)
      .for_each(failed.size(), [&](uint64_t k, unsigned /*thread*/) {
        const Place place = place_of(&work.jobs, failed[k]);
        unsigned char& status = work.arrays.status[place.status];
        status = static_cast<unsigned char>(on_one(&work.jobs, &work.arrays, place, status));
      });
}

struct Stage {
  Method method;
  /// Null if all jobs go straight to the methods with pivoting.
  void (*run)(const Work&, Workspace&);
};

Stage first_stage(const Work& work) {
  constexpr uint64_t kRowsToFillScan = 16 * kTileRows;
  const Jobs& jobs = work.jobs;
  const auto* const head = static_cast<const FactorsHead*>(work.factors);
  if (work.method == Method::pivoting || jobs.rows < jobs.reach) {
    return {Method::pivoting, nullptr};
  }
  if (head != nullptr && work.method != Method::scan && (!head->has_thomas || jobs.count <= kMaxJobsWithoutLanes) &&
      (head->lu_status == kSolved || (head->lu_status == kPivoted && work.may_pivot()))) {
    return {head->lu_status == kSolved ? Method::thomas : Method::pivoting, substitute_with_lu};
  }
  const bool suits_strips =
      jobs.rows <= kMaxStripRows && (2 * jobs.count >= strip_lanes(work.type) || jobs.rows <= kRowsToFillScan);
  if (jobs.periodic != 0 || jobs.reach > 1 || work.method == Method::scan ||
      (work.method == Method::automatic && !suits_strips)) {
    return {Method::scan, scan};
  }
  return {Method::thomas, suits_strips ? thomas_in_strips : thomas_singly};
}

}  // namespace

void finish(const Work& work, uint32_t wanted, Workspace& workspace) {
  if (wanted == kEveryJob) {
    std::fill_n(work.arrays.status, work.jobs.count, kUntrusted);
  } else if (are_all_solved(work)) {
    return;
  }
  const auto is_untrusted = [](unsigned char status) { return status == kUntrusted; };
  if (work.may_pivot() && work.jobs.periodic == 0 && work.jobs.rows <= kMaxStripRows) {
    pivot_plainly(work, jobs_where(work, is_untrusted), workspace);
  }
  if (const std::vector<uint64_t> left = jobs_where(work, is_untrusted); !left.empty()) {
    sweep(work, left, workspace);
  }
  give_up(work, jobs_where(work, [](unsigned char status) { return status > kPivoted; }));
}

void throw_first_failure(const Work& work) {
  if (!work.throws || are_all_solved(work)) {
    return;
  }
  const unsigned char* const statuses = work.arrays.status;
  const unsigned char* const failed =
      std::find_if(statuses, statuses + work.jobs.count, [](unsigned char status) { return status > kPivoted; });
  if (failed != statuses + work.jobs.count) {
    runtime::Fault fault = blank_fault(work);
    fault.flags = *failed;
    fault.index = static_cast<uint64_t>(failed - statuses);
    fault.raise(fault);
  }
}

Method solve(const Work& work, Workspace& workspace) {
  // Factoring first pays once several strips read the same factors from the cache.
  const bool factors_first = work.factors == nullptr && work.jobs.count >= 4 * strip_lanes(work.type) &&
                             distinct_count(work.jobs) == 1 && work.method != Method::pivoting;
  std::vector<FactorsHead> factors(factors_first ? factor_bytes(work) / sizeof(FactorsHead) : 0);
  Work with_factors = work;
  if (!factors.empty()) {
    factor(with_factors, factors.data(), true);
    with_factors.factors = factors.data();
  }
  const auto [first, stage] = first_stage(with_factors);
  if (stage != nullptr) {
    stage(with_factors, workspace);
  }
  finish(with_factors, stage != nullptr ? uint32_t{kUntrusted} : uint32_t{kEveryJob}, workspace);
  throw_first_failure(with_factors);
  return first;
}

}  // namespace warpdice::tridiagonal::cpu
