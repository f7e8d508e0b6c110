// Each part has a seed of its own, so here each lane has its own Philox key. The rows of a chunk share those keys, and
// neighbouring rows share their blocks.
#include "random/cpu/long_dirichlet.hpp"

#include "random/cpu/stages.hpp"
#include "random/rows/part_sums.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/kernel/vectors.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {
namespace {

using detail::PhiloxBlock;

constexpr unsigned kTile = 512;
constexpr unsigned kWidth = kLanes<std::uint32_t>;
/// The keys take registers too, so fewer blocks are made side by side than elsewhere.
constexpr unsigned kParts = kVectorBytes == 64 ? 4 : 2;
static_assert(kTile % kBatchBlocks == 0 && kTile % kRun == 0);

/// A Philox block, or in its first two words a key, for each part of a tile.
struct TileBlocks {
  alignas(64) std::uint32_t word[4][kTile];
};

/// A block under each of the keys in `k0` and `k1`, rounded up to whole batches. From each to the next, the counter's
/// second word grows by `step`.
__attribute__((noinline)) void blocks_by_key(PhiloxBlock counter, std::uint32_t step, const std::uint32_t* k0,
                                             const std::uint32_t* k1, unsigned count, TileBlocks& out) {
  Words c1{};
  for (unsigned lane = 0; lane < kWidth; ++lane) {
    c1[lane] = counter.c1 + lane * step;
  }
  for (unsigned first = 0; first < count; first += kParts * kWidth) {
    BlockVector blocks[kParts];
    TwoVectors keys[kParts];
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kParts; ++k, c1 += kWidth * step) {
      blocks[k] = {Words{} + counter.c0, c1, Words{} + counter.c2, Words{} + counter.c3};
      keys[k] = {load_vector<std::uint32_t>(k0 + first + k * kWidth),
                 swapped(load_vector<std::uint32_t>(k1 + first + k * kWidth))};
    }
    WARPDICE_UNROLL
    for (std::uint32_t round = 0; round < detail::kPhiloxRounds; ++round) {
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kParts; ++k) {
        blocks[k] = end_round(blocks[k], multiply_blocks(blocks[k]), keys[k].first, keys[k].second);
        keys[k] = {keys[k].first + detail::kPhiloxKeyStep0, keys[k].second + detail::kPhiloxKeyStep1};
      }
    }
    WARPDICE_UNROLL
    for (unsigned k = 0; k < kParts; ++k) {
      store_vector(out.word[0] + first + k * kWidth, blocks[k].c0);
      store_vector(out.word[1] + first + k * kWidth, blocks[k].c1);
      store_vector(out.word[2] + first + k * kWidth, swapped(blocks[k].c2));
      store_vector(out.word[3] + first + k * kWidth, swapped(blocks[k].c3));
    }
  }
}

/// The noise of one attempt at each of up to a tile of parts.
template <class Real>
class PartNoise {
 public:
  /// The parts' seeds, in the first two words.
  TileBlocks seeds{};

  /// As seed_of_part() does. A tile does not cross a multiple of 2^32.
  void derive_seeds(std::uint64_t seed, std::uint64_t first_part, unsigned count) {
    for (unsigned k = 0; k < rounded_up(count, kBatchBlocks); ++k) {
      keys_.word[0][k] = detail::low_half(seed);
      keys_.word[1][k] = detail::high_half(seed);
    }
    const PhiloxBlock counter{static_cast<std::uint32_t>(detail::DrawKind::dirichlet), detail::low_half(first_part),
                              detail::high_half(first_part), 0x77700000U | detail::kAlgorithmVersion};
    blocks_by_key(counter, 1, keys_.word[0], keys_.word[1], count, seeds);
  }

  /// As derived_key() does, where one hash gives the keys of both sub-draws.
  void derive_keys(detail::DrawKind kind, std::uint32_t attempt, unsigned count) {
    count_ = count;
    const PhiloxBlock counter{static_cast<std::uint32_t>(kind) | (8 * kRealBytes << 16), 0, attempt,
                              0x77640000U | detail::kAlgorithmVersion};
    blocks_by_key(counter, 0, seeds.word[0], seeds.word[1], count, keys_);
  }

