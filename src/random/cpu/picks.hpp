// The driver of integers that take one word each. A plain loop, which the compiler can vectorise, makes nearly all of
// a tile's. The few that it leaves unsettled go to the scalar driver.
#pragma once

#include "random/cpu/tiles.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {

using detail::Pick;

inline constexpr unsigned kPickTileSize = 4 * kTileBlocks;

struct PickKeys {
  detail::FixedArray<detail::PhiloxKey, 2> keys;
  std::uint64_t seed;
  std::uint64_t stream;
};

inline PickKeys keys_of(detail::DrawKind kind, std::uint64_t seed, std::uint64_t stream) {
  return {
      {detail::sub_draw_key<double>(seed, kind, 0, 0), detail::sub_draw_key<double>(seed, kind, 1, 0)}, seed, stream};
}

template <class Sampler>
__attribute__((noinline)) std::uint64_t settle(const detail::Setup<Sampler, double>& setup, const PickKeys& source,
                                               std::uint64_t index) {
  return static_cast<std::uint64_t>(detail::draw<Sampler, double>(setup, source.seed, source.stream, index));
}

/// Calls take(first index, values, count) for each tile. pick(index, word) may read the word's lower half if Full.
template <class Value, bool Full, class PickFunction, class Settle, class Take>
WARPDICE_FUNCTION void pick_tiles(const PickKeys& source, Chunk chunk, const PickFunction pick,
                                  const Settle& settle_one, const Take& take) {
  alignas(64) std::uint32_t halves[2][kPickTileSize];
  alignas(64) Value values[kPickTileSize];
  alignas(64) std::uint32_t settled[kPickTileSize + kLanes<std::uint32_t>];
  for_each_tile(chunk, 4, kPickTileSize, [&](Tile tile) __attribute__((always_inline)) {
    for (unsigned half = 0; half < (Full ? 2U : 1U); ++half) {
      consecutive_blocks({source.keys.item[half], source.stream, detail::high_half(chunk.first_index / 4)},
                         tile.first_block, tile.blocks, halves[half]);
    }
    const std::uint64_t first = chunk.first_index + tile.place;
    const std::uint32_t* const uppers = halves[0] + tile.skipped;
    const std::uint32_t* const lowers = halves[1] + tile.skipped;
    std::uint32_t all_settled = 1;
    for (std::size_t k = 0; k < tile.count; ++k) {
      // Not const, or g++ would keep it in memory and not vectorise.
      Pick made = pick(first + k, uppers[k], Full ? lowers[k] : 0);
      values[k] = static_cast<Value>(made.value);
      settled[k] = made.accepted ? 1 : 0;
      all_settled &= settled[k];
    }
    store_vector(settled + tile.count, Words{} + 1);
    for (unsigned place = 0; all_settled == 0 && place < tile.count; place += kLanes<std::uint32_t>) {
      for (std::uint64_t left = lane_bits(load_vector<std::uint32_t>(settled + place) == 0); left != 0;
           left &= left - 1) {
        const unsigned k = place + static_cast<unsigned>(__builtin_ctzll(left));
        values[k] = static_cast<Value>(settle_one(first + k));
      }
    }
    take(first, values, tile.count);
  });
}

template <bool Full, class PickFunction, class Settle>
WARPDICE_FUNCTION void fill_picks(const ChunkJob& job, const PickKeys& source, const PickFunction& pick,
                                  const Settle& settle_one) {
  const auto store = [&](std::uint64_t first, const auto* values, unsigned count) {
    store_integers(job, first - job.chunk.first_index, values, count);
  };
  // A register holds twice as many narrow values.
  if (!Full && job.width <= 4) {
    pick_tiles<std::uint32_t, Full>(source, job.chunk, pick, settle_one, store);
  } else {
    pick_tiles<std::uint64_t, Full>(source, job.chunk, pick, settle_one, store);
  }
}

template <class Sampler>
WARPDICE_FUNCTION Pick attempt_with(const typename Sampler::Setup& setup, std::uint32_t upper, std::uint32_t lower) {
  return Sampler::template attempt<detail::ScalarFormulas<double>>(setup, {{}, {detail::joined_halves(upper, lower)}});
}

template <class Sampler>
void pick_with_setup(const ChunkJob& job) {
  const auto setup = setup_in<typename Sampler::Setup>(*job.setup);
  const PickKeys source = keys_of(Sampler::kKind, job.seed, job.stream);
  const auto settle_one = [&](std::uint64_t index) { return settle<Sampler>(setup, source, index); };
  if (Sampler::has_fast_path(setup)) {
    fill_picks<false>(
        job, source,
        [setup](std::uint64_t, std::uint32_t upper, std::uint32_t) { return Sampler::fast_path(setup, upper); },
        settle_one);
  } else {
    fill_picks<true>(
        job, source,
        [setup](std::uint64_t, std::uint32_t upper, std::uint32_t lower) {
          return attempt_with<Sampler>(setup, upper, lower);
        },
        settle_one);
  }
}

template <class Sampler>
bool pick_with_arrays(const ChunkJob& given) {
  using Input = InputOf<Sampler, double>;
  const ChunkJob job = given;
  const auto setup_at = [&](std::uint64_t index) {
    Inputs<Input> inputs{};
    WARPDICE_UNROLL
    for (int k = 0; k < kMaxParameters; ++k) {
      const auto* const array = k < Sampler::kParameters ? static_cast<const Input*>(job.arrays[k]) : nullptr;
      inputs.item[k] = array != nullptr ? array[index - job.chunk.first_index] : as<Input>(job.numbers[k]);
    }
    return setup_for<Sampler, double>(inputs, job.target);
  };
  const PickKeys source = keys_of(Sampler::kKind, job.seed, job.stream);
  bool all_valid = true;
  fill_picks<true>(
      given, source,
      [&](std::uint64_t index, std::uint32_t upper, std::uint32_t lower) {
        const auto element = setup_at(index);
        return element.valid ? attempt_with<Sampler>(element.setup, upper, lower) : Pick{0, false};
      },
      [&](std::uint64_t index) {
        const auto element = setup_at(index);
        all_valid = all_valid && element.valid;
        return element.valid ? settle<Sampler>(element.setup, source, index) : detail::no_value<std::uint64_t>();
      });
  return all_valid;
}

template <class Sampler>
bool fill_pick_chunk(const ChunkJob& job) {
  if constexpr (Sampler::kParameters > 0) {
    if (has_arrays(job)) {
      return pick_with_arrays<Sampler>(job);
    }
  }
  pick_with_setup<Sampler>(job);
  return true;
}

/// Fills the chunk from the job's edges. `settle_one` draws a value that they leave undecided.
void fill_from_edges(const ChunkJob& job, detail::DrawKind kind,
                     std::uint64_t (*settle_one)(const ChunkJob& job, std::uint64_t index));

template <class Sampler>
void fill_from_search(const ChunkJob& job) {
  fill_from_edges(job, Sampler::kKind, [](const ChunkJob& own, std::uint64_t index) {
    return settle<Sampler>(setup_in<detail::Setup<Sampler, double>>(*own.setup), {{}, own.seed, own.stream}, index);
  });
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
