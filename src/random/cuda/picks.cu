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

  struct Keys {
    std::uint64_t seed, stream;

    WARPDICE_FUNCTION void derive(std::uint64_t own_seed, std::uint64_t own_stream, unsigned lane, unsigned /*lanes*/) {
      if (lane == 0) {
        *this = {own_seed, own_stream};
      }
    }
  };

  /// The upper bits of each block's number.
  std::uint64_t quarter;

  __device__ __forceinline__ Made<Value, kGroup> make(const Keys& keys, std::uint64_t group) const {
    const detail::PhiloxBlock block = detail::philox_block(detail::seed_key(keys.seed), keys.stream, group | quarter);
    return {{{block.c0, block.c1, block.c2, block.c3}}, 0};
  }
};

}  // namespace

void Launcher::operator()(const WordRequest& request) const {
  launch_fill(*this, request.draws, WordSource{block_number(request.draws, 0)});
}

void launch_elements(Tag<detail::WordsSampler> /*sampler*/, const Launcher& launcher, const ElementRequest& request) {
  has_long_runs(request) ? launch_runs(launcher, request, WordSource{0})
                         : launch_plain<detail::WordsSampler, double>(launcher, request);
}

}  // namespace warpdice::random::cuda
