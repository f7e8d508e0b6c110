// Which random words value i is made from, and the scalar driver that makes it.
//
// A Philox block holds one sub-draw for a group of four f32 or two f64 values. Value i is the first
// accepted attempt at slot i % group size of group i / group size. Attempts differ in their keys alone.
#pragma once

#include <cstdint>

#include "../philox.hpp"
#include "catalogue.hpp"
#include "formulas.hpp"

namespace warpdice::detail {

/// The version of the samplers under portable/.
inline constexpr std::uint32_t kAlgorithmVersion = 1;

template <class T>
inline constexpr unsigned kGroupSize = sizeof(PhiloxBlock) / sizeof(T);

/// A few values that stay in registers. std::array needs a compiler flag to work in kernels.
template <class T, unsigned Size>
struct Few {
  T item[Size];
};

template <class T>
using Group = Few<T, kGroupSize<T>>;

template <RealType Real>
using Noise = typename ScalarFormulas<Real>::Noise;

template <RealType Real>
using Parameters = typename ScalarFormulas<Real>::Parameters;

template <class Sampler, RealType Real>
using Setup = decltype(Sampler::template setup<ScalarFormulas<Real>>(Parameters<Real>{}));

template <class Sampler>
using Keys = Few<PhiloxKey, Sampler::kSubDraws>;

template <class Sampler, RealType Real>
WARPDICE_FUNCTION Keys<Sampler> attempt_keys(std::uint64_t seed, std::uint32_t attempt) {
  Keys<Sampler> keys{};
  WARPDICE_UNROLL
  for (std::uint32_t sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
    keys.item[sub_draw] = derived_key(seed, kAlgorithmVersion, static_cast<std::uint32_t>(Sampler::kKind),
                                      8 * sizeof(Real), sub_draw, attempt);
  }
  return keys;
}

/// The word of a block that belongs to one slot of its group.
template <RealType Real>
WARPDICE_FUNCTION WordOf<Real> slot_word(const PhiloxBlock& block, unsigned slot) {
  if constexpr (sizeof(Real) == 4) {
    return word_of(block, slot);
  } else {
    return word_of(block, 2 * slot) | (std::uint64_t{word_of(block, 2 * slot + 1)} << 32);
  }
}

template <RealType Real>
using GroupNoise = Few<Noise<Real>, kGroupSize<Real>>;

/// Slots 2k and 2k + 1 are the two values of one Box-Muller pair.
template <RealType Real>
WARPDICE_FUNCTION auto slot_pair(const PhiloxBlock& block, unsigned slot) {
  return ScalarFormulas<Real>::box_muller(slot_word<Real>(block, slot & ~1U), slot_word<Real>(block, slot | 1U));
}

/// The noise of one attempt at a whole group.
template <class Sampler, RealType Real>
WARPDICE_FUNCTION GroupNoise<Real> group_noise(const Keys<Sampler>& keys, std::uint64_t stream, std::uint64_t group) {
  GroupNoise<Real> noise{};
  WARPDICE_UNROLL
  for (int sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
    const PhiloxBlock block = philox_block(keys.item[sub_draw], stream, group);
    WARPDICE_UNROLL
    for (unsigned slot = 0; slot < kGroupSize<Real>; slot += 2) {
      if (sub_draw < Sampler::kNormals) {
        const auto pair = slot_pair<Real>(block, slot);
        noise.item[slot].normal[sub_draw] = pair.first;
        noise.item[slot + 1].normal[sub_draw] = pair.second;
      } else {
        noise.item[slot].word[sub_draw - Sampler::kNormals] = slot_word<Real>(block, slot);
        noise.item[slot + 1].word[sub_draw - Sampler::kNormals] = slot_word<Real>(block, slot + 1);
      }
    }
  }
  return noise;
}

/// The noise of one attempt at one value.
template <class Sampler, RealType Real>
WARPDICE_FUNCTION Noise<Real> index_noise(const Keys<Sampler>& keys, std::uint64_t stream, std::uint64_t index) {
  const auto slot = static_cast<unsigned>(index % kGroupSize<Real>);
  Noise<Real> noise{};
  WARPDICE_UNROLL
  for (int sub_draw = 0; sub_draw < Sampler::kSubDraws; ++sub_draw) {
    const PhiloxBlock block = philox_block(keys.item[sub_draw], stream, index / kGroupSize<Real>);
    if (sub_draw < Sampler::kNormals) {
      const auto pair = slot_pair<Real>(block, slot);
      noise.normal[sub_draw] = slot % 2 == 0 ? pair.first : pair.second;
    } else {
      noise.word[sub_draw - Sampler::kNormals] = slot_word<Real>(block, slot);
    }
  }
  return noise;
}

/// Value `index`, given the noise of its first attempt.
template <class Sampler, RealType Real>
WARPDICE_FUNCTION Real settle(const Setup<Sampler, Real>& setup, Noise<Real> noise, std::uint64_t seed,
                              std::uint64_t stream, std::uint64_t index) {
  using F = ScalarFormulas<Real>;
  if constexpr (Sampler::kRejects) {
    if constexpr (Sampler::kScreens) {
      if (const auto screened = Sampler::template screen<F>(setup, noise); screened.accepted) {
        return screened.value;
      }
    }
    for (std::uint32_t next = 1;; ++next) {
      if (const auto attempt = Sampler::template attempt<F>(setup, noise); attempt.accepted) {
        return attempt.value;
      }
      noise = index_noise<Sampler, Real>(attempt_keys<Sampler, Real>(seed, next), stream, index);
    }
  } else {
    return Sampler::template value<F>(setup, noise);
  }
}

template <class Sampler, RealType Real>
WARPDICE_FUNCTION Real draw(const Setup<Sampler, Real>& setup, std::uint64_t seed, std::uint64_t stream,
                            std::uint64_t index) {
  const Noise<Real> first = index_noise<Sampler, Real>(attempt_keys<Sampler, Real>(seed, 0), stream, index);
  return settle<Sampler, Real>(setup, first, seed, stream, index);
}

}  // namespace warpdice::detail
