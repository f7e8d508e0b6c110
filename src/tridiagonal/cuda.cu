// The portable kernels as CUDA. It is compiled without contraction, so that pivoting rounds as LAPACK does.
#include <algorithm>
#include <type_traits>

#include "runtime/cuda_faults.hpp"
#include "runtime/cuda_launch.hpp"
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

template <class Scalar>
struct PivotedSteps {
  using Real = Scalar;
  enum { kPartRows = kPivotedRows };
  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/pivoted.inc"
#include "tridiagonal/portable/tree.inc"  // NOLINT(readability-duplicate-include)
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

// The two mean the same, but under the second the compiler spills a few registers.
#if defined(__maxnreg__)
#define WARPDICE_FOR_THREADS(threads) __maxnreg__(65536 / (threads) / 8 * 8)
#else
#define WARPDICE_FOR_THREADS(threads) __launch_bounds__((threads), 1)
#endif

template <class Family>
__device__ typename Family::Shared shared_memory() {
  extern __shared__ double memory[];
  return {reinterpret_cast<typename Family::Slot*>(memory), nullptr};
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

template <class T, bool Pivots>
__global__ void __launch_bounds__(kOtherThreads, 2) finish(const __grid_constant__ Arguments<T> given) {
  const Jobs& jobs = given.task.jobs;
  const uint64_t job = number_in_launch();
  if (job >= jobs.count) {
    return;
  }
  const Place place = place_of(&jobs, job);
  auto* const kept = static_cast<typename Steps<T, Pivots>::Carried*>(given.arrays.room) + job;
  const uint32_t status = Steps<T, Pivots>::finish(&jobs, &given.arrays, place, given.task.wanted, kept, jobs.count);
  if (status > kPivoted && given.faults != nullptr) {
    runtime::Fault fault = given.fault;
    fault.flags = status;
    fault.index = place.status;
    report(given.faults, fault);
  }
}

struct Compiled {
  const void* kernel;
  std::size_t shared_bytes_an_item;
};

template <class Family, class T>
Compiled of_tree(void (*kernel)(Arguments<T>)) {
  return {reinterpret_cast<const void*>(kernel), sizeof(typename Family::Slot)};
}

template <class T>
Compiled compiled(gpu::Kernel kernel) {
  switch (kernel.step) {
    case gpu::Step::tree_of_rows:
      return kernel.pivots ? of_tree<PivotedSteps<T>>(pivot_rows<T>)
                           : of_tree<PlainSteps<T>>(scan_rows<T, kPlainRows, false>);
    case gpu::Step::tree_of_runs:
      return kernel.pivots ? of_tree<PivotedSteps<T>>(join_runs<T, true>) : of_tree<PlainSteps<T>>(join_runs<T, false>);
    case gpu::Step::finish:
      return {reinterpret_cast<const void*>(kernel.pivots ? finish<T, true> : finish<T, false>), 0};
    case gpu::Step::tree_in_clusters:
      return of_tree<PlainSteps<T>>(scan_rows<T, kPlainRows, true>);
    case gpu::Step::tree_of_long_parts:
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
unsigned most_items(const Device& device, gpu::Kernel kernel) {
  const runtime::cuda::CurrentDevice current(device);
  const void* const code = compiled<T>(kernel).kernel;
  if (code == nullptr ||
      (kernel.step == gpu::Step::tree_in_clusters && !runtime::cuda::has_clusters(device, kOperation, code))) {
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
  constexpr uint32_t kMostPivotBlocks = 4096;
  const bool takes_turns = launch.kernel.pivots && launch.kernel.step == gpu::Step::tree_of_rows;
  const uint32_t blocks = takes_turns ? std::min(launch.task.groups, kMostPivotBlocks) : launch.task.groups;
  const auto cluster = static_cast<unsigned>(launch.task.phase == kSolveTogether ? launch.task.tiles : 1);
  runtime::cuda::launch_blocks(
      work.device, {kOperation, kernel, blocks, launch.items, (launch.items + kSpareSlots) * shared_bytes, cluster},
      &pointer);
}

template unsigned most_items<float>(const Device&, gpu::Kernel);
template unsigned most_items<double>(const Device&, gpu::Kernel);
template void launch(const Work<float>&, const gpu::Launch&);
template void launch(const Work<double>&, const gpu::Launch&);

}  // namespace warpdice::tridiagonal::cuda
