// Which random words value i is made from, and the scalar driver that makes it.
//
// A Philox block holds one sub-draw for a group of two f64 values, or four of any other kind. Value i is the first
// accepted attempt at slot i % group size of group i / group size. Attempts differ in their keys alone, except that
// an integer's later attempts take whole blocks: words 2k and 2k + 1 are block i under the key of sub-draw k.
#pragma once

#include "../philox.hpp"
#include "formulas.hpp"
#include "sampler.hpp"

namespace warpdice::detail {

/// An integer sampler has double as its Real.
template <class Sampler, class Real>
inline constexpr unsigned kGroupSize = Sampler::kIsInteger ? 4 : sizeof(PhiloxBlock) / sizeof(Real);

/// Values that stay in registers. std::array needs a compiler flag to work in kernels.
template <class T, unsigned Size>
struct FixedArray {
  T item[Size];
};

template <class Real>
using Noise = typename ScalarFormulas<Real>::Noise;

template <class Real>
using Parameters = typename ScalarFormulas<Real>::Parameters;

template <class Sampler, class Real, bool IsPick = Sampler::kIsPick>
struct SetupOf {
  using Type = decltype(Sampler::template setup<ScalarFormulas<Real>>(Parameters<Real>{}));
};

template <class Sampler, class Real>
struct SetupOf<Sampler, Real, true> {
  using Type = typename Sampler::Setup;
};

template <class Sampler, class Real>
using Setup = typename SetupOf<Sampler, Real>::Type;

template <class Sampler>
using Keys = FixedArray<PhiloxKey, Sampler::kSubDraws>;

template <class Real>
WARPDICE_FUNCTION PhiloxKey sub_draw_key(std::uint64_t seed, DrawKind kind, std::uint32_t sub_draw,
                                         std::uint32_t attempt) {
  return derived_key(seed, kAlgorithmVersion, static_cast<std::uint32_t>(kind), 8 * sizeof(Real), sub_draw, attempt);
}

template <class Sampler, class Real>
WARPDICE_FUNCTION Keys<Sampler> attempt_keys(std::uint64_t seed, std::uint32_t attempt) {
  Keys<Sampler> keys{};
  WARPDICE_UNROLL
  for (std::uint32_t sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
    keys.item[sub_draw] = sub_draw_key<Real>(seed, Sampler::kKind, sub_draw, attempt);
  }
  return keys;
}

WARPDICE_FUNCTION std::uint64_t seed_of_part(std::uint64_t seed, DrawKind kind, std::uint64_t part) {
  return part_seed(seed, kAlgorithmVersion, static_cast<std::uint32_t>(kind), part);
}

/// The word of a block that belongs to one slot of its group.
template <class Real>
WARPDICE_FUNCTION WordOf<Real> slot_word(const PhiloxBlock& block, unsigned slot) {
  if constexpr (sizeof(Real) == 4) {
    return word_of(block, slot);
  } else {
    return joined_halves(word_of(block, 2 * slot + 1), word_of(block, 2 * slot));
  }
}

/// Slots 2k and 2k + 1 are the two values of one Box-Muller pair.
template <class Real>
WARPDICE_FUNCTION auto slot_pair(const PhiloxBlock& block, unsigned slot) {
  return ScalarFormulas<Real>::box_muller(slot_word<Real>(block, slot & ~1U), slot_word<Real>(block, slot | 1U));
}

template <class Sampler>
using Blocks = FixedArray<PhiloxBlock, Sampler::kSubDraws>;

template <class Sampler, class AnyKeys>
WARPDICE_FUNCTION Blocks<Sampler> group_blocks(const AnyKeys& keys, std::uint64_t stream, std::uint64_t group) {
  Blocks<Sampler> blocks{};
  WARPDICE_UNROLL
  for (int sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
    blocks.item[sub_draw] = philox_block(keys.item[sub_draw], stream, group);
  }
  return blocks;
}

/// The words of one slot's noise.
template <class Sampler, class Real>
WARPDICE_FUNCTION Noise<Real> slot_words(const Blocks<Sampler>& blocks, unsigned slot) {
  Noise<Real> noise{};
  WARPDICE_UNROLL
  for (int k = 0; k < Sampler::kWords; ++k) {
    if constexpr (Sampler::kIsInteger) {
      noise.word[k] = joined_halves(word_of(blocks.item[2 * k], slot), word_of(blocks.item[2 * k + 1], slot));
    } else {
      noise.word[k] = slot_word<Real>(blocks.item[Sampler::kNormals + k], slot);
    }
  }
  return noise;
}

/// The noise of the first attempt at a whole group.
template <class Sampler, class Real, class AnyKeys>
WARPDICE_FUNCTION auto group_noise(const AnyKeys& keys, std::uint64_t stream, std::uint64_t group) {
  const Blocks<Sampler> blocks = group_blocks<Sampler>(keys, stream, group);
  FixedArray<Noise<Real>, kGroupSize<Sampler, Real>> noise{};
  WARPDICE_UNROLL
  for (unsigned slot = 0; slot < kGroupSize<Sampler, Real>; slot += 2) {
    noise.item[slot] = slot_words<Sampler, Real>(blocks, slot);
    noise.item[slot + 1] = slot_words<Sampler, Real>(blocks, slot + 1);
    WARPDICE_UNROLL
    for (int k = 0; k < Sampler::kNormals; ++k) {
      const auto pair = slot_pair<Real>(blocks.item[k], slot);
      noise.item[slot].normal[k] = pair.first;
      noise.item[slot + 1].normal[k] = pair.second;
    }
  }
  return noise;
}

/// The noise of one attempt at one value, given that attempt's keys.
template <class Sampler, class Real>
WARPDICE_FUNCTION Noise<Real> index_noise(const Keys<Sampler>& keys, std::uint64_t stream, std::uint64_t index,
                                          std::uint32_t attempt) {
  if constexpr (Sampler::kIsInteger) {
    if (attempt > 0) {
      Noise<Real> noise{};
      WARPDICE_UNROLL
      for (int k = 0; k < Sampler::kWords; k += 2) {
        const PhiloxBlock block = philox_block(keys.item[k / 2], stream, index);
        noise.word[k] = joined_halves(block.c0, block.c1);
        noise.word[k + 1] = joined_halves(block.c2, block.c3);
      }
      return noise;
    }
  }
  const auto slot = static_cast<unsigned>(index % kGroupSize<Sampler, Real>);
  const Blocks<Sampler> blocks = group_blocks<Sampler>(keys, stream, index / kGroupSize<Sampler, Real>);
  Noise<Real> noise = slot_words<Sampler, Real>(blocks, slot);
  WARPDICE_UNROLL
  for (int k = 0; k < Sampler::kNormals; ++k) {
    const auto pair = slot_pair<Real>(blocks.item[k], slot);
    noise.normal[k] = slot % 2 == 0 ? pair.first : pair.second;
  }
  return noise;
}

/// Value `index`, given the noise of its first attempt.
template <class Sampler, class Real>
WARPDICE_FUNCTION auto settle(const Setup<Sampler, Real>& setup, Noise<Real> noise, std::uint64_t seed,
                              std::uint64_t stream, std::uint64_t index) {
  using F = ScalarFormulas<Real>;
  if constexpr (Sampler::kRejects) {
    if constexpr (Sampler::kHasSqueeze) {
      if (const auto squeezed_attempt = Sampler::template squeeze<F>(setup, noise); squeezed_attempt.accepted) {
        return squeezed_attempt.value;
      }
    }
    for (std::uint32_t next = 1;; ++next) {
      if (const auto attempt = Sampler::template attempt<F>(setup, noise); attempt.accepted) {
        return attempt.value;
      }
      noise = index_noise<Sampler, Real>(attempt_keys<Sampler, Real>(seed, next), stream, index, next);
    }
  } else {
    return Sampler::template value<F>(setup, noise);
  }
}

/// The definition of value `index`, with no shortcut and no fast path.
template <class Sampler, class Real>
WARPDICE_FUNCTION auto draw(const Setup<Sampler, Real>& setup, std::uint64_t seed, std::uint64_t stream,
                            std::uint64_t index) {
  const Noise<Real> first = index_noise<Sampler, Real>(attempt_keys<Sampler, Real>(seed, 0), stream, index, 0);
  return settle<Sampler, Real>(setup, first, seed, stream, index);
}

/// What stands in the place of a value whose parameters are bad: NaN, or all ones.
template <class T>
WARPDICE_FUNCTION T no_value() {
  if constexpr (kIsReal<T>) {
    return ScalarFormulas<T>::not_a_number();
  } else {
    return static_cast<T>(-1);
  }
}

}  // namespace warpdice::detail
