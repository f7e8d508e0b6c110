// The generic CPU driver: fills a chunk from any sampler.
//
// It goes tile by tile, each stage a short loop over arrays in the first-level cache. Values that their
// first attempt does not settle are queued, and retried together at the end of the chunk.
//
// Nothing here may call an inline function of the standard library: the linker could keep this file's
// AVX copy of it for the whole program.
#pragma once

#include <cstdint>

#include "random/cpu/kernels.hpp"
#include "random/cpu/noise.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {

inline constexpr unsigned kSamplerParts = 2;
inline constexpr unsigned kTileBlocks = 256;

/// Values are evaluated in runs of this many, a bit of one word for each.
inline constexpr unsigned kRun = 64;

static_assert(kTileBlocks % kBatchBlocks == 0);

constexpr unsigned smaller(unsigned a, unsigned b) { return a < b ? a : b; }

/// A stretch of a chunk that does not cross a multiple of the tile size.
struct Tile {
  unsigned place;  // in the chunk
  unsigned count;
  unsigned skipped;  // slots of the first block that come before it
  std::uint32_t first_block;
  unsigned blocks;
};

template <class T, class Visitor>
WARPDICE_FUNCTION void for_each_tile(Chunk chunk, const Visitor& visit) {
  constexpr unsigned kGroup = detail::kGroupSize<T>;
  constexpr unsigned kTileSize = kTileBlocks * kGroup;
  for (unsigned place = 0; place < chunk.count;) {
    const std::uint64_t index = chunk.first_index + place;
    const unsigned count = smaller(chunk.count - place, kTileSize - static_cast<unsigned>(index % kTileSize));
    const auto skipped = static_cast<unsigned>(index % kGroup);
    visit(Tile{.place = place,
               .count = count,
               .skipped = skipped,
               .first_block = detail::low_half(index / kGroup),
               .blocks = (skipped + count + kGroup - 1) / kGroup});
    place += count;
  }
}

template <class Sampler, class Real, bool PerElement>
class ChunkFiller {
 public:
  ChunkFiller(const Request<Real>& request, Chunk chunk)
      : request_(request), chunk_(chunk), first_element_(chunk.first_index - request.draws.offset) {}

  /// Returns whether every element had valid parameters.
  bool run() {
    const auto keys = detail::attempt_keys<Sampler, Real>(request_.draws.seed, 0);
    for_each_tile<Real>(chunk_, [&](Tile tile) { fill_tile(keys, tile); });
    if constexpr (Sampler::kRejects) {
      for (std::uint32_t attempt = Sampler::kFirstRetry; queued_ > 0; ++attempt) {
        retry_queue(detail::attempt_keys<Sampler, Real>(request_.draws.seed, attempt));
      }
    }
    return all_valid_;
  }

 private:
  using F = PackFormulas<Real, kSamplerParts>;
  using Pack = typename F::Real;
  using Word = detail::WordOf<Real>;
  using Keys = detail::Keys<Sampler>;

  static constexpr unsigned kGroup = detail::kGroupSize<Real>;
  static constexpr unsigned kTileSize = kTileBlocks * kGroup;
  static constexpr unsigned kQueueSize = Sampler::kRejects ? kChunkSize + kRun : 1;

  /// Where a stretch of values finds its parameters, if there are arrays.
  struct Rows {
    const Real* first = nullptr;
    const Real* second = nullptr;
  };

  [[nodiscard]] Real* out() const { return request_.draws.out + first_element_; }

  [[nodiscard]] BlockRange range_of(detail::PhiloxKey key) const {
    return {.key = key, .stream = request_.draws.stream, .high_half = detail::high_half(chunk_.first_index / kGroup)};
  }

