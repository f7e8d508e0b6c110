#include "random/cpu/kernels.hpp"

#include "random/cpu/driver.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

void fill_words(const Draws<std::uint32_t>& draws, Chunk chunk) {
  const BlockRange range{.key = detail::seed_key(draws.seed),
                         .stream = draws.stream,
                         .high_half = detail::high_half(block_number(draws, chunk.first_index / 4))};
  std::uint32_t* const out = draws.out + (chunk.first_index - draws.offset);
  for_each_tile<std::uint32_t>(chunk, [&](Tile tile) {
    if (tile.skipped == 0 && tile.count % (4 * kBatchBlocks) == 0) {
      consecutive_blocks(range, tile.first_block, tile.blocks, out + tile.place);
      return;
    }
    alignas(64) std::uint32_t words[4 * kTileBlocks];
    consecutive_blocks(range, tile.first_block, tile.blocks, words);
    __builtin_memcpy(out + tile.place, words + tile.skipped, tile.count * sizeof(std::uint32_t));
  });
}

// Not inlined, so that the stack holds one sampler's arrays and not those of all.
template <class Sampler, bool PerElement, class Real>
__attribute__((noinline)) bool fill_chunk(const Request<Real>& request, Chunk chunk) {
  return ChunkFiller<Sampler, Real, PerElement>(request, chunk).run();
}

template <class Real>
bool fill_reals(const Request<Real>& request, Chunk chunk) {
  bool all_valid = true;
  with_best_sampler(
      request, [&]<class Sampler>(Sampler) { fill_chunk<Sampler, false>(request, chunk); },
      [&]<class Sampler>(Sampler) { all_valid = fill_chunk<Sampler, true>(request, chunk); });
  return all_valid;
}

}  // namespace

const Kernels kKernels{.words = fill_words, .f32 = fill_reals<float>, .f64 = fill_reals<double>};

}  // namespace warpdice::random::cpu::WARPDICE_ISA
