// The portable kernels as CUDA. It is compiled without contraction, which would break compensated arithmetic.
#include <algorithm>
#include <type_traits>

#include "runtime/cuda/faults.hpp"
#include "runtime/cuda/launch.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal::cuda {
namespace {

#include "runtime/dialect.inc"

constexpr bool kSkipsBarriers = true;

template <class Scalar, unsigned PartRows = kPlainRows>
struct PlainSteps {
  using Real = Scalar;
  enum { kPartRows = PartRows };
  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/plain.inc"
#include "tridiagonal/portable/tree.inc"
};

template <class T>
struct PivotedSteps {
  using Scalar = double;
  using Real = Scalar;
  enum { kPartRows = kPivotedRows };
  WARPDICE_TRIDIAGONAL_NAMES_FOR(T)
#include "tridiagonal/portable/pivoted.inc"
#include "tridiagonal/portable/tree.inc"  // NOLINT(readability-duplicate-include)
};

template <class T, unsigned Band>
struct Compensated {
  using Scalar = double;
  using Real = Scalar;
  enum { kBand = Band, kPartRows = Band == 1 ? kOpenRows : kRingRows };
  static constexpr bool kKeepsPivots = false;
  WARPDICE_TRIDIAGONAL_NAMES_FOR(T)
#include "tridiagonal/portable/compensated.inc"
};

template <class T, bool Pivots>
using Steps = std::conditional_t<Pivots, PivotedSteps<T>, PlainSteps<T>>;

template <class T>
struct Arguments {
  Task task;
  ArraysOf<T> arrays;
  /// Null if failures are no errors.
  runtime::cuda::FaultSlot* faults;
  runtime::Fault fault;
};

/// The most threads among which a multiprocessor's registers can be shared before a kernel spills.
template <class T, unsigned PartRows>
constexpr unsigned kScanThreads = sizeof(T) == 8          ? 512
                                  : PartRows == kLongRows ? 640
                                                          : 768;
constexpr unsigned kOtherThreads = 256;
constexpr unsigned kSweepThreads = 128;

// The two mean the same, but under the second the compiler spills a few registers.
#if defined(__maxnreg__)
#define WARPDICE_FOR_THREADS(threads) __maxnreg__(65536 / (threads) / 8 * 8)
#else
#define WARPDICE_FOR_THREADS(threads) __launch_bounds__((threads), 1)
#endif

template <class Family>
__device__ typename Family::Shared shared_memory() {
  extern __shared__ double memory[];
  return {reinterpret_cast<typename Family::SharedSlot*>(memory), nullptr};
}

template <class T, unsigned PartRows, bool IsTogether>
__global__ void WARPDICE_FOR_THREADS((kScanThreads<T, PartRows>))
    scan_rows(const __grid_constant__ Arguments<T> given) {
  PlainSteps<T, PartRows> steps;
  steps.tree_of_rows(&given.task, &given.arrays, steps.turn_of_group(&given.task), IsTogether,
                     shared_memory<decltype(steps)>());
}

/// A block takes several groups' turns, so that a launch with nothing to do is over at once.
template <class T>
__global__ void __launch_bounds__(kOtherThreads) pivot_rows(const __grid_constant__ Arguments<T> given) {
  Steps<T, true> steps;
  const Task& task = given.task;
  const auto shared = shared_memory<decltype(steps)>();
  const uint32_t turns = (task.groups + gridDim.x - 1) / gridDim.x;
  const uint32_t first = steps.turn_of_group(&task) * turns;
  const uint32_t end = first + turns < task.groups ? first + turns : task.groups;
  if (first >= end || !steps.have_work(&task, &given.arrays, first, end - 1, shared)) {
    return;
  }
  for (uint32_t group = first; group < end; ++group) {
    if (steps.have_work(&task, &given.arrays, group, group, shared)) {
      steps.tree_of_rows(&task, &given.arrays, group, false, shared);
      group_barrier();
    }
  }
}

template <class T, bool Pivots>
__global__ void __launch_bounds__(kOtherThreads) join_runs(const __grid_constant__ Arguments<T> given) {
  Steps<T, Pivots> steps;
  steps.tree_of_runs(&given.task, &given.arrays, steps.turn_of_group(&given.task), shared_memory<decltype(steps)>());
}

template <class T>
__global__ void __launch_bounds__(kSweepThreads, 4) thomas(const __grid_constant__ Arguments<T> given) {
  const Jobs& jobs = given.task.jobs;
  if (const uint64_t job = number_in_launch(); job < jobs.count) {
    const Place place = place_of(&jobs, job);
    auto* const checkpoints = static_cast<typename Plain<T>::Pivot*>(given.arrays.workspace) + job;
    given.arrays.status[place.status] =
        static_cast<unsigned char>(Plain<T>::thomas_sweep(&jobs, &given.arrays, place, checkpoints, jobs.count));
  }
}

/// There may be fewer threads than jobs, since each thread needs a workspace.
template <class T, unsigned Band>
__global__ void __launch_bounds__(kSweepThreads, Band == 1 ? 3 : 2) finish(const __grid_constant__ Arguments<T> given) {
  using Family = Compensated<T, Band>;
  const Task& task = given.task;
  const uint64_t threads =
      group_count() * group_size() < task.jobs.count ? group_count() * group_size() : task.jobs.count;
  if (task.wanted != kEveryJob && !Family::has_unsolved(&task.jobs, &given.arrays, number_in_launch(), threads)) {
    return;
  }
  double* const checkpoints = static_cast<double*>(given.arrays.workspace) + number_in_launch();
  for (uint64_t job = number_in_launch(); job < task.jobs.count; job += threads) {
    const typename Family::Sweep sweep{
        &task.jobs, &given.arrays, place_of(&task.jobs, job), checkpoints, threads, task.segment_parts, nullptr};
    const uint32_t status = Family::finish(&sweep, task.wanted, task.may_pivot != 0);
    if (status > kPivoted && given.faults != nullptr) {
      runtime::Fault fault = given.fault;
      fault.flags = status;
      fault.index = sweep.place.status;
      report(given.faults, fault);
    }
  }
}

struct Compiled {
  const void* kernel;
  std::size_t shared_bytes_an_item;
};

template <class Family, class T>
Compiled of_tree(void (*kernel)(Arguments<T>)) {
  return {reinterpret_cast<const void*>(kernel), sizeof(typename Family::SharedSlot)};
}

template <class T>
Compiled compiled(gpu::Kernel kernel) {
  switch (kernel) {
    case gpu::Kernel::scan_rows:
      return of_tree<PlainSteps<T>>(scan_rows<T, kPlainRows, false>);
    case gpu::Kernel::scan_runs:
      return of_tree<PlainSteps<T>>(join_runs<T, false>);
    case gpu::Kernel::thomas:
      return {reinterpret_cast<const void*>(thomas<T>), 0};
    case gpu::Kernel::pivot_rows:
      return of_tree<PivotedSteps<T>>(pivot_rows<T>);
    case gpu::Kernel::pivot_runs:
      return of_tree<PivotedSteps<T>>(join_runs<T, true>);
    case gpu::Kernel::finish_open:
      return {reinterpret_cast<const void*>(finish<T, 1>), 0};
    case gpu::Kernel::finish_ring:
      return {reinterpret_cast<const void*>(finish<T, 2>), 0};
    case gpu::Kernel::scan_rows_in_clusters:
      return of_tree<PlainSteps<T>>(scan_rows<T, kPlainRows, true>);
    case gpu::Kernel::scan_long_parts:
      if constexpr (sizeof(T) == 4) {
        return of_tree<PlainSteps<T, kLongRows>>(scan_rows<T, kLongRows, false>);
      }
  }
  return {};
}

}  // namespace

