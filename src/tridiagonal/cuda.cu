// The portable kernels as CUDA. It is compiled without contraction, so that pivoting rounds as LAPACK does.
#include "runtime/cuda_faults.hpp"
#include "runtime/cuda_launch.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal::cuda {
namespace {

#include "runtime/dialect.inc"

constexpr bool kSkipsBarriers = true;

template <class Scalar, bool Pivots>
struct Steps;

template <class Scalar>
struct Steps<Scalar, false> {
  using Real = Scalar;
  static constexpr bool kIsOnCpu = false;
  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/plain.inc"
#include "tridiagonal/portable/tree.inc"
};

template <class Scalar>
struct Steps<Scalar, true> {
  using Real = Scalar;
  static constexpr bool kIsOnCpu = false;
  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/pivoted.inc"
#include "tridiagonal/portable/tree.inc"  // NOLINT(readability-duplicate-include)
};

template <class T>
struct Arguments {
  Task task;
  ArraysOf<T> arrays;
  /// Null if failures are no errors.
  runtime::cuda::FaultSlot* faults;
  runtime::Fault fault;
};

template <bool Pivots>
constexpr unsigned kMostItems = gpu::most_items_of(Pivots);

template <class T, bool Pivots, gpu::Step Level>
#ifdef MAXREG  // TUNE
__global__ void __maxnreg__(Pivots ? 2 * MAXREG - 64 : MAXREG)
#else
__global__ void __launch_bounds__(kMostItems<Pivots>)
#endif
tree(const __grid_constant__ Arguments<T> given) {
  extern __shared__ double shared[];
  auto* const slots = reinterpret_cast<typename Steps<T, Pivots>::Slot*>(shared);
  if constexpr (Level == gpu::Step::tree_of_rows) {
    Steps<T, Pivots>().tree_of_rows(&given.task, &given.arrays, slots);
  } else {
    Steps<T, Pivots>().tree_of_runs(&given.task, &given.arrays, slots);
  }
}

template <class T, bool Pivots>
__global__ void __launch_bounds__(kMostItems<false>) finish(const __grid_constant__ Arguments<T> given) {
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

template <class T, bool Pivots>
Compiled compiled(gpu::Step step) {
  using gpu::Step;
  const auto kernel = step == Step::tree_of_rows   ? tree<T, Pivots, Step::tree_of_rows>
                      : step == Step::tree_of_runs ? tree<T, Pivots, Step::tree_of_runs>
                                                   : finish<T, Pivots>;
  return {reinterpret_cast<const void*>(kernel), step == Step::finish ? 0 : sizeof(typename Steps<T, Pivots>::Slot)};
}

template <class T>
Compiled compiled(gpu::Kernel kernel) {
  return kernel.pivots ? compiled<T, true>(kernel.step) : compiled<T, false>(kernel.step);
}

}  // namespace

void check_usable(const Device& device, const void* data, std::size_t alignment, std::string_view role) {
  const runtime::cuda::CurrentDevice current(device);
  runtime::cuda::check_usable(device, data, alignment, kOperation, role);
}

template <class T>
unsigned most_items(const Device& device, gpu::Kernel kernel) {
  const runtime::cuda::CurrentDevice current(device);
  return std::min(gpu::most_items_of(kernel.pivots), runtime::cuda::most_threads(device, kOperation, compiled<T>(kernel).kernel));
}

template <class T>
void launch(const Work<T>& work, const gpu::Launch& launch) {
  const runtime::cuda::CurrentDevice current(work.device);
  const auto [kernel, shared_bytes] = compiled<T>(launch.kernel);
  Arguments<T> arguments{launch.task, work.arrays, work.throws ? runtime::cuda::fault_slot(work.device) : nullptr,
                         blank_fault(work.systems, work.jobs.count)};
  void* pointer = &arguments;
  runtime::cuda::launch_blocks(
      work.device, {kOperation, kernel, launch.groups, launch.items, launch.items * shared_bytes}, &pointer);
}

template unsigned most_items<float>(const Device&, gpu::Kernel);
template unsigned most_items<double>(const Device&, gpu::Kernel);
template void launch(const Work<float>&, const gpu::Launch&);
template void launch(const Work<double>&, const gpu::Launch&);

}  // namespace warpdice::tridiagonal::cuda
