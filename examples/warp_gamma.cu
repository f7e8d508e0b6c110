// Sums gamma claims inside a kernel from a warp engine. Each thread has a shape of its own, and threads reject at
// different times, but every thread makes every call.
#include <cmath>
#include <cstdio>
#include <warpdice/warpdice.hpp>

namespace wd = warpdice;

namespace {

constexpr unsigned kPolicies = 1000;
constexpr unsigned kClaims = 4000;

__host__ __device__ float shape_of(unsigned policy) { return 0.25F + static_cast<float>(policy) / 100; }

__global__ void mean_claims(std::uint32_t* states, float* means) {
  const unsigned policy = blockIdx.x * blockDim.x + threadIdx.x;
  wd::kernel::Warp rng(states);
  const wd::kernel::Gamma<float> claim(shape_of(policy));
  float sum = 0;
  for (unsigned done = 0; done < kClaims; done += 4) {
    float four[4];
    rng.fill(four, claim);
    sum += four[0] + four[1] + four[2] + four[3];
  }
  rng.save(states);
  // Spare threads draw too, and only leave out the store.
  if (policy < kPolicies) {
    means[policy] = sum / kClaims;
  }
}

}  // namespace

int main() try {
  constexpr unsigned kThreads = 128;
  constexpr unsigned kBlocks = (kPolicies + kThreads - 1) / kThreads;
  wd::WarpGenerators generators(wd::Device::cuda(), wd::kWarp, kBlocks * kThreads / 32, wd::Seed{42});
  wd::Buffer<float> means(generators.device(), kPolicies);
  mean_claims<<<kBlocks, kThreads>>>(generators.states().data(), means.data());

  unsigned near = 0;
  for (unsigned policy = 0; const float mean : means.to_vector()) {
    const float shape = shape_of(policy++);
    near += std::abs(mean - shape) < 5 * std::sqrt(shape / kClaims) ? 1U : 0U;
  }
  std::printf("%u of %u means are within 5 standard errors\n", near, kPolicies);
  return near == kPolicies ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
