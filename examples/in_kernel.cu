// Draws gamma values inside a kernel, and shows that they are those of the bulk fill.
#include <cstdio>
#include <vector>
#include <warpdice/warpdice.hpp>

namespace wd = warpdice;

namespace {

__global__ void claim_sizes(float* out, wd::Seed seed) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  wd::kernel::Generator rng(seed, wd::Stream{0}, i);
  out[i] = rng.draw(wd::kernel::Gamma<float>(2.0F, 1.25F));
}

}  // namespace

int main() try {
  constexpr unsigned kBlocks = 1024;
  constexpr unsigned kThreads = 256;
  wd::Buffer<float> x(wd::Device::cuda(), std::size_t{kBlocks} * kThreads);
  claim_sizes<<<kBlocks, kThreads>>>(x.data(), wd::Seed{42});

  std::vector<float> bulk(x.size());
  wd::Generator(wd::Seed{42}).fill(bulk, wd::Gamma{.shape = 2, .scale = 1.25});
  const bool same = x.to_vector() == bulk;
  std::printf("the kernel and the bulk fill %s\n", same ? "agree" : "differ");
  return same ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
