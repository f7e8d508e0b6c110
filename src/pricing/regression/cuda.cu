// A block takes a slab. Each thread writes the terms of one path of a chunk, and then sums some of their products.
#include "pricing/regression/kernels.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::pricing::regression {
namespace {

/// An odd length puts the same path of different terms in different banks.
constexpr uint32_t kRow = kChunk + 1;
using ThreadTerms = PathTerms<double, detail::paths::Strided<double, kRow>>;

/// A row for each term of a chunk, and one for the target.
extern __shared__ double terms[];

__device__ __forceinline__ double dot(const double* a, const double* b) {
  double parts[kParts] = {};
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kChunk; ++k) {
    parts[k % kParts] = detail::fma(a[k], b[k], parts[k % kParts]);
  }
  return folded(parts);
}

__global__ void __launch_bounds__(kChunk) sum_products(const __grid_constant__ Products job) {
  const uint32_t count = job.count();
  double* const sums = job.sums + std::uint64_t{blockIdx.x} * count;
  for (uint32_t k = threadIdx.x; k < count; k += kChunk) {
    sums[k] = 0;
  }
  for (uint32_t first = blockIdx.x % job.slabs * kChunk; first < job.samples.paths; first += job.slabs * kChunk) {
    ThreadTerms{job.samples, blockIdx.x / job.slabs, first + threadIdx.x, {terms + threadIdx.x}}.write(job.terms());
    __syncthreads();
    for (uint32_t k = threadIdx.x; k < count; k += kChunk) {
      const Term pair = job.pair(k);
      sums[k] = detail::add(sums[k], dot(terms + pair.left * kRow, terms + pair.right * kRow));
    }
    __syncthreads();
  }
}

/// Every block solves for itself, which is quicker than another launch.
__device__ __forceinline__ void solve(const BackwardStep& step, double* coefficients) {
  __shared__ double halfway[kMaxTerms];
  const uint32_t term = threadIdx.x;
  const bool has_term = term < step.samples.terms;
  if (has_term) {
    const double* const sums = step.sums_of(step.later, term);
    double parts[kParts] = {};
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kSlabs; ++k) {
      parts[k % kParts] = detail::add(parts[k % kParts], sums[k]);
    }
    coefficients[term] = folded(parts);
  }
  __syncthreads();
  if (has_term) {
    halfway[term] = step.whitened(coefficients, term, false);
  }
  __syncthreads();
  if (has_term) {
    coefficients[term] = detail::add(step.whitened(halfway, term, true), step.samples.coefficients(step.later)[term]);
    if (blockIdx.x == 0) {
      step.found[std::uint64_t{step.later} * step.samples.terms + term] = coefficients[term];
    }
  }
  __syncthreads();
}

__global__ void __launch_bounds__(kChunk) step_back(const __grid_constant__ BackwardStep step) {
  __shared__ double coefficients[kMaxTerms];
  const Samples& samples = step.samples;
  const bool has_rule = step.later < samples.opportunities;
  // The columns of the earlier opportunity are on their way from memory while the rule is solved for and applied.
  for (uint32_t column = 0;
       step.later > 0 && column < kFeatures + samples.features && blockIdx.x * kChunk < samples.paths; ++column) {
    asm volatile(
        "prefetch.global.L2 [%0];" ::"l"(samples.column(step.later - 1, column) + blockIdx.x * kChunk + threadIdx.x));
  }
  if (has_rule) {
    solve(step, coefficients);
  }
  if (step.later == 0) {
    return;
  }
  double sum = 0;
  for (uint32_t first = blockIdx.x * kChunk; first < samples.paths; first += kSlabs * kChunk) {
    ThreadTerms own{samples, step.later, first + threadIdx.x, {terms + threadIdx.x}};
    if (has_rule) {
      own.exercise_if_better(coefficients);
    }
    --own.opportunity;
    own.write_with_target();
    __syncthreads();
    if (threadIdx.x < samples.terms) {
      sum = detail::add(sum, dot(terms + threadIdx.x * kRow, terms + samples.terms * kRow));
    }
    __syncthreads();
  }
  if (threadIdx.x < samples.terms) {
    step.sums_of(step.later - 1, threadIdx.x)[blockIdx.x] = sum;
  }
}

template <class Job>
void launch_slabs(const Device& device, void (*kernel)(Job), std::uint64_t blocks, Job job) {
  const runtime::cuda::CurrentDevice current(device);
  void* argument = &job;
  runtime::cuda::launch_blocks(device,
                               {"regression", reinterpret_cast<const void*>(kernel), blocks, kChunk,
                                (job.samples.terms + 1) * kRow * sizeof(double)},
                               &argument);
}

}  // namespace

void sum_products_on_gpu(const Device& device, const Products& job) {
  launch_slabs(device, sum_products, std::uint64_t{job.samples.opportunities} * job.slabs, job);
}

void step_back_on_gpu(const Device& device, const BackwardStep& step) { launch_slabs(device, step_back, kSlabs, step); }

}  // namespace warpdice::pricing::regression
