// Shares the elimination of band_lu.inc out among the CPU's lanes and threads.
#include "tridiagonal/cpu/factors.hpp"
#include "tridiagonal/cpu/stages.hpp"
#include "tridiagonal/cpu/strips.hpp"
#include "tridiagonal/cpu/team.hpp"

namespace warpdice::tridiagonal::cpu {
namespace {

/// Runs kernel(strip) on the jobs job_of(k), for k below `count`.
template <class JobOf, class Kernel>
void in_lu_strips(const Work& work, const LuKernels& kernels, uint64_t count, const JobOf& job_of, uint32_t success,
                  Workspace& workspace, const Kernel& kernel) {
  const Jobs& jobs = work.jobs;
  const uint64_t strips = divide_up(count, kernels.lanes);
  const Team team(work.device.threads(), strips, jobs.rows * kernels.lanes);
  const Workspaces workspaces(workspace, work.device, team, (jobs.rows + jobs.reach) * kernels.row_bytes);
  team.for_each(strips, [&](uint64_t number, unsigned thread) {
    PlacedStrip placed(work, kernels.lanes, number * kernels.lanes, count, jobs.rows,
                       [&](uint64_t k) { return Piece{job_of(k), 0}; });
    placed.strip.arrays.workspace = workspaces.of(thread);
    placed.store_statuses(kernel(placed.strip), success);
  });
}

}  // namespace

void pivot_plainly(const Work& work, const std::vector<uint64_t>& chosen, Workspace& workspace) {
  const LuKernels kernels = lu_for(work);
  in_lu_strips(work, kernels, chosen.size(), [&](uint64_t k) { return chosen[k]; }, kPivoted, workspace, kernels.solve);
}

void substitute_with_lu(const Work& work, Workspace& workspace) {
  const Jobs& jobs = work.jobs;
  const auto* const head = static_cast<const FactorsHead*>(work.factors);
  const LuKernels kernels = lu_for(work);
  if (jobs.count > kMaxJobsWithoutLanes) {
    in_lu_strips(work, kernels, jobs.count, std::identity{}, head->lu_status, workspace,
                 [&](const Strip& strip) { return kernels.substitute(strip, head->lu()); });
    return;
  }
  void* const kept = workspace.reserve(work.device, (jobs.rows + jobs.reach) * sizeof(std::complex<double>));
  for (uint64_t job = 0; job < jobs.count; ++job) {
    const Place place = place_of(&jobs, job);
    work.arrays.status[place.status] = static_cast<unsigned char>(
        kernels.substitute_one(work, place, head->lu(), kept) ? head->lu_status : uint32_t{kNotFinite});
  }
}

}  // namespace warpdice::tridiagonal::cpu
