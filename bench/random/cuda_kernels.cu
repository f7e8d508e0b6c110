// These kernels stand for users' own, which do not get the library's tuning for known GPUs.
#undef WARPDICE_MACHINE_CODE_ONLY

#include <curand_kernel.h>

#include <cstdint>

#include "bench/random/cuda_kernels.hpp"
#include "warpdice/kernel/samplers.hpp"

namespace warpdice::bench {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kSummingBlocks = kSummingThreads / kThreads;

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void store_kernel(uint4* out) {
  const unsigned hash = thread_number() * 2654435761U;
  out[thread_number()] = {hash, hash * 3, hash * 5, hash * 7};
}

template <class Distribution>
__global__ void sum_kernel(float* sums, unsigned each, Seed seed, Distribution distribution) {
  kernel::Generator generator(seed, Stream{thread_number()});
  float sum = 0;
  for (unsigned done = 0; done < each; done += 4) {
    float four[4];
    generator.fill(four, distribution);
    sum += (four[0] + four[1]) + (four[2] + four[3]);
  }
  sums[thread_number()] = sum;
}

__global__ void curand_sum_kernel(float* sums, unsigned each, std::uint64_t seed) {
  curandStatePhilox4_32_10_t state;
  curand_init(seed, thread_number(), 0, &state);
  float sum = 0;
  for (unsigned done = 0; done < each; done += 4) {
    const float4 four = curand_normal4(&state);
    sum += (four.x + four.y) + (four.z + four.w);
  }
  sums[thread_number()] = sum;
}

unsigned share_of(std::size_t values) { return static_cast<unsigned>(values / kSummingThreads); }

}  // namespace

void store_ceiling(void* out, std::size_t bytes) {
  store_kernel<<<static_cast<unsigned>(bytes / sizeof(uint4) / kThreads), kThreads>>>(static_cast<uint4*>(out));
}

void sum_normals(float* sums, std::size_t values) {
  sum_kernel<<<kSummingBlocks, kThreads>>>(sums, share_of(values), Seed{1}, kernel::Normal<float>());
}

void sum_curand_normals(float* sums, std::size_t values) {
  curand_sum_kernel<<<kSummingBlocks, kThreads>>>(sums, share_of(values), 1);
}

void sum_gammas(float* sums, std::size_t values, float shape) {
  sum_kernel<<<kSummingBlocks, kThreads>>>(sums, share_of(values), Seed{1}, kernel::Gamma<float>(shape));
}

}  // namespace warpdice::bench