  void fill_tile(const Keys& keys, Tile tile) {
    const unsigned padded = (tile.count + kRun - 1) / kRun * kRun;
    for (int sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
      consecutive_blocks(range_of(keys.item[sub_draw]), tile.first_block, tile.blocks, noise_[sub_draw]);
      if (sub_draw < Sampler::kNormals) {
        words_to_normals<Real>(noise_[sub_draw], tile.skipped + tile.count);
      }
    }
    Rows rows;
    if constexpr (PerElement) {
      rows = {tile_row(request_.operands.first, tile, padded, first_row_),
              tile_row(request_.operands.second, tile, padded, second_row_)};
    }
    // Whole runs are written, so a ragged tile goes through a buffer.
    const bool ragged = padded != tile.count;
    evaluate<true>(tile.skipped, rows, tile.count, ragged ? values_ : out() + tile.place);
    if (ragged) {
      __builtin_memcpy(out() + tile.place, values_, tile.count * sizeof(Real));
    }
    if constexpr (Sampler::kRejects) {
      enqueue(tile);
    }
  }

  /// A parameter of a tile's values, readable to the end of the last run.
  const Real* tile_row(Operand<Real> operand, Tile tile, unsigned padded, Real* spare) const {
    if (operand.array == nullptr) {
      for (unsigned k = 0; k < padded; ++k) {
        spare[k] = operand.scalar;
      }
      return spare;
    }
    const Real* const row = operand.array + first_element_ + tile.place;
    if (padded == tile.count) {
      return row;
    }
    for (unsigned k = 0; k < padded; ++k) {
      spare[k] = row[smaller(k, tile.count - 1)];
    }
    return spare;
  }

  WARPDICE_FUNCTION typename F::Noise noise_at(unsigned place) const {
    typename F::Noise noise{};
    for (int k = 0; k < Sampler::kNormals; ++k) {
      noise.normal[k] = Pack::load(noise_[k] + place);
    }
    for (int k = 0; k < Sampler::kWords; ++k) {
      noise.word[k] = F::Word::load(noise_[Sampler::kNormals + k] + place);
    }
    return noise;
  }

  /// Makes one pack of values, and returns a bit for each that is not settled.
  template <bool First, class Setup>
  static WARPDICE_FUNCTION std::uint64_t attempt_pack(const Setup& setup, const typename F::Noise& noise, Pack& value) {
    if constexpr (Sampler::kRejects) {
      const auto attempt =
          First ? detail::first_attempt<Sampler, F>(setup, noise) : Sampler::template attempt<F>(setup, noise);
      value = attempt.value;
      return attempt.accepted.clear_bits();
    } else {
      value = Sampler::template value<F>(setup, noise);
      return 0;
    }
  }

  /// One attempt at `count` values, rounded up to whole runs, from noise_. Marks the unsettled in unsettled_.
  template <bool First>
  __attribute__((noinline)) void evaluate(unsigned skipped, Rows rows, unsigned count, Real* values) {
    const Operands<Real> operands = request_.operands;
    const auto shared_setup =
        Sampler::template setup<F>(typename F::Parameters{operands.first.scalar, operands.second.scalar});
    for (unsigned run = 0; run < count; run += kRun) {
      std::uint64_t unsettled = 0;
#pragma GCC unroll 1
      for (unsigned lane = 0; lane < kRun; lane += Pack::kSize) {
        const unsigned place = run + lane;
        Pack value;
        if constexpr (PerElement) {
          const Pack second = Pack::load(rows.second + place);
          const typename F::Parameters parameters{Pack::load(rows.first + place),
                                                  operands.second_is_rate ? div(Pack(1), second) : second};
          const auto valid = Sampler::template valid<F>(parameters);
          const std::uint64_t invalid = valid.clear_bits();
          const auto setup = Sampler::template setup<F>(parameters);
          unsettled |= (attempt_pack<First>(setup, noise_at(skipped + place), value) & ~invalid) << lane;
          value = choose(valid, value, F::not_a_number());
          all_valid_ = all_valid_ && invalid == 0;
        } else {
          unsettled |= attempt_pack<First>(shared_setup, noise_at(skipped + place), value) << lane;
        }
        value.store(values + place);
      }
      if constexpr (Sampler::kRejects) {
        unsettled_[run / kRun] = unsettled;
      }
    }
  }

