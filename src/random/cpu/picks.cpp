// Whole numbers that take one word each. A plain loop, which the compiler can vectorise, makes nearly all of a tile's.
// The few that it leaves unsettled go to the scalar driver.
#include "random/cpu/tiles.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

using detail::Pick;

constexpr unsigned kTileSize = 4 * kTileBlocks;

struct Source {
  detail::Few<detail::PhiloxKey, 2> keys;
  std::uint64_t seed;
  std::uint64_t stream;
};

Source source_of(detail::DrawKind kind, std::uint64_t seed, std::uint64_t stream) {
  return {
      {detail::sub_draw_key<double>(seed, kind, 0, 0), detail::sub_draw_key<double>(seed, kind, 1, 0)}, seed, stream};
}

template <class Sampler>
__attribute__((noinline)) std::uint64_t settle(const detail::Setup<Sampler, double>& setup, const Source& source,
                                               std::uint64_t index) {
  return static_cast<std::uint64_t>(detail::draw<Sampler, double>(setup, source.seed, source.stream, index));
}

/// Calls take(first index, values, count) for each tile. pick(index, word) may read the word's lower half if Whole.
template <class Value, bool Whole, class PickFunction, class Settle, class Take>
WARPDICE_FUNCTION void pick_tiles(const Source& source, Chunk chunk, const PickFunction pick, const Settle& settle_one,
                                  const Take& take) {
  alignas(64) std::uint32_t halves[2][kTileSize];
  alignas(64) Value values[kTileSize];
  alignas(64) std::uint32_t settled[kTileSize + kLanes<std::uint32_t>];
  for_each_tile(chunk, 4, kTileSize, [&](Tile tile) __attribute__((always_inline)) {
    for (unsigned half = 0; half < (Whole ? 2U : 1U); ++half) {
      consecutive_blocks({source.keys.item[half], source.stream, detail::high_half(chunk.first_index / 4)},
                         tile.first_block, tile.blocks, halves[half]);
    }
    const std::uint64_t first = chunk.first_index + tile.place;
    const std::uint32_t* const uppers = halves[0] + tile.skipped;
    const std::uint32_t* const lowers = halves[1] + tile.skipped;
    std::uint32_t all_settled = 1;
    for (std::size_t k = 0; k < tile.count; ++k) {
      // Not const, or g++ would keep it in memory and not vectorise.
      Pick made = pick(first + k, uppers[k], Whole ? lowers[k] : 0);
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

template <bool Whole, class PickFunction, class Settle>
WARPDICE_FUNCTION void fill_picks(const Draws<void>& draws, const Source& source, Chunk chunk, const PickFunction& pick,
                                  const Settle& settle_one) {
  const auto store = [&](std::uint64_t first, const auto* values, unsigned count) {
    store_wholes(draws, first - draws.offset, values, count);
  };
  // A register holds twice as many narrow values.
  if (!Whole && draws.width <= 4) {
    pick_tiles<std::uint32_t, Whole>(source, chunk, pick, settle_one, store);
  } else {
    pick_tiles<std::uint64_t, Whole>(source, chunk, pick, settle_one, store);
  }
}

template <class Sampler>
WARPDICE_FUNCTION Pick attempt_with(const typename Sampler::Setup& setup, std::uint32_t upper, std::uint32_t lower) {
  return Sampler::template attempt<detail::ScalarFormulas<double>>(setup,
                                                                   {{}, {detail::joined_halves(upper, lower), 0}});
}

template <class Sampler>
bool fill_with_setup(const Draws<void>& draws, const typename Sampler::Setup setup, Chunk chunk) {
  const Source source = source_of(Sampler::kKind, draws.seed, draws.stream);
  const auto settle_one = [&](std::uint64_t index) { return settle<Sampler>(setup, source, index); };
  if (Sampler::can_glance(setup)) {
    fill_picks<false>(
        draws, source, chunk,
        [setup](std::uint64_t, std::uint32_t upper, std::uint32_t) { return Sampler::glance(setup, upper); },
        settle_one);
  } else {
    fill_picks<true>(
        draws, source, chunk,
        [setup](std::uint64_t, std::uint32_t upper, std::uint32_t lower) {
          return attempt_with<Sampler>(setup, upper, lower);
        },
        settle_one);
  }
  return true;
}

template <class Sampler, class AnyOperands>
bool fill_with_arrays(const Draws<void>& draws, const AnyOperands operands, Chunk chunk) {
  const Source source = source_of(Sampler::kKind, draws.seed, draws.stream);
  bool all_valid = true;
  fill_picks<true>(
      draws, source, chunk,
      [&](std::uint64_t index, std::uint32_t upper, std::uint32_t lower) {
        const auto element = element_setup<Sampler>(operands, index - draws.offset);
        return element.valid ? attempt_with<Sampler>(element.setup, upper, lower) : Pick{0, false};
      },
      [&](std::uint64_t index) {
        const auto element = element_setup<Sampler>(operands, index - draws.offset);
        all_valid = all_valid && element.valid;
        return element.valid ? settle<Sampler>(element.setup, source, index) : detail::no_value<std::uint64_t>();
      });
  return all_valid;
}

template <class Sampler>
void fill_from_table(const TableRequest& request, Chunk chunk) {
  const Draws<void>& draws = request.counts.draws;
  const Source source = source_of(Sampler::kKind, draws.seed, draws.stream);
  const auto setup = element_setup<Sampler>(request.counts.operands, 0).setup;
  fill_picks<false>(
      draws, source, chunk,
      [cells = request.table.cell, origin = request.origin](std::uint64_t, std::uint32_t upper, std::uint32_t) {
        return origin.pick(cells[upper >> (32 - CountTable::kBits)]);
      },
      [&](std::uint64_t index) { return settle<Sampler>(setup, source, index); });
}

/// Fisher and Yates's shuffle, inside out: element i takes a place from 0 to i, and what was there moves to place i.
template <class T>
void shuffle(T* row, std::uint64_t size, const Source& source) {
  using Sampler = detail::IntegersSampler;
  constexpr unsigned kFewestForSimd = 24;
  constexpr unsigned kLookAhead = 32;
  const auto settle_one = [&](std::uint64_t index) { return settle<Sampler>({0, index}, source, index); };
  const auto glance = [](std::uint64_t index, std::uint32_t upper, std::uint32_t) {
    return Sampler::glance({0, index}, upper);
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
  if (size < kFewestForSimd) {
    std::uint64_t places[kFewestForSimd];
    for (unsigned first = 0; first < size; first += 4) {
      const detail::PhiloxBlock uppers = detail::philox_block(source.keys.item[0], source.stream, first / 4);
      WARPDICE_UNROLL
      for (unsigned slot = 0; slot < 4; ++slot) {
        const Pick pick = glance(first + slot, detail::word_of(uppers, slot), 0);
        places[first + slot] = pick.accepted ? pick.value : settle_one(first + slot);
      }
    }
    insert(0, places, static_cast<unsigned>(size));
    return;
  }
  for (std::uint64_t first = 0; first < size; first += kChunkSize) {
    runtime::allow_interrupt_at(first);
    const Chunk chunk{first, static_cast<unsigned>(smaller<std::uint64_t>(size - first, kChunkSize))};
    if (first < Sampler::kMostChoicesAtAGlance) {
      pick_tiles<std::uint64_t, false>(source, chunk, glance, settle_one, insert);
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

bool fill_chunk(const PickRequest<detail::IntegersSampler>& request, Chunk chunk) {
  return fill_with_setup<detail::IntegersSampler>(request.draws, request.setup, chunk);
}

bool fill_chunk(const PickRequest<detail::CategoricalSampler>& request, Chunk chunk) {
  return fill_with_setup<detail::CategoricalSampler>(request.draws, request.setup, chunk);
}

bool fill_chunk(const IntegerArraysRequest& request, Chunk chunk) {
  return fill_with_arrays<detail::IntegersSampler>(request.draws, request.operands, chunk);
}

bool fill_bernoulli_chunk(const CountRequest& request, Chunk chunk) {
  using Sampler = detail::BernoulliSampler;
  return has_arrays(request.operands)
             ? fill_with_arrays<Sampler>(request.draws, request.operands, chunk)
             : fill_with_setup<Sampler>(request.draws, element_setup<Sampler>(request.operands, 0).setup, chunk);
}

bool fill_chunk(const TableRequest& request, Chunk chunk) {
  if (request.counts.kind == detail::DrawKind::poisson) {
    fill_from_table<detail::PoissonSampler>(request, chunk);
  } else {
    fill_from_table<detail::BinomialSampler>(request, chunk);
  }
  return true;
}

bool fill_chunk(const PermutationRequest& request, Chunk chunk) {
  const Draws<void>& draws = request.draws;
  Source source = source_of(detail::DrawKind::integers, permutation_seed(draws), 0);
  with_width(draws.width, [&]<class T>(T) {
    for (unsigned k = 0; k < chunk.count; ++k) {
      source.stream = chunk.first_index + k;
      shuffle(static_cast<T*>(draws.out) + (source.stream - draws.offset) * request.size, request.size, source);
    }
  });
  return true;
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