  /// Makes the noise of row `index`. If that follows the last one, they may share their blocks.
  __attribute__((noinline)) void make(std::uint64_t stream, std::uint64_t index, bool follows_last) {
    constexpr unsigned kGroup = sizeof(PhiloxBlock) / kRealBytes;
    slot_ = static_cast<unsigned>(index % kGroup);
    for (unsigned k = 0; k < 2 && (!follows_last || slot_ == 0); ++k) {
      blocks_by_key(detail::philox_counter(stream, index / kGroup), 0, keys_.word[2 * k], keys_.word[2 * k + 1], count_,
                    blocks_[k]);
    }
    for (unsigned first = 0; first < count_ && (!follows_last || slot_ % 2 == 0); first += F::Real::kSize) {
      const auto pair = F::box_muller(words_at(0, slot_ & ~1U, first), words_at(0, slot_ | 1U, first));
      pair.first.store(normals_[0] + first);
      pair.second.store(normals_[1] + first);
    }
    for (unsigned first = 0; first < count_; first += F::Real::kSize) {
      words_at(1, slot_, first).store(words_ + first);
    }
  }

  [[nodiscard]] const Real* normals() const { return normals_[slot_ % 2]; }
  [[nodiscard]] const detail::WordOf<Real>* words() const { return words_; }

 private:
  using F = SamplerFormulas<Real>;
  static constexpr std::uint32_t kRealBytes = sizeof(Real);

  [[nodiscard]] WARPDICE_FUNCTION typename F::Word words_at(unsigned sub_draw, unsigned slot, unsigned first) const {
    const auto& word = blocks_[sub_draw].word;
    if constexpr (sizeof(Real) == 4) {
      return F::Word::load(word[slot] + first);
    } else {
      static_assert(F::Word::kSize <= kWidth);
      const Words low = load_vector<std::uint32_t>(word[2 * slot] + first);
      const Words high = load_vector<std::uint32_t>(word[2 * slot + 1] + first);
      return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) __attribute__((always_inline)) {
        const Words joined[] = {__builtin_shufflevector(low, high, (Lane / 2 + Lane % 2 * kWidth)...),
                                __builtin_shufflevector(low, high, ((Lane + kWidth) / 2 + Lane % 2 * kWidth)...)};
        return F::Word::load(joined);
      }(std::make_index_sequence<kWidth>{});
    }
  }

  unsigned count_ = 0;
  unsigned slot_ = 0;
  TileBlocks keys_;
  TileBlocks blocks_[2];
  alignas(64) Real normals_[2][kTile];
  alignas(64) detail::WordOf<Real> words_[kTile];
};

/// The places in a tile whose values are not settled yet.
struct Places {
  std::uint16_t item[kTile];
  unsigned count;
};

/// The setups of up to a tile of parts.
template <class Sampler, class Real>
class PartSampler {
 public:
  alignas(64) Real shapes[kTile];

  __attribute__((noinline)) void set_up(unsigned count) {
    count_ = count;
    for (unsigned k = count; k < rounded_up(count, Pack::kSize); ++k) {
      shapes[k] = 1;
    }
    has_shortcut_ = Sampler::kHasShortcut;
    for (unsigned first = 0; first < count; first += Pack::kSize) {
      const auto& setup = setups_[first / Pack::kSize] =
          Sampler::template setup<F>(typename F::Parameters{Pack::load(shapes + first), Real{1}, Real{0}, Real{0}});
      if constexpr (Sampler::kHasShortcut) {
        has_shortcut_ = has_shortcut_ && Sampler::template has_shortcut<F>(setup).clear_bits() == 0;
      }
    }
  }

  [[nodiscard]] bool has_squeeze() const { return has_shortcut_; }

