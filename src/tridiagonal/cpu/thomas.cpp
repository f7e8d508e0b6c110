// Shares Thomas's algorithm out among the CPU's lanes and threads.
#include "tridiagonal/cpu/factors.hpp"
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

}  // namespace

void thomas_in_strips(const Work& work, Workspace& workspace) {
  const Jobs& jobs = work.jobs;
  const ThomasKernels kernels = thomas_for(work);
  const unsigned lanes = strip_lanes(work.type);
  const uint64_t strips = divide_up(jobs.count, lanes);
  const Team team(work.device.threads(), strips, jobs.rows * lanes);
  const Workspaces workspaces(workspace, work.device, team, jobs.rows * 2 * lanes * work.type.bytes());
  const std::byte* const factors =
      work.factors != nullptr ? static_cast<const FactorsHead*>(work.factors)->thomas() : nullptr;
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
    placed.store_statuses((factors != nullptr ? kernels.substitute : kernels.solve)(placed.strip), kSolved);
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
