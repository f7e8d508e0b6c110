// The cheapest fills: one input for each value, no rejection, and numbers for parameters. The generic driver's passes
// and calls would take a quarter of their time, so they have a loop of their own, with the setup in registers.
#pragma once

#include <cstdint>

#include "random/cpu/stages.hpp"

namespace warpdice::random::cpu::WARPDICE_ISA {

template <class Sampler>
inline constexpr bool kIsDirect = !Sampler::kRejects && Sampler::kSubDraws == 1;

/// Turns `count` words, rounded up to whole packs, into values. They may take the words' place.
template <class Sampler, class Real>
__attribute__((noinline)) void words_to_values(const detail::Parameters<Real>& numbers, const void* words,
                                               unsigned count, void* out) {
  constexpr unsigned kParts = Sampler::kNormals == 1 ? kPairParts : kVectorBytes == 64 ? 4 : kSamplerParts;
  using F = PackFormulas<Real, kParts>;
  const auto setup =
      Sampler::template setup<F>(typename F::Parameters{numbers.first, numbers.second, numbers.third, numbers.fourth});
  if constexpr (Sampler::kNormals == 1) {
    transform_normals<Real>(words, count, out, [&](typename F::Real normal) __attribute__((always_inline)) {
      return Sampler::template value<F>(setup, typename F::Noise{{normal}, {}});
    });
  } else {
    for (std::size_t byte = 0; byte < count * sizeof(Real); byte += sizeof(typename F::Word)) {
      const typename F::Noise noise{{}, {F::Word::load(static_cast<const char*>(words) + byte)}};
      Sampler::template value<F>(setup, noise).store(static_cast<char*>(out) + byte);
    }
  }
}

template <class Real>
using WordsToValues = void (*)(const detail::Parameters<Real>& numbers, const void* words, unsigned count, void* out);

/// Fills `out` with the chunk's values, which `to_values` makes of its words.
template <class Real>
void run_direct(detail::DrawKind kind, const ChunkJob& job, Real* out, WordsToValues<Real> to_values);

}  // namespace warpdice::random::cpu::WARPDICE_ISA