  /// Writes whole packs of values, and the places of those that are not accepted.
  void attempt(bool by_squeeze, const Real* normals, const detail::WordOf<Real>* words, Real* values,
               Places& failed) const {
    if constexpr (Sampler::kHasShortcut) {
      if (has_shortcut_) {
        using Shortcut = typename Sampler::Shortcut;
        by_squeeze ? run<Shortcut, true>(normals, words, values, failed)
                   : run<Shortcut, false>(normals, words, values, failed);
        return;
      }
    }
    run<Sampler, false>(normals, words, values, failed);
  }

 private:
  using F = SamplerFormulas<Real>;
  using Pack = typename F::Real;

  template <class Way, bool BySqueeze>
  __attribute__((noinline)) void run(const Real* normals, const detail::WordOf<Real>* words, Real* values,
                                     Places& failed) const {
    const unsigned count = count_;
    std::uint64_t failures[kTile / kRun] = {};
    for (unsigned first = 0; first < count; first += Pack::kSize) {
      typename F::Noise noise{};
      noise.normal[0] = Pack::load(normals + first);
      noise.word[0] = F::Word::load(words + first);
      const auto& setup = setups_[first / Pack::kSize];
      const typename F::Attempt attempt =
          BySqueeze ? detail::first_attempt<Way, F>(setup, noise) : Way::template attempt<F>(setup, noise);
      attempt.value.store(values + first);
      failures[first / kRun] |= attempt.accepted.clear_bits() << (first % kRun);
    }
    unsigned found = 0;
    for (unsigned first = 0; first < count; first += kRun) {
      for (std::uint64_t bits = failures[first / kRun] & (~std::uint64_t{0} >> (kRun - smaller(kRun, count - first)));
           bits != 0; bits &= bits - 1) {
        failed.item[found++] = static_cast<std::uint16_t>(first + static_cast<unsigned>(__builtin_ctzll(bits)));
      }
    }
    failed.count = found;
  }

  unsigned count_ = 0;
  bool has_shortcut_ = false;
  PackSetup<Sampler, Real> setups_[kTile / Pack::kSize];
};

/// Draws the parts of rows that are all valid, and all of the sampler's kind.
template <class Sampler, class Real>
class PartDrawer {
 public:
  explicit PartDrawer(const DirichletRequest<Real>& request) : request_(request), draws_(request.draws) {}

  __attribute__((noinline)) void run(Chunk chunk) {
    for (std::uint64_t first = 0; first < request_.dims; first += kTile) {
      runtime::allow_interrupt_at(16 * first);
      const auto count = static_cast<unsigned>(smaller<std::uint64_t>(kTile, request_.dims - first));
      noise_.derive_seeds(draws_.seed, first, count);
      noise_.derive_keys(Sampler::kKind, 0, count);
      for (unsigned row = 0; row < chunk.count; ++row) {
        draw_row(chunk.first_index + row, row > 0, first, count);
      }
    }
  }

 private:
  static constexpr bool kByLogs = std::is_same_v<Sampler, detail::LogGammaSampler>;
  using Word = detail::WordOf<Real>;

