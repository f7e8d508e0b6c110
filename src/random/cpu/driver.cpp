// The generic CPU driver: fills a chunk from any sampler's stages.
//
// Values that their first attempt does not settle are queued, and retried together at the end of the chunk.
#include <cstdint>

#include "random/cpu/direct.hpp"
#include "random/cpu/stages.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

/// Blocks with each of their words in an array of its own.
struct BlockColumns {
  alignas(64) std::uint32_t word[4][kTileBlocks];
};

/// `numbers` is read up to the end of the last batch.
__attribute__((noinline)) void scattered_blocks(BlockRange range, const std::uint32_t* numbers, unsigned count,
                                                BlockColumns& out) {
  make_blocks(
      range, count, [&](unsigned block) { return first_products(load_vector<std::uint32_t>(numbers + block)); },
      OneKey{},
      [&](unsigned block, const LastRound& round) __attribute__((always_inline)) {
        const BlockVector made =
            end_round({Words{}, round.before.q.low(), Words{}, round.before.p.low()}, round.last, round.k0, round.k1);
        store_vector(out.word[0] + block, made.c0);
        store_vector(out.word[1] + block, made.c1);
        store_vector(out.word[2] + block, swapped(made.c2));
        store_vector(out.word[3] + block, swapped(made.c3));
      });
}

template <class Real>
class ChunkFiller {
 public:
  ChunkFiller(const SamplerCode<Real>& code, const ChunkJob& job, Real* out)
      : code_(code),
        job_(job),
        out_(out),
        per_element_(has_arrays(job)),
        group_(code.is_integer ? 4 : kWordsInABlock),
        sub_draws_(code.is_integer ? 2 * code.words : code.normals + code.words) {
    __builtin_memset(inputs_, 0, static_cast<unsigned>(code.normals + code.words) * sizeof inputs_[0]);
  }

  /// Returns whether every element had valid parameters. Those that had not are NaN.
  __attribute__((noinline)) bool run() {
    for (int k = 0; k < kMaxParameters; ++k) {
      const Real scalar = as<Real>(job_.numbers[k]);
      for (Real& element : rows_[k]) {
        element = scalar;
      }
    }
    if (!per_element_) {
      code_.prepare(rows_, Pack::kSize, false, setups_);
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
      keys_[k] = detail::sub_draw_key<Real>(job_.seed, code_.kind, static_cast<std::uint32_t>(k), attempt);
    }
  }

  [[nodiscard]] BlockRange range_of(int sub_draw, unsigned group) const {
    return {
        .key = keys_[sub_draw], .stream = job_.stream, .high_half = detail::high_half(job_.chunk.first_index / group)};
  }