  void enqueue(Tile tile) {
    if (const unsigned ragged = tile.count % kRun; ragged != 0) {
      unsettled_[tile.count / kRun] &= (std::uint64_t{1} << ragged) - 1;
    }
    unsigned queued = queued_;
    for (unsigned run = 0; run < tile.count; run += kRun) {
      std::uint64_t bits = unsettled_[run / kRun];
      std::uint16_t* entry = queue_ + queued;
      queued += static_cast<unsigned>(__builtin_popcountll(bits));
      // Writing four at a time, wanted or not, makes the loop's branch predictable.
      do {
        WARPDICE_UNROLL
        for (int k = 0; k < 4; ++k) {
          const auto lowest = static_cast<unsigned>(__builtin_ctzll(bits | (std::uint64_t{1} << 63)));
          *entry++ = static_cast<std::uint16_t>(tile.place + run + lowest);
          bits &= bits - 1;
        }
      } while (bits != 0);
    }
    queued_ = queued;
  }

  /// One more attempt at every queued value. Those that fail stay in the queue.
  void retry_queue(const Keys& keys) {
    unsigned kept = 0;
    for (unsigned done = 0; done < queued_; done += kTileBlocks) {
      const std::uint16_t* const places = queue_ + done;
      const unsigned count = smaller(queued_ - done, kTileBlocks);
      gather_noise(keys, places, count);
      if constexpr (PerElement) {
        gather_parameters(places, count);
      }
      evaluate<false>(0, {first_row_, second_row_}, count, values_);
      Real* const chunk_out = out();
      for (unsigned k = 0; k < count; ++k) {
        const std::uint16_t place = places[k];
        __builtin_memcpy(chunk_out + place, values_ + k, sizeof(Real));
        queue_[kept] = place;
        kept += (unsettled_[k / kRun] >> (k % kRun)) & 1U;
      }
    }
    queued_ = kept;
  }

  void gather_noise(const Keys& keys, const std::uint16_t* places, unsigned count) {
    const std::uint64_t first_index = chunk_.first_index;
    const auto slot_of = [&](unsigned k) { return static_cast<unsigned>((first_index + places[k]) % kGroup); };
    for (unsigned k = 0; k < count; ++k) {
      block_numbers_[k] = detail::low_half((first_index + places[k]) / kGroup);
    }
    for (int sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
      scattered_blocks(range_of(keys.item[sub_draw]), block_numbers_, count, blocks_);
      Word* const noise = noise_[sub_draw];
      if (sub_draw < Sampler::kNormals) {
        for (unsigned k = 0; k < count; ++k) {
          __builtin_memcpy(noise + 2 * k, blocks_ + k * kGroup + (slot_of(k) & ~1U), 2 * sizeof(Word));
        }
        words_to_normals<Real>(noise, 2 * count);
        for (unsigned k = 0; k < count; ++k) {
          noise[k] = noise[2 * k + slot_of(k) % 2];
        }
      } else {
        for (unsigned k = 0; k < count; ++k) {
          noise[k] = blocks_[k * kGroup + slot_of(k)];
        }
      }
    }
  }

  void gather_parameters(const std::uint16_t* places, unsigned count) {
    for (unsigned k = 0; k < (count + kRun - 1) / kRun * kRun; ++k) {
      const std::uint64_t element = first_element_ + places[smaller(k, count - 1)];
      first_row_[k] = element_of(request_.operands.first, element);
      second_row_[k] = element_of(request_.operands.second, element);
    }
  }

  const Request<Real>& request_;
  Chunk chunk_;
  std::uint64_t first_element_;
  bool all_valid_ = true;
  unsigned queued_ = 0;

  // Stages run past the last value into whatever these hold, and those lanes are dropped. The arrays
  // that they read that far start as zeros, so that no lane is ever indeterminate.
  alignas(64) Word noise_[Sampler::kSubDraws][kTileSize + kRun] = {};
  alignas(64) std::uint32_t block_numbers_[Sampler::kRejects ? kTileBlocks : 1] = {};
  alignas(64) Word blocks_[Sampler::kRejects ? kTileSize : 1];
  alignas(64) Real values_[kTileSize];
  alignas(64) Real first_row_[PerElement ? kTileSize : 1];
  alignas(64) Real second_row_[PerElement ? kTileSize : 1];
  std::uint64_t unsettled_[kTileSize / kRun];
  std::uint16_t queue_[kQueueSize];
};

}  // namespace warpdice::random::cpu::WARPDICE_ISA