  void draw_row(std::uint64_t index, bool follows_last, std::uint64_t first, unsigned count) {
    const Real* const __restrict alpha = request_.alpha + (index - draws_.offset) * request_.alpha_stride + first;
    if (!follows_last || request_.alpha_stride != 0) {
      Word zeros = 0;
      for (std::size_t k = 0; k < count; ++k) {
        const Word is_zero = __builtin_bit_cast(Word, alpha[k]) << 1 == 0 ? 1 : 0;
        sampler_.shapes[k] = is_zero != 0 ? 1 : alpha[k];
        zeros |= is_zero;
      }
      has_zeros_ = zeros != 0;
      sampler_.set_up(count);
    }
    noise_.make(draws_.stream, index, follows_last);
    sampler_.attempt(true, noise_.normals(), noise_.words(), values_, pending_);
    if (sampler_.has_squeeze()) {
      for (unsigned k = 0; k < pending_.count; ++k) {
        kept_normals_[k] = noise_.normals()[pending_.item[k]];
        kept_words_[k] = noise_.words()[pending_.item[k]];
      }
      attempt_pending(kept_normals_, kept_words_);
    }
    for (std::uint32_t attempt = 1; pending_.count > 0; ++attempt) {
      for (unsigned k = 0; k < pending_.count; ++k) {
        later_noise_.seeds.word[0][k] = noise_.seeds.word[0][pending_.item[k]];
        later_noise_.seeds.word[1][k] = noise_.seeds.word[1][pending_.item[k]];
      }
      later_noise_.derive_keys(Sampler::kKind, attempt, pending_.count);
      later_noise_.make(draws_.stream, index, false);
      attempt_pending(later_noise_.normals(), later_noise_.words());
    }
    for (unsigned k = 0; has_zeros_ && k < count; ++k) {
      values_[k] = alpha[k] == 0 ? detail::ScalarFormulas<Real>::absent_part(kByLogs) : values_[k];
    }
    __builtin_memcpy(draws_.out + (index - draws_.offset) * request_.dims + first, values_, count * sizeof(Real));
  }

  __attribute__((noinline)) void attempt_pending(const Real* normals, const Word* words) {
    for (unsigned k = 0; k < pending_.count; ++k) {
      later_sampler_.shapes[k] = sampler_.shapes[pending_.item[k]];
    }
    later_sampler_.set_up(pending_.count);
    alignas(64) Real values[kTile];
    Places failed;
    later_sampler_.attempt(false, normals, words, values, failed);
    for (unsigned k = 0; k < pending_.count; ++k) {
      values_[pending_.item[k]] = values[k];
    }
    for (unsigned k = 0; k < failed.count; ++k) {
      pending_.item[k] = pending_.item[failed.item[k]];
    }
    pending_.count = failed.count;
  }

  const DirichletRequest<Real>& request_;
  const Draws<Real>& draws_;
  bool has_zeros_ = false;
  Places pending_;
  PartNoise<Real> noise_, later_noise_;
  PartSampler<Sampler, Real> sampler_, later_sampler_;
  alignas(64) Real values_[kTile];
  // Whole packs are read, so these start as zeros.
  alignas(64) Real kept_normals_[kTile] = {};
  alignas(64) Word kept_words_[kTile] = {};
};

/// Replaces each part of a row by change(part), a pack at a time.
template <class Real, class Change>
WARPDICE_FUNCTION void change_parts(Real* parts, std::uint64_t dims, const Change& change) {
  using Pack = typename SamplerFormulas<Real>::Real;
  std::uint64_t first = 0;
  for (; first + Pack::kSize <= dims; first += Pack::kSize) {
    runtime::allow_interrupt_at(first);
    change(Pack::load(parts + first)).store(parts + first);
  }
  Real rest[Pack::kSize];
  Pack(parts[dims - 1]).store(rest);
  __builtin_memcpy(rest, parts + first, (dims - first) * sizeof(Real));
  change(Pack::load(rest)).store(rest);
  __builtin_memcpy(parts + first, rest, (dims - first) * sizeof(Real));
}

template <class Real>
void parts_from_logs(Real* parts, std::uint64_t dims) {
  using F = SamplerFormulas<Real>;
  using Pack = typename F::Real;
  Pack tops = parts[0];
  change_parts(parts, dims, [&](Pack logs) __attribute__((always_inline)) {
    tops = maximum(tops, logs);
    return logs;
  });
  Real lanes[Pack::kSize];
  tops.store(lanes);
  Real top = lanes[0];
  for (const Real lane : lanes) {
    top = detail::maximum(top, lane);
  }
  change_parts(parts, dims, [&](Pack logs) __attribute__((always_inline)) { return F::part_from_log(logs, top); });
}

