// Raw words, uniform integers and categories.
#include "random/cuda/distribution.cuh"

WARPDICE_DEFINE_CUDA_FILL(IntegersSampler)
WARPDICE_DEFINE_CUDA_FILL(CategoricalSampler)

namespace warpdice::random::cuda {
namespace {

struct WordSource {
  using Out = std::uint32_t;
  using Value = std::uint32_t;
  static constexpr unsigned kGroup = 4;
  static constexpr bool kRejects = false;
  static constexpr Cost kCost = Cost::memory;

  __device__ __forceinline__ Made<Value, kGroup> make(const Draws<Out>& draws, std::uint64_t group) const {
    const detail::PhiloxBlock block =
        detail::philox_block(detail::seed_key(draws.seed), draws.stream, block_number(draws, group));
    return {{{block.c0, block.c1, block.c2, block.c3}}, 0};
  }
};

}  // namespace

void Launcher::operator()(const WordRequest& request) const { launch_fill(*this, request.draws, WordSource{}); }

void launch_elements(Tag<detail::WordsSampler> /*sampler*/, const Launcher& launcher, const ElementRequest& request) {
  launch_plain<detail::WordsSampler, double>(launcher, request);
}

}  // namespace warpdice::random::cuda
