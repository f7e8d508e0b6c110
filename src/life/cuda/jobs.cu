// One kernel runs any job, with a thread for each item.
#include "life/cuda/kernels.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::life::cuda {
namespace {

using runtime::cuda::kWarpSize;

template <class AnyJob>
struct Launch {
  AnyJob job;
  std::uint64_t items;
  Tally* tally;
};

/// Reduces within the warp first, so that few atomic operations contend.
__device__ __forceinline__ void add_up(Tally own, Tally* total) {
  constexpr unsigned kAll = ~0U;
  if (__all_sync(kAll, (own.sum[0] | own.sum[1]) == 0 ? 1 : 0) != 0) {
    return;
  }
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    Tally other{};
    for (unsigned k = 0; k < 4; ++k) {
      other.sum[k] = __shfl_xor_sync(kAll, own.sum[k], distance);
    }
    for (unsigned k = 0; k < 6; ++k) {
      other.maxima[k] = __shfl_xor_sync(kAll, own.maxima[k], distance);
    }
    own.add(other);
  }
  if (threadIdx.x % kWarpSize == 0) {
    for (unsigned k = 0; k < 4; ++k) {
      atomicAdd(reinterpret_cast<unsigned long long*>(&total->sum[k]), own.sum[k]);
    }
    for (unsigned k = 0; k < 6; ++k) {
      atomicMax(&total->maxima[k], own.maxima[k]);
    }
  }
}

template <class AnyJob>
__global__ void job_kernel(const __grid_constant__ Launch<AnyJob> launch) {
  Tally own{};
  if (const std::uint64_t item = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; item < launch.items) {
    launch.job(item, own, launch.tally);
  }
  add_up(own, launch.tally);
}

}  // namespace

void launch_job(const Device& device, const Job& job, Tally* tally) {
  std::visit(
      [&]<class AnyJob>(const AnyJob& one) {
        if (const std::uint64_t items = one.items(); items > 0) {
          runtime::cuda::launch(device, "a job on cells", job_kernel<AnyJob>, (items + kWarpSize - 1) / kWarpSize, 128,
                                Launch<AnyJob>{one, items, tally});
        }
      },
      job);
}

}  // namespace warpdice::life::cuda
