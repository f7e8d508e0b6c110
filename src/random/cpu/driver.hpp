// The generic CPU driver: fills a chunk from any sampler's stages.
//
// Values that their first attempt does not settle are queued, and retried together at the end of the chunk.
#pragma once

#include <cstdint>

#include "random/cpu/stages.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {

template <class Real>
class ChunkFiller {
 public:
  /// `out` gets the chunk's values, which are those of the operands' elements from `first_element` on.
  struct Job {
    detail::DrawKind kind;
    std::uint64_t seed;
    std::uint64_t stream;
    Chunk chunk;
    std::uint64_t first_element;
    Real* out;
  };

  ChunkFiller(const SamplerCode<Real>& code, const Operands<Real>& operands, const Job& job)
      : code_(code),
        operands_(operands),
        job_(job),
        per_element_(has_arrays(operands)),
        group_(code.is_whole ? 4 : kWordsInABlock),
        sub_draws_(code.is_whole ? 2 * code.words : code.normals + code.words) {}

  /// Returns whether every element had valid parameters. Those that had not are NaN.
  __attribute__((noinline)) bool run() {
    for (int k = 0; k < kMostOperands; ++k) {
      const Real scalar =
          transformed<detail::ScalarFormulas<Real>>(operands_.item[k].transform, operands_.item[k].scalar);
      for (Real& element : rows_[k]) {
        element = scalar;
      }
    }
    if (!per_element_) {
      code_.prepare(rows_, Pack::kSize, setups_);
    }
    derive_keys(0);
    for_each_tile(job_.chunk, group_, kTileSize, [&](Tile tile) { fill_tile(tile); });
    for (std::uint32_t attempt = code_.first_retry; queued_ > 0; ++attempt) {
      derive_keys(attempt);
      retry_queue();
    }
    return all_valid_;
  }

 private:
  using F = SamplerFormulas<Real>;
  using Pack = typename F::Real;
  using Word = detail::WordOf<Real>;

  static constexpr unsigned kWordsInABlock = sizeof(detail::PhiloxBlock) / sizeof(Word);
  static constexpr unsigned kTileSize = kTileBlocks * kWordsInABlock;

  void derive_keys(std::uint32_t attempt) {
    for (int k = 0; k < sub_draws_; ++k) {
      keys_[k] = detail::sub_draw_key<Real>(job_.seed, job_.kind, static_cast<std::uint32_t>(k), attempt);
    }
  }

  [[nodiscard]] BlockRange range_of(int sub_draw, unsigned group) const {
    return {
        .key = keys_[sub_draw], .stream = job_.stream, .high_half = detail::high_half(job_.chunk.first_index / group)};
  }

  void fill_tile(Tile tile) {
    // The first input of a whole tile is made in the output, so that its cache misses hide behind Philox.
    const bool in_place = tile.count == kTileSize && !code_.is_whole;
    first_input_ = in_place ? reinterpret_cast<Word*>(job_.out + tile.place) : inputs_[0];
    if (code_.is_whole) {
      join_halves(tile);
    } else {
      for (int k = 0; k < sub_draws_; ++k) {
        Word* const input = k == 0 ? first_input_ : inputs_[k];
        consecutive_blocks(range_of(k, kWordsInABlock), tile.first_block, tile.blocks, input);
        if (k < code_.normals) {
          words_to_normals<Real>(input, tile.skipped + tile.count);
        }
      }
    }
    // Whole runs are written, so a ragged tile goes through a buffer.
    const bool ragged = tile.count % kRun != 0;
    evaluate(code_.first, tile.skipped, tile.count, ragged ? values_ : job_.out + tile.place,
             [&](unsigned k) { return tile.place + k; });
    if (ragged) {
      __builtin_memcpy(job_.out + tile.place, values_, tile.count * sizeof(Real));
    }
    if (code_.retry != nullptr) {
      enqueue(tile);
    }
  }

  void join_halves(Tile tile) {
    if constexpr (sizeof(Real) == 8) {
      alignas(64) std::uint32_t halves[2][kTileSize];
      for (int k = 0; k < code_.words; ++k) {
        consecutive_blocks(range_of(2 * k, 4), tile.first_block, tile.blocks, halves[0]);
        consecutive_blocks(range_of(2 * k + 1, 4), tile.first_block, tile.blocks, halves[1]);
        for (unsigned place = 0; place < 4 * tile.blocks; ++place) {
          inputs_[k][place] = detail::joined_halves(halves[0][place], halves[1][place]);
        }
      }
    }
  }

  /// One attempt at `count` values, rounded up to whole runs. Value k is at place_of(k) in the chunk.
  template <class PlaceOf>
  void evaluate(void (*stage)(const Batch<Real>&), unsigned skipped, unsigned count, Real* values,
                const PlaceOf& place_of) {
    const auto batch_from = [&](unsigned first, unsigned size) {
      Batch<Real> batch{setups_, per_element_ ? 1U : 0U, {}, size, values + first, unsettled_ + first / kRun};
      for (int k = 0; k < kMostInputs; ++k) {
        batch.inputs[k] = (k == 0 ? first_input_ : inputs_[k]) + skipped + first;
      }
      return batch;
    };
    if (!per_element_) {
      stage(batch_from(0, count));
      return;
    }
    for (unsigned run = 0; run < count; run += kRun) {
      const unsigned size = smaller(count - run, kRun);
      load_rows(size, [&](unsigned k) { return job_.first_element + place_of(run + k); });
      const std::uint64_t invalid = code_.prepare(rows_, kRun, setups_) & (~std::uint64_t{0} >> (kRun - size));
      stage(batch_from(run, kRun));
      unsettled_[run / kRun] &= ~invalid;
      for (std::uint64_t left = invalid; left != 0; left &= left - 1) {
        const Real nan = detail::no_value<Real>();
        __builtin_memcpy(values + run + __builtin_ctzll(left), &nan, sizeof nan);
        all_valid_ = false;
      }
    }
  }