  void fill_tile(Tile tile) {
    // The first input of a whole tile is made in the output, so that its cache misses hide behind Philox.
    const bool in_place = tile.count == kTileSize && !code_.is_integer;
    first_input_ = in_place ? reinterpret_cast<Word*>(out_ + tile.place) : inputs_[0];
    if (code_.is_integer) {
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
    evaluate(code_.first, tile.skipped, tile.count, ragged ? values_ : out_ + tile.place,
             [&](unsigned k) { return tile.place + k; });
    if (ragged) {
      __builtin_memcpy(out_ + tile.place, values_, tile.count * sizeof(Real));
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
      for (int k = 0; k < kMaxInputs; ++k) {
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
      load_rows(size, [&](unsigned k) { return place_of(run + k); });
      const std::uint64_t invalid =
          code_.prepare(rows_, kRun, job_.target.dtype == DType::i32, setups_) & (~std::uint64_t{0} >> (kRun - size));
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
    for (int k = 0; k < kMaxParameters; ++k) {
      const auto* const array = static_cast<const Real*>(job_.arrays[k]);
      if (array == nullptr) {
        continue;
      }
      Real* const __restrict row = rows_[k];
      if (unsigned{element_at(size - 1)} - element_at(0) == size - 1) {
        __builtin_memcpy(row, array + element_at(0), size * sizeof(Real));
      } else {
        for (unsigned lane = 0; lane < size; ++lane) {
          row[lane] = array[element_at(lane)];
        }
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
      if (code_.is_integer) {
        gather_integer_blocks(places, count);
      } else {
        gather_slots(places, count);
      }
      evaluate(code_.retry, 0, count, values_, [&](unsigned k) { return places[k]; });
      Real* const out = out_;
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
    // A chunk's blocks share the upper half of their numbers, so the lower half cannot carry.
    const std::uint32_t first_block = detail::low_half(job_.chunk.first_index / kWordsInABlock);
    const std::uint32_t first_slot = job_.chunk.first_index % kWordsInABlock;
    const unsigned padded = rounded_up(count, Pack::kSize);
    alignas(64) Word slots[kTileBlocks];
    __builtin_memset(slots + padded - Pack::kSize, 0, sizeof(Pack));
    for (std::size_t k = 0; k < count; ++k) {
      block_numbers_[k] = first_block + (first_slot + places[k]) / kWordsInABlock;
      slots[k] = (first_slot + places[k]) % kWordsInABlock;
    }
    for (int sub_draw = 0; sub_draw < sub_draws_; ++sub_draw) {
      scattered_blocks(range_of(sub_draw, kWordsInABlock), block_numbers_, count, blocks_);
      alignas(64) Word pairs[2][kTileBlocks];
      for (std::size_t k = 0; k < padded; ++k) {
        const std::uint32_t c0 = blocks_.word[0][k];
        const std::uint32_t c1 = blocks_.word[1][k];
        const std::uint32_t c2 = blocks_.word[2][k];
        const std::uint32_t c3 = blocks_.word[3][k];
        if constexpr (sizeof(Real) == 4) {
          pairs[0][k] = slots[k] < 2 ? c0 : c2;
          pairs[1][k] = slots[k] < 2 ? c1 : c3;
        } else {
          pairs[0][k] = detail::joined_halves(c1, c0);
          pairs[1][k] = detail::joined_halves(c3, c2);
        }
      }
      for (unsigned k = 0; k < padded; k += Pack::kSize) {
        const auto even = F::Word::load(pairs[0] + k);
        const auto odd = F::Word::load(pairs[1] + k);
        const auto pair =
            sub_draw < code_.normals ? F::box_muller(even, odd) : typename F::NormalPair{as_real(even), as_real(odd)};
        choose(equal(F::Word::load(slots + k) & 1U, 0U), pair.first, pair.second).store(inputs_[sub_draw] + k);
      }
    }
  }

  void gather_integer_blocks(const std::uint16_t* places, unsigned count) {
    if constexpr (sizeof(Real) == 8) {
      for (unsigned k = 0; k < count; ++k) {
        block_numbers_[k] = detail::low_half(job_.chunk.first_index + places[k]);
      }
      for (int first = 0; first < code_.words; first += 2) {
        scattered_blocks(range_of(first / 2, 1), block_numbers_, count, blocks_);
        for (std::size_t k = 0; k < count; ++k) {
          inputs_[first][k] = detail::joined_halves(blocks_.word[0][k], blocks_.word[1][k]);
          inputs_[first + 1][k] = detail::joined_halves(blocks_.word[2][k], blocks_.word[3][k]);
        }
      }
    }
  }

  const SamplerCode<Real>& code_;
  ChunkJob job_;
  Real* out_;
  bool per_element_;
  unsigned group_;
  int sub_draws_;
  bool all_valid_ = true;
  unsigned queued_ = 0;
  Word* first_input_ = nullptr;
  detail::PhiloxKey keys_[2 * kMaxInputs] = {};

  // Stages run past the last value into whatever these hold, and those lanes are dropped. The arrays
  // that they read that far start as zeros, so that no lane is ever indeterminate.
  alignas(64) Word inputs_[kMaxInputs][kTileSize + kRun];
  alignas(64) std::uint32_t block_numbers_[kTileBlocks] = {};
  BlockColumns blocks_;
  alignas(64) Real values_[kTileSize];
  alignas(64) ParameterRows<Real> rows_;
  alignas(64) unsigned char setups_[kMaxSetupFields * kRun * sizeof(Real)];
  std::uint64_t unsettled_[kTileSize / kRun];
  std::uint16_t queue_[kChunkSize + kRun];
};

}  // namespace

template <class Real>
bool run_sampler(const SamplerCode<Real>& code, const ChunkJob& job, Real* out) {
  return ChunkFiller<Real>(code, job, out).run();
}

template bool run_sampler(const SamplerCode<float>&, const ChunkJob&, float*);
template bool run_sampler(const SamplerCode<double>&, const ChunkJob&, double*);

template <class Real>
void run_direct(detail::DrawKind kind, const ChunkJob& job, Real* out, WordsToValues<Real> to_values) {
  constexpr unsigned kGroup = sizeof(detail::PhiloxBlock) / sizeof(Real);
  constexpr unsigned kTileSize = 2 * kTileBlocks * kGroup;
  const detail::Parameters<Real> numbers = numbers_of<Real>(job);
  const BlockRange range{detail::sub_draw_key<Real>(job.seed, kind, 0, 0), job.stream,
                         detail::high_half(job.chunk.first_index / kGroup)};
  alignas(64) Real buffer[kTileSize];
  for_each_tile(job.chunk, kGroup, kTileSize, [&](Tile tile) {
    // A whole tile is made in the output, so that its cache misses hide behind Philox.
    const bool in_place = tile.count == kTileSize;
    Real* const values = in_place ? out + tile.place : buffer;
    consecutive_blocks(range, tile.first_block, tile.blocks, values);
    to_values(numbers, values, tile.skipped + tile.count, values);
    if (!in_place) {
      __builtin_memcpy(out + tile.place, buffer + tile.skipped, tile.count * sizeof(Real));
    }
  });
}

template void run_direct(detail::DrawKind, const ChunkJob&, float*, WordsToValues<float>);
template void run_direct(detail::DrawKind, const ChunkJob&, double*, WordsToValues<double>);

void store_counts(const ChunkJob& job, const double* counts) {
  alignas(64) std::uint64_t integers[kSmallChunkSize];
  const unsigned count = job.chunk.count;
  for (unsigned k = 0; k < count; ++k) {
    // Above 2^52, an integer is the mantissa. Only NaN has bit 61, and it becomes all ones.
    const auto bits = __builtin_bit_cast(std::uint64_t, counts[k] + 0x1p52);
    integers[k] = (bits ^ __builtin_bit_cast(std::uint64_t, 0x1p52)) | (0 - ((bits >> 61) & 1U));
  }
  store_integers(job, 0, integers, count);
}

void store_wide_counts(const ChunkJob& job, const double* counts) {
  constexpr std::uint64_t kSignBit = detail::ScalarFormulas<double>::kSignBit;
  alignas(64) std::uint64_t integers[kSmallChunkSize];
  const unsigned count = job.chunk.count;
  for (unsigned k = 0; k < count; ++k) {
    const auto bits = __builtin_bit_cast(std::uint64_t, counts[k]);
    integers[k] = (bits ^ kSignBit) | ((bits >> 63) - 1);
  }
  store_integers(job, 0, integers, count);
}

}  // namespace warpdice::random::cpu::WARPDICE_ISA
