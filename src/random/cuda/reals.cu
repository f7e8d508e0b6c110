// Raw words and real numbers.
#include "random/cuda/sources.cuh"
#include "random/sampler_choice.hpp"

namespace warpdice::random::cuda {
namespace {

struct WordSource {
  using Out = std::uint32_t;
  using Value = std::uint32_t;
  static constexpr unsigned kGroup = 4;
  static constexpr bool kRejects = false;
  static constexpr Cost kCost = Cost::memory;

  __device__ __forceinline__ Made<Value, kGroup> make(const Draws<Out>& draws, std::uint64_t group,
                                                      Place /*first*/) const {
    const detail::PhiloxBlock block =
        detail::philox_block(detail::seed_key(draws.seed), draws.stream, block_number(draws, group));
    return {{{block.c0, block.c1, block.c2, block.c3}}, 0};
  }
};

}  // namespace

void Launcher::operator()(const WordRequest& request) const { launch_fill(*this, request.draws, WordSource{}); }

template <class Real>
void Launcher::operator()(const SamplerRequest<Real>& request) const {
  RealSamplers::with(request.kind, [&]<class Sampler>(Sampler) {
    if (has_arrays(request.operands)) {
      fill_with_arrays<Sampler, Real>(*this, request.draws, request.operands);
      return;
    }
    const auto setup = element_setup<Sampler>(request.operands, 0).setup;
    with_cheapest<Sampler>(request.operands, [&]<class Cheapest>(Cheapest) {
      launch_fill(*this, request.draws, ScalarSource<Cheapest, Real>(request.draws.seed, setup));
    });
  });
}

template void Launcher::operator()(const SamplerRequest<float>&) const;
template void Launcher::operator()(const SamplerRequest<double>&) const;

}  // namespace warpdice::random::cuda