  template <class ElementOf>
  void load_rows(unsigned size, const ElementOf& element_at) {
    for (int k = 0; k < kMostOperands; ++k) {
      const Operand<Real> operand = operands_.item[k];
      if (operand.array == nullptr) {
        continue;
      }
      Real* const __restrict row = rows_[k];
      if (operand.element == (sizeof(Real) == 4 ? Element::f32 : Element::f64) &&
          element_at(size - 1) - element_at(0) == size - 1) {
        __builtin_memcpy(row, static_cast<const Real*>(operand.array) + element_at(0), size * sizeof(Real));
      } else {
        for (unsigned lane = 0; lane < size; ++lane) {
          row[lane] = element_of<sizeof(Real) == 8>(operand, element_at(lane));
        }
      }
      for (unsigned lane = 0; operand.transform != Transform::none && lane < size; lane += Pack::kSize) {
        transformed<F>(operand.transform, Pack::load(row + lane)).store(row + lane);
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

  /// One more attempt at every queued value. Those that fail stay in the queue, in order.
  void retry_queue() {
    first_input_ = inputs_[0];
    unsigned kept = 0;
    for (unsigned done = 0; done < queued_; done += kTileBlocks) {
      const std::uint16_t* const places = queue_ + done;
      const unsigned count = smaller(queued_ - done, kTileBlocks);
      if (code_.is_whole) {
        gather_whole_blocks(places, count);
      } else {
        gather_slots(places, count);
      }
      evaluate(code_.retry, 0, count, values_, [&](unsigned k) { return places[k]; });
      Real* const out = job_.out;
      for (unsigned k = 0; k < count; ++k) {
        const std::uint16_t place = places[k];
        __builtin_memcpy(out + place, values_ + k, sizeof(Real));
        queue_[kept] = place;
        kept += (unsettled_[k / kRun] >> (k % kRun)) & 1U;
      }
    }
    queued_ = kept;
  }

  void gather_slots(const std::uint16_t* places, unsigned count) {
    const std::uint64_t first_index = job_.chunk.first_index;
    const auto slot_of = [&](unsigned k) { return static_cast<unsigned>((first_index + places[k]) % kWordsInABlock); };
    for (unsigned k = 0; k < count; ++k) {
      block_numbers_[k] = detail::low_half((first_index + places[k]) / kWordsInABlock);
    }
    for (int sub_draw = 0; sub_draw < sub_draws_; ++sub_draw) {
      scattered_blocks(range_of(sub_draw, kWordsInABlock), block_numbers_, count, blocks_);
      Word* const input = inputs_[sub_draw];
      if (sub_draw < code_.normals) {
        for (unsigned k = 0; k < count; ++k) {
          __builtin_memcpy(input + 2 * k, blocks_ + k * kWordsInABlock + (slot_of(k) & ~1U), 2 * sizeof(Word));
        }
        words_to_normals<Real>(input, 2 * count);
        for (unsigned k = 0; k < count; ++k) {
          input[k] = input[2 * k + slot_of(k) % 2];
        }
      } else {
        for (unsigned k = 0; k < count; ++k) {
          input[k] = blocks_[k * kWordsInABlock + slot_of(k)];
        }
      }
    }
  }

  void gather_whole_blocks(const std::uint16_t* places, unsigned count) {
    if constexpr (sizeof(Real) == 8) {
      for (unsigned k = 0; k < count; ++k) {
        block_numbers_[k] = detail::low_half(job_.chunk.first_index + places[k]);
      }
      scattered_blocks(range_of(0, 1), block_numbers_, count, blocks_);
      for (unsigned k = 0; k < 2 * count; ++k) {
        // A word's upper half comes first.
        inputs_[k % 2][k / 2] = (blocks_[k] << 32) | (blocks_[k] >> 32);
      }
    }
  }

  const SamplerCode<Real>& code_;
  const Operands<Real>& operands_;
  Job job_;
  bool per_element_;
  unsigned group_;
  int sub_draws_;
  bool all_valid_ = true;
  unsigned queued_ = 0;
  Word* first_input_ = nullptr;
  detail::PhiloxKey keys_[kMostInputs] = {};

  // Stages run past the last value into whatever these hold, and those lanes are dropped. The arrays
  // that they read that far start as zeros, so that no lane is ever indeterminate.
  alignas(64) Word inputs_[kMostInputs][kTileSize + kRun] = {};
  alignas(64) std::uint32_t block_numbers_[kTileBlocks] = {};
  alignas(64) Word blocks_[kTileSize];
  alignas(64) Real values_[kTileSize];
  alignas(64) ParameterRows<Real> rows_;
  alignas(64) unsigned char setups_[kMostSetupFields * kRun * sizeof(Real)];
  std::uint64_t unsettled_[kTileSize / kRun];
  std::uint16_t queue_[kChunkSize + kRun];
};

}  // namespace warpdice::random::cpu::WARPDICE_ISA
