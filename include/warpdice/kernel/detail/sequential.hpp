// The samplers on a sequential engine that one thread owns.
//
// An attempt takes its normals and then its words, and attempts follow each other until one is accepted. The stages of
// a compound draw, and the parts of a vector, are drawn in turn.
#pragma once

#include "lockstep.hpp"

namespace warpdice::detail {

/// The second value of a Box-Muller pair, which waits for the next draw that needs a normal.
template <class Real>
struct SpareNormal {
  Real value = 0;
  bool is_held = false;
};

/// An engine with what its samplers keep between draws.
template <class Engine>
struct Sequence {
  Engine engine;
  SpareNormal<float> spare_f32{};
  SpareNormal<double> spare_f64{};

  template <class Real>
  WARPDICE_FUNCTION SpareNormal<Real>& spare() {
    if constexpr (sizeof(Real) == 4) {
      return spare_f32;
    } else {
      return spare_f64;
    }
  }

  template <class Real>
  WARPDICE_FUNCTION Real next_normal() {
    SpareNormal<Real>& second = spare<Real>();
    if (second.is_held) {
      second.is_held = false;
      return second.value;
    }
    const WordOf<Real> radius_word = next_word<Real>(engine);
    const auto pair = ScalarFormulas<Real>::box_muller(radius_word, next_word<Real>(engine));
    second.value = pair.second;
    second.is_held = true;
    return pair.first;
  }
};

template <class Sampler, class Real, class Engine>
WARPDICE_FUNCTION Noise<Real> next_noise(Sequence<Engine>* sequence) {
  Noise<Real> noise{};
  WARPDICE_UNROLL
  for (int k = 0; k < Sampler::kNormals; ++k) {
    noise.normal[k] = sequence->template next_normal<Real>();
  }
  WARPDICE_UNROLL
  for (int k = 0; k < Sampler::kWords; ++k) {
    noise.word[k] = next_word<Real>(sequence->engine);
  }
  return noise;
}

/// The value of a sampler that never rejects.
template <class Sampler, class Real>
WARPDICE_FUNCTION auto value_of_noise(const Setup<Sampler, Real>& setup, const Noise<Real>& noise) {
  if constexpr (Sampler::kHasShortcut) {
    if (Sampler::template has_shortcut<ScalarFormulas<Real>>(setup)) {
      return value_of_noise<typename Sampler::Shortcut, Real>(setup, noise);
    }
  }
  return Sampler::template value<ScalarFormulas<Real>>(setup, noise);
}

template <class Sampler, class Real, class Result, std::size_t Count, class Engine>
WARPDICE_FUNCTION void fill_in_sequence(Result (&out)[Count], const Setup<Sampler, Real>& setup, bool valid,
                                        Sequence<Engine>* sequence);

template <class Sampler, class Real, class Result, class Engine>
WARPDICE_FUNCTION Result draw_in_sequence(const Setup<Sampler, Real>& setup, bool valid, Sequence<Engine>* sequence) {
  Result value[1];
  fill_in_sequence<Sampler, Real>(value, setup, valid, sequence);
  return value[0];
}

template <class Sampler, class Real, class Engine, class... Stage>
WARPDICE_FUNCTION Real draw_stages(TypeList<Stage...> /*stages*/, const Parameters<Real>& parameters,
                                   Sequence<Engine>* sequence) {
  using F = ScalarFormulas<Real>;
  typename F::Stages drawn{};
  int k = 0;
  ((drawn.value[k] = draw_in_sequence<Stage, Real, Real>(
        Stage::template setup<F>(Sampler::template stage<F>(k, parameters, drawn)), true, sequence),
    ++k),
   ...);
  return Sampler::template value<F>(parameters, drawn);
}

/// Makes one attempt at value `kept`, and returns how many values there are then.
template <class Sampler, class Real, class Result, std::size_t Count, class Engine>
WARPDICE_FUNCTION unsigned keep_next(Result (&out)[Count], unsigned kept, const Setup<Sampler, Real>& setup,
                                     Sequence<Engine>* sequence) {
  const auto attempt = Sampler::template attempt<ScalarFormulas<Real>>(setup, next_noise<Sampler, Real>(sequence));
  // out[kept] would put the array in memory.
  WARPDICE_UNROLL
  for (unsigned k = 0; k < Count; ++k) {
    if (k == kept) {
      out[k] = static_cast<Result>(attempt.value);
    }
  }
  return kept + (attempt.accepted ? 1 : 0);
}

/// One loop makes all the values, so that the threads of a warp wait for each other's retries only once.
template <class Sampler, class Real, class Result, std::size_t Count, class Engine>
WARPDICE_FUNCTION void fill_by_rejection(Result (&out)[Count], const Setup<Sampler, Real>& setup,
                                         Sequence<Engine>* sequence) {
  if constexpr (Sampler::kHasShortcut) {
    if (Sampler::template has_shortcut<ScalarFormulas<Real>>(setup)) {
      return fill_by_rejection<typename Sampler::Shortcut, Real>(out, setup, sequence);
    }
  }
  // Threads that have rejected differ in whether they hold a spare normal. Using it up first lets them all compute
  // their pairs at the same time.
  constexpr bool kAlternates = Count > 1 && Sampler::kNormals % 2 == 1;
  unsigned kept = 0;
  if (kAlternates && sequence->template spare<Real>().is_held) {
    kept = keep_next<Sampler, Real>(out, kept, setup, sequence);
  }
  while (kept < Count) {
    kept = keep_next<Sampler, Real>(out, kept, setup, sequence);
    if constexpr (kAlternates) {
      if (kept == Count) {
        return;
      }
      kept = keep_next<Sampler, Real>(out, kept, setup, sequence);
    }
  }
}

/// A value with bad parameters takes the noise of one attempt. In a loop of normals, a compiler then knows which calls
/// find a spare.
template <class Sampler, class Real, class Result, std::size_t Count, class Engine>
WARPDICE_FUNCTION void fill_in_sequence(Result (&out)[Count], const Setup<Sampler, Real>& setup, bool valid,
                                        Sequence<Engine>* sequence) {
  if constexpr (Sampler::kIsCompound) {
    for (Result& value : out) {
      value = valid ? static_cast<Result>(draw_stages<Sampler, Real>(typename Sampler::StageList{}, setup, sequence))
                    : no_value<Result>();
    }
  } else if constexpr (Sampler::kRejects) {
    if (valid) {
      return fill_by_rejection<Sampler, Real>(out, setup, sequence);
    }
    WARPDICE_UNROLL
    for (Result& value : out) {
      next_noise<Sampler, Real>(sequence);
      value = no_value<Result>();
    }
  } else {
    WARPDICE_UNROLL
    for (Result& value : out) {
      const auto made = value_of_noise<Sampler, Real>(setup, next_noise<Sampler, Real>(sequence));
      value = valid ? static_cast<Result>(made) : no_value<Result>();
    }
  }
}

// A sequence stands in for the DrawPlace of a draw, or of a vector and all its parts.

template <class Sampler, class Real, class Result, class Engine>
WARPDICE_FUNCTION Result draw_at(const Prepared<Sampler, Real, Result>& distribution, Sequence<Engine>* sequence) {
  return draw_in_sequence<Sampler, Real, Result>(setup_of(distribution), distribution.valid(), sequence);
}

template <class Engine>
WARPDICE_FUNCTION Sequence<Engine>* place_of_part(Sequence<Engine>* sequence, DrawKind /*kind*/,
                                                  std::uint64_t /*part*/) {
  return sequence;
}

template <class Sampler, class Engine>
WARPDICE_FUNCTION std::int64_t draw_share(const Setup<Sampler, double>& setup, Sequence<Engine>* sequence,
                                          std::uint64_t /*dims*/, std::uint64_t /*level*/, std::uint64_t /*number*/) {
  return draw_in_sequence<Sampler, double, std::int64_t>(setup, true, sequence);
}

}  // namespace warpdice::detail
