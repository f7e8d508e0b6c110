// A Shuffle's lookups on CUDA.
#include "random/tensors/call.hpp"
#include "random/tensors/cuda/launch.cuh"
#include "random/tensors/shuffle.hpp"
#include "runtime/cuda/faults.hpp"

namespace warpdice::tensors::cuda {
namespace {

/// A thread works out the rounds' keys once for so many elements.
constexpr uint32_t kLookups = 8;

struct ShuffleLaunch {
  ShuffleJob job;
  runtime::cuda::FaultSlot* faults;
};

/// `IsRange` says that there is one axis and no input.
template <bool IsInverse, bool IsRange>
__global__ void __launch_bounds__(kBlockThreads) shuffle_kernel(const __grid_constant__ ShuffleLaunch launch) {
  const ShuffleJob& job = launch.job;
  const uint64_t first = thread_number() / kWarpSize * kWarpSize * kLookups + threadIdx.x % kWarpSize;
  const uint64_t end = min(job.grid.count, first + kWarpSize * kLookups);
#pragma unroll 1
  for (uint64_t element = first; element < end; element += kWarpSize) {
    const Offsets at = IsRange ? job.grid.along(job.grid.start, element) : job.grid.locate(element);
    const uint64_t argument = IsRange ? job.first + at.of[kPlace] * job.step : job.argument(at);
    const uint64_t result = IsInverse ? job.order.index(argument) : job.order[argument];
    if (!IsRange && result == kernel::Shuffle::kNone) {
      runtime::cuda::report(launch.faults, job.fault_at(at));
    }
    runtime::store_bits(job.out, runtime::code_of(job.out_type), at.of[kOut], result);
  }
}

}  // namespace

void run(const Device& device, ShuffleJob job, const runtime::Axes& axes) {
  constexpr std::string_view kName = "Shuffle";
  const runtime::cuda::CurrentDevice current(device);
  check_memory(device, kName, "the output", job.out, job.out_type);
  check_memory(device, kName, "the input", job.input, job.input_type);
  runtime::cuda::FaultSlot* const faults = job.input != nullptr ? runtime::cuda::fault_slot(device) : nullptr;
  for_each_grid(axes, [&](const Grid& grid) {
    job.grid = grid;
    const bool is_range = job.input == nullptr && grid.layout.rank == 1;
    const auto kernel = is_range         ? shuffle_kernel<false, true>
                        : job.is_inverse ? shuffle_kernel<true, false>
                                         : shuffle_kernel<false, false>;
    launch_threads(device, kName, kernel, divided_up(grid.count, kWarpSize * kLookups) * kWarpSize, {job, faults});
  });
}

}  // namespace warpdice::tensors::cuda
