// The samplers on a sequential source of words that several lanes must all draw from together.
//
// Work goes in rounds, in which every lane takes the same number of words and makes one attempt, or two if they
// come from a Box-Muller pair. A lane keeps its accepted values in order, and goes on drawing until all have enough.
#pragma once

#include "prepared.hpp"

namespace warpdice::detail {

WARPDICE_ANY_CALLER
template <class Real, class Source>
WARPDICE_FUNCTION WordOf<Real> next_word(Source& source) {
  WordOf<Real> word = source();
  if constexpr (sizeof(Real) == 8) {
    word |= std::uint64_t{source()} << 32;
  }
  return word;
}

/// Attempts in a round. Only normals come in pairs.
template <class Sampler>
inline constexpr unsigned kRoundAttempts = Sampler::kNormals > 0 ? 2 : 1;

template <class Sampler, class Real, class Source>
WARPDICE_FUNCTION auto round_noise(Source& source) {
  FixedArray<Noise<Real>, kRoundAttempts<Sampler>> noise{};
  if constexpr (Sampler::kNormals > 0) {
    WARPDICE_UNROLL
    for (int k = 0; k < Sampler::kNormals; ++k) {
      const WordOf<Real> radius_word = next_word<Real>(source);
      const auto pair = ScalarFormulas<Real>::box_muller(radius_word, next_word<Real>(source));
      noise.item[0].normal[k] = pair.first;
      noise.item[1].normal[k] = pair.second;
    }
  }
  WARPDICE_UNROLL
  for (int k = 0; k < Sampler::kWords; ++k) {
    WARPDICE_UNROLL
    for (Noise<Real>& attempt : noise.item) {
      attempt.word[k] = next_word<Real>(source);
    }
  }
  return noise;
}

template <class Sampler, class Real>
WARPDICE_FUNCTION auto cheapest_attempt(const Setup<Sampler, Real>& setup, const Noise<Real>& noise) {
  using F = ScalarFormulas<Real>;
  if constexpr (Sampler::kRejects && Sampler::kHasShortcut) {
    if (Sampler::template has_shortcut<F>(setup)) {
      return Sampler::Shortcut::template attempt<F>(setup, noise);
    }
  }
  return first_attempt<Sampler, F>(setup, noise);
}

/// all(condition) says whether the condition holds in every lane.
WARPDICE_ANY_CALLER
template <class Sampler, class Real, class Result, std::size_t Count, class Source, class All>
WARPDICE_FUNCTION void fill_in_lockstep(Result (&out)[Count], const Prepared<Sampler, Real, Result>& distribution,
                                        Source& source, const All& all) {
  static_assert(!Sampler::kIsCompound, "a warp engine cannot draw from a compound distribution");
  constexpr unsigned kAttempts = kRoundAttempts<Sampler>;
  const Setup<Sampler, Real>& setup = setup_of(distribution);
  if constexpr (Sampler::kRejects) {
    unsigned kept = distribution.valid() ? 0 : Count;
    do {
      const auto noise = round_noise<Sampler, Real>(source);
      WARPDICE_UNROLL
      for (const Noise<Real>& one : noise.item) {
        const auto attempt = cheapest_attempt<Sampler, Real>(setup, one);
        // out[kept] would put the array in memory.
        WARPDICE_UNROLL
        for (unsigned k = 0; k < Count; ++k) {
          if (k == kept && attempt.accepted) {
            out[k] = static_cast<Result>(attempt.value);
          }
        }
        kept += attempt.accepted ? 1 : 0;
      }
    } while (!all(kept >= Count));
  } else {
    WARPDICE_UNROLL
    for (unsigned first = 0; first < Count; first += kAttempts) {
      const auto noise = round_noise<Sampler, Real>(source);
      WARPDICE_UNROLL
      for (unsigned k = 0; k < kAttempts; ++k) {
        if (first + k < Count && distribution.valid()) {
          out[first + k] = static_cast<Result>(cheapest_attempt<Sampler, Real>(setup, noise.item[k]).value);
        }
      }
    }
  }
  if (!distribution.valid()) {
    WARPDICE_UNROLL
    for (Result& value : out) {
      value = no_value<Result>();
    }
  }
}

}  // namespace warpdice::detail
