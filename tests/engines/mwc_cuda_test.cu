// The engine `mwc` inside kernels.
#include "tests/engines/mwc_draws.hpp"
#include "tests/support/cuda_fixture.hpp"

namespace warpdice::testing {
namespace {

class MwcKernels : public WithGpu {};

__global__ void draw_mixed(std::uint32_t* states, const double* weights, kernel::Categorical categories, double* out) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  kernel::Mwc rng = thread % 2 == 0 ? kernel::Mwc(states, thread) : kernel::Mwc(Seed{8}, Stream{9}, thread);
  mixed_draws(rng, thread, weights, categories, out + std::size_t{thread} * kMixedDraws);
  rng.save(states, thread);
}

TEST_F(MwcKernels, GiveTheHostsBitsInPartsOfWarps) {
  constexpr unsigned kBlocks = 100;
  constexpr unsigned kThreads = 45;
  const std::vector<double> weights(std::begin(kMixedWeights), std::end(kMixedWeights));
  MwcGenerators generators(gpu(), std::size_t{kBlocks} * kThreads, Seed{8}, Stream{9});
  const Buffer<double> on_gpu(gpu(), weights);
  const Categorical categories(gpu(), weights);
  Buffer<double> out(gpu(), generators.size() * kMixedDraws);
  draw_mixed<<<kBlocks, kThreads, 0, stream()>>>(generators.states().data(), on_gpu.data(), categories.view(),
                                                 out.data());
  const auto [values, states] = mixed_draws_on_host(kBlocks * kThreads, Categorical(Device::cpu(), weights).view());
  EXPECT_TRUE(same_bits(out.to_vector(), values));
  EXPECT_EQ(generators.save(), MwcGenerators::from_words(Device::cpu(), states).save());
}

}  // namespace
}  // namespace warpdice::testing
