// The portable kernels as CUDA. They are compiled without contraction, which would break compensated arithmetic.
#pragma once

#include "tridiagonal/cuda/compiled.hpp"
#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal::cuda {
namespace {

using namespace gpu;

constexpr bool kSkipsBarriers = true;

/// Whatever a register holds, which saves clearing it.
__device__ __forceinline__ float any_real(float /*example*/) {
  float value;
  asm volatile("" : "=f"(value));
  return value;
}

__device__ __forceinline__ double any_real(double /*example*/) {
  double value;
  asm volatile("" : "=d"(value));
  return value;
}

__device__ __forceinline__ void prefetch_line(const void* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

// Marks a variable of which only parts may be set. In a fallback's loop it must be cleared, or the compiler would keep
// it in registers from one turn to the next.
#define WARPDICE_UNDEFINED(variable) \
  if constexpr (kIsFallback) {       \
    (variable) = {};                 \
  }

// clang-format off
#include "runtime/dialect.inc"
#include "tridiagonal/gpu/families.inc"
// clang-format on

/// The most threads among which a multiprocessor's registers can be shared before a scan spills.
template <class T, Family Kind>
constexpr unsigned kScanThreads = Kind == Family::scan            ? for_type(kTypeOf<T>, {512, 384, 384, 384})
                                  : Kind == Family::scan_of_sides ? for_type(kTypeOf<T>, {384, 256, 256, 256})
                                                                  : for_type(kTypeOf<T>, {384, 256, 384, 256});
constexpr unsigned kOtherThreads = 256;
constexpr unsigned kSweepThreads = 128;

// The two mean the same, but under the second the compiler spills a few registers.
#if defined(__maxnreg__)
#define WARPDICE_FOR_THREADS(threads) __maxnreg__((threads) <= 256 ? 255 : 65536 / (threads) / 8 * 8)
#else
#define WARPDICE_FOR_THREADS(threads) __launch_bounds__((threads), 1)
#endif

template <class Steps>
__device__ typename Steps::Shared shared_memory() {
  extern __shared__ double2 memory[];
  return {reinterpret_cast<typename Steps::SharedSlot*>(memory), nullptr};
}

template <class Steps, unsigned Threads, Form How>
__global__ void WARPDICE_FOR_THREADS(Threads) scan_rows(const __grid_constant__ Arguments given) {
  Steps steps;
  steps.tree_of_rows(&given.task, &given.arrays, steps.turn_of_group(&given.task), How == Form::rows_in_clusters,
                     How == Form::dense_rows, shared_memory<Steps>());
}

/// A block takes several groups' turns, so that a launch with nothing to do is over at once.
template <class Steps, Form How>
__global__ void WARPDICE_FOR_THREADS(kOtherThreads) retry_rows(const __grid_constant__ Arguments given) {
  Steps steps;
  const Task& task = given.task;
  const auto shared = shared_memory<Steps>();
  const uint32_t turns = (task.groups + gridDim.x - 1) / gridDim.x;
  const uint32_t first = steps.turn_of_group(&task) * turns;
  const uint32_t end = first + turns < task.groups ? first + turns : task.groups;
  if (first >= end || !steps.have_work(&task, &given.arrays, first, end - 1, shared)) {
    return;
  }
  for (uint32_t group = first; group < end; ++group) {
    if (steps.have_work(&task, &given.arrays, group, group, shared)) {
      steps.tree_of_rows(&task, &given.arrays, group, false, How == Form::dense_rows || task.is_dense != 0, shared);
      group_barrier();
    }
  }
}

template <class Steps>
__global__ void __launch_bounds__(kOtherThreads, 1) join_runs(const __grid_constant__ Arguments given) {
  Steps steps;
  const uint32_t group = steps.turn_of_group(&given.task);
  if (steps.have_work(&given.task, &given.arrays, group, group, shared_memory<Steps>())) {
    steps.tree_of_runs(&given.task, &given.arrays, group, shared_memory<Steps>());
  }
}

template <class Steps>
__global__ void __launch_bounds__(kSweepThreads, Steps::kIsComplex ? 3 : 4)
    thomas_jobs(const __grid_constant__ Arguments given) {
  const Jobs& jobs = given.task.jobs;
  if (const uint64_t job = number_in_launch(); job < jobs.count) {
    const Place place = place_of(&jobs, job);
    auto* const checkpoints = static_cast<typename Steps::Pivot*>(given.arrays.workspace) + job;
    given.arrays.status[place.status] =
        static_cast<unsigned char>(Steps::thomas_sweep(&jobs, &given.arrays, place, checkpoints, jobs.count));
  }
}

/// There may be fewer threads than jobs, since each thread needs a workspace.
template <class Steps>
__global__ void __launch_bounds__(kSweepThreads, Steps::kBand == 1 && !Steps::kIsComplex ? 3 : 2)
    finish_jobs(const __grid_constant__ Arguments given) {
  const Task& task = given.task;
  const uint64_t threads =
      group_count() * group_size() < task.jobs.count ? group_count() * group_size() : task.jobs.count;
  if (task.wanted != kEveryJob && !Steps::has_unfinished(&task.jobs, &given.arrays, number_in_launch(), threads)) {
    return;
  }
  for (uint64_t job = number_in_launch(); job < task.jobs.count; job += threads) {
    const Place place = place_of(&task.jobs, job);
    const uint32_t status = Steps::finish(&task, &given.arrays, place, number_in_launch(), threads);
    if (status > kPivoted && given.faults != nullptr) {
      runtime::Fault fault = given.fault;
      fault.flags = status;
      fault.index = place.status;
      report(given.faults, fault);
    }
  }
}

using EntryPoint = void (*)(Arguments);

template <class T>
struct EntryPointOf {
  Form form;

  template <class Steps, Family Kind>
  EntryPoint operator()() const {
    constexpr bool kIsFallback = is_fallback(Kind);
    if constexpr (Kind == Family::thomas) {
      return thomas_jobs<Steps>;
    } else if constexpr (Kind == Family::compensated_sweep) {
      return finish_jobs<Steps>;
    } else if constexpr (kIsFallback) {
      // Fourth-order problems in f32 all come to this one.
      if constexpr (Kind == Family::band_scan_in_f64) {
        if (form == Form::dense_rows) {
          return retry_rows<Steps, Form::dense_rows>;
        }
      }
      return form == Form::rows ? retry_rows<Steps, Form::rows> : form == Form::runs ? join_runs<Steps> : nullptr;
    } else {
      constexpr unsigned kThreads = kScanThreads<T, Kind>;
      return form == Form::rows         ? scan_rows<Steps, kThreads, Form::rows>
             : form == Form::dense_rows ? scan_rows<Steps, kThreads, Form::dense_rows>
             : form == Form::runs       ? join_runs<Steps>
                                        : scan_rows<Steps, kThreads, Form::rows_in_clusters>;
    }
  }
};

}  // namespace

template <class T>
const void* compiled(gpu::Kernel kernel, const Jobs& jobs) {
  return reinterpret_cast<const void*>(with_family<T, EntryPoint>(kernel.family, jobs, EntryPointOf<T>{kernel.form}));
}

}  // namespace warpdice::tridiagonal::cuda
