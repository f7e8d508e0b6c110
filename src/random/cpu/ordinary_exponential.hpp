// The exponential sampler's values in fewer SIMD operations, for a scale of at least kOrdinaryScale.
#pragma once

#include <cstdint>

#include "warpdice/kernel/detail/formulas.hpp"

namespace warpdice::random::cpu {

/// The least 31 bits of an f32 word for which open_unit of their complement is below sqrt(1/2).
inline constexpr std::uint32_t kFirstLargeUnit = 0x257d8640U;

/// log_of_complement converts both u and 1 - u, and keeps one by the exponent of the second. That falls as the word
/// rises, so this compares the word and converts only the one.
template <class F>
WARPDICE_FUNCTION typename F::Real log_of_complement_f32(typename F::Word word) {
  using namespace detail;
  const typename F::Word bits = word & ~F::kSignBit;
  const auto is_large = less_signed(F::constant_word(kFirstLargeUnit - 1), bits);
  const auto kept = as_word(choose(is_large, as_real(bits ^ ~F::kSignBit), as_real(bits)));
  // Minus open_unit(kept), which is the fraction itself where u is small.
  const auto unit = fma(to_real(kept), F::broadcast(-0x1.fffffep-32F), F::broadcast(-0x1p-32F));
  const auto field = (as_word(unit) - (F::kRootHalfBits | F::kSignBit)) & (F::kSignBit | F::kInfinityBits);
  const auto exponent = as_word(choose(is_large, as_real(field), F::real(0)));
  return F::log_of_split({exponent, choose(is_large, sub(F::real(-1), as_real(as_word(unit) - exponent)), unit)});
}

/// No value needs a flush, since no standard one is below 2^-32 in f32, or 2^-53 in f64.
template <class Sampler>
struct OrdinaryExponential : Sampler {
  template <class F>
  static WARPDICE_FUNCTION auto value(typename F::Real minus_scale, const typename F::Noise& noise) {
    if constexpr (F::kWordBits == 32) {
      return mul(log_of_complement_f32<F>(noise.word[0]), minus_scale);
    } else {
      return mul(F::log_of_complement(noise.word[0]), minus_scale);
    }
  }
};

}  // namespace warpdice::random::cpu