void check_usable(const Device& device, const void* data, std::size_t alignment, std::string_view role) {
  const runtime::cuda::CurrentDevice current(device);
  runtime::cuda::check_usable(device, data, alignment, kOperation, role);
}

template <class T>
unsigned max_items(const Device& device, gpu::Kernel kernel) {
  const runtime::cuda::CurrentDevice current(device);
  const void* const code = compiled<T>(kernel).kernel;
  if (code == nullptr ||
      (kernel == gpu::Kernel::scan_rows_in_clusters && !runtime::cuda::has_clusters(device, kOperation, code))) {
    return 0;
  }
  return runtime::cuda::most_threads(device, kOperation, code);
}

template <class T>
void launch(const Work<T>& work, const gpu::Launch& launch) {
  const runtime::cuda::CurrentDevice current(work.device);
  const auto [kernel, shared_bytes] = compiled<T>(launch.kernel);
  Arguments<T> arguments{launch.task, work.arrays, work.throws ? runtime::cuda::fault_slot(work.device) : nullptr,
                         blank_fault(work.systems, work.jobs.count)};
  void* pointer = &arguments;
  constexpr uint32_t kMaxPivotBlocks = 4096;
  const bool takes_turns = launch.kernel == gpu::Kernel::pivot_rows;
  const uint32_t blocks = takes_turns ? std::min(launch.task.groups, kMaxPivotBlocks) : launch.task.groups;
  const auto cluster = static_cast<unsigned>(launch.task.phase == kSolveTogether ? launch.task.tiles : 1);
  runtime::cuda::launch_blocks(
      work.device, {kOperation, kernel, blocks, launch.items, (launch.items + kSpareSlots) * shared_bytes, cluster},
      &pointer);
}

template unsigned max_items<float>(const Device&, gpu::Kernel);
template unsigned max_items<double>(const Device&, gpu::Kernel);
template void launch(const Work<float>&, const gpu::Launch&);
template void launch(const Work<double>&, const gpu::Launch&);

}  // namespace warpdice::tridiagonal::cuda