/// The bits depend on the order of each sum, so only the sums of different rows can overlap in time.
template <unsigned Rows, class Real>
__attribute__((noinline)) void normalise_rows(Real* parts, std::uint64_t dims) {
  using Scalar = detail::ScalarFormulas<Real>;
  using F = SamplerFormulas<Real>;
  auto are_tiny = is_false(F::always());
  change_parts(parts, Rows * dims, [&](typename F::Real part) __attribute__((always_inline)) {
    are_tiny = either(are_tiny, is_tiny_part<F>(part));
    return part;
  });
  typename Scalar::PartSum sums[Rows];
  const auto add_all = [&](const auto& add) __attribute__((always_inline)) {
    for (std::uint64_t k = 1; k < dims; ++k) {
      runtime::allow_interrupt_at(k);
      WARPDICE_UNROLL
      for (unsigned row = 0; row < Rows; ++row) {
        sums[row] = add(sums[row], parts[row * dims + k]);
      }
    }
  };
  WARPDICE_UNROLL
  for (unsigned row = 0; row < Rows; ++row) {
    sums[row] = Scalar::start_sum(parts[row * dims]);
  }
  if (in_any_lane(are_tiny)) {
    add_all([](auto sum, Real part) __attribute__((always_inline)) { return Scalar::add_part(sum, part); });
  } else {
    add_all([](auto sum, Real part) __attribute__((always_inline)) { return add_ordinary_part(sum, part); });
  }
  WARPDICE_UNROLL
  for (unsigned row = 0; row < Rows; ++row) {
    const typename F::PartSum sum{sums[row].largest, sums[row].others, Real{0}};
    change_parts(parts + row * dims, dims,
                 [&](typename F::Real part) __attribute__((always_inline)) { return F::share_of(part, sum); });
  }
}

template <class Real>
void fill_rows_of_a_kind(const DirichletRequest<Real>& request, Chunk chunk, bool by_logs) {
  const std::uint64_t dims = request.dims;
  Real* const out = request.draws.out + (chunk.first_index - request.draws.offset) * dims;
  if (by_logs) {
    PartDrawer<detail::LogGammaSampler, Real>(request).run(chunk);
    for (unsigned row = 0; row < chunk.count; ++row) {
      parts_from_logs(out + row * dims, dims);
    }
  } else {
    PartDrawer<detail::GammaSampler, Real>(request).run(chunk);
  }
  constexpr unsigned kTogether = 4;
  unsigned row = 0;
  for (; row + kTogether <= chunk.count; row += kTogether) {
    normalise_rows<kTogether>(out + row * dims, dims);
  }
  for (; row < chunk.count; ++row) {
    normalise_rows<1>(out + row * dims, dims);
  }
}

template <class Real>
bool fill_rows(const DirichletRequest<Real>& request, Chunk chunk) {
  const std::uint64_t first = chunk.first_index - request.draws.offset;
  const auto kind_at = [&](unsigned row) {
    return detail::ScalarFormulas<Real>::dirichlet_kind(request.alpha + (first + row) * request.alpha_stride,
                                                        request.dims);
  };
  bool all_valid = true;
  auto next = kind_at(0);
  for (unsigned row = 0; row < chunk.count;) {
    const auto kind = next;
    unsigned end = request.alpha_stride == 0 ? chunk.count : row + 1;
    for (; end < chunk.count; ++end) {
      if (next = kind_at(end); next.valid != kind.valid || next.by_logs != kind.by_logs) {
        break;
      }
    }
    if (kind.valid) {
      fill_rows_of_a_kind(request, {chunk.first_index + row, end - row}, kind.by_logs);
    } else {
      all_valid = false;
      for (std::uint64_t k = (first + row) * request.dims; k < (first + end) * request.dims; ++k) {
        request.draws.out[k] = detail::no_value<Real>();
      }
    }
    row = end;
  }
  return all_valid;
}

}  // namespace

bool fill_along_rows(const DirichletRequest<float>& request, Chunk chunk) { return fill_rows(request, chunk); }
bool fill_along_rows(const DirichletRequest<double>& request, Chunk chunk) { return fill_rows(request, chunk); }

}  // namespace warpdice::random::cpu::WARPDICE_ISA
