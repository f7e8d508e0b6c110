// Raw words, uniform integers, categories and permutations.
#include "random/cpu/picks.hpp"

#include "runtime/interrupt.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

/// Fisher and Yates's shuffle, inside out: element i takes a place from 0 to i, and what was there moves to place i.
template <class T>
void shuffle(T* row, std::uint64_t size, const PickKeys& source) {
  using Sampler = detail::IntegersSampler;
  constexpr unsigned kMinForSimd = 24;
  constexpr unsigned kLookAhead = 32;
  const auto settle_one = [&](std::uint64_t index) { return settle<Sampler>({0, index}, source, index); };
  const auto fast_path = [](std::uint64_t index, std::uint32_t upper, std::uint32_t) {
    return Sampler::fast_path({0, index}, upper);
  };
  const auto insert = [&](std::uint64_t first, const std::uint64_t* places, unsigned count) {
    for (unsigned k = 0; k < count; ++k) {
      __builtin_prefetch(row + places[smaller(k + kLookAhead, count - 1)], 1);
      const auto element = static_cast<T>(first + k);
      __builtin_memcpy(row + first + k, &element, sizeof element);
      __builtin_memmove(row + first + k, row + places[k], sizeof element);
      __builtin_memcpy(row + places[k], &element, sizeof element);
    }
  };
  if (size < kMinForSimd) {
    std::uint64_t places[kMinForSimd];
    for (unsigned first = 0; first < size; first += 4) {
      const detail::PhiloxBlock uppers = detail::philox_block(source.keys.item[0], source.stream, first / 4);
      WARPDICE_UNROLL
      for (unsigned slot = 0; slot < 4; ++slot) {
        const Pick pick = fast_path(first + slot, detail::word_of(uppers, slot), 0);
        places[first + slot] = pick.accepted ? pick.value : settle_one(first + slot);
      }
    }
    insert(0, places, static_cast<unsigned>(size));
    return;
  }
  for (std::uint64_t first = 0; first < size; first += kChunkSize) {
    runtime::allow_interrupt_at(first);
    const Chunk chunk{first, static_cast<unsigned>(smaller<std::uint64_t>(size - first, kChunkSize))};
    if (first < Sampler::kMaxFastPathChoices) {
      pick_tiles<std::uint64_t, false>(source, chunk, fast_path, settle_one, insert);
    } else {
      pick_tiles<std::uint64_t, true>(
          source, chunk,
          [](std::uint64_t index, std::uint32_t upper, std::uint32_t lower) {
            return attempt_with<Sampler>({0, index}, upper, lower);
          },
          settle_one, insert);
    }
  }
}

}  // namespace

bool fill_chunk(const WordRequest& request, Chunk chunk) {
  const Draws<std::uint32_t>& draws = request.draws;
  const BlockRange range{.key = detail::seed_key(draws.seed),
                         .stream = draws.stream,
                         .high_half = detail::high_half(block_number(draws, chunk.first_index / 4))};
  std::uint32_t* const out = draws.out + (chunk.first_index - draws.offset);
  if (chunk.count == kChunkSize) {
    consecutive_blocks(range, detail::low_half(chunk.first_index / 4), kChunkSize / 4, out);
    return true;
  }
  for_each_tile(chunk, 4, 4 * kTileBlocks, [&](Tile tile) {
    if (tile.skipped == 0 && tile.count % (4 * kBatchBlocks) == 0) {
      consecutive_blocks(range, tile.first_block, tile.blocks, out + tile.place);
      return;
    }
    alignas(64) std::uint32_t words[4 * kTileBlocks];
    consecutive_blocks(range, tile.first_block, tile.blocks, words);
    __builtin_memcpy(out + tile.place, words + tile.skipped, tile.count * sizeof(std::uint32_t));
  });
  return true;
}

bool fill_chunk(Tag<detail::WordsSampler> /*sampler*/, const ChunkJob& job) {
  return fill_chunk(
      WordRequest{{static_cast<std::uint32_t*>(job.out), job.chunk.count, job.seed, job.stream, job.chunk.first_index}},
      job.chunk);
}

bool fill_chunk(Tag<detail::IntegersSampler> /*sampler*/, const ChunkJob& job) {
  return fill_pick_chunk<detail::IntegersSampler>(job);
}

bool fill_chunk(Tag<detail::CategoricalSampler> /*sampler*/, const ChunkJob& job) {
  return fill_pick_chunk<detail::CategoricalSampler>(job);
}

bool fill_chunk(const PermutationRequest& request, Chunk chunk) {
  const Draws<void>& draws = request.draws;
  PickKeys source = keys_of(detail::DrawKind::integers, permutation_seed(draws.seed, draws.stream), 0);
  with_width(draws.width, [&]<class T>(T) {
    for (unsigned k = 0; k < chunk.count; ++k) {
      source.stream = chunk.first_index + k;
      shuffle(static_cast<T*>(draws.out) + (source.stream - draws.offset) * request.size, request.size, source);
    }
  });
  return true;
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
