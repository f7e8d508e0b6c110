// Dropout and stochastic rounding: what one random word does to one element, and the job that the back ends get.
#pragma once

#include <string_view>

#include "random/tensors/formats.hpp"
#include "random/tensors/grid.hpp"
#include "warpdice/device.hpp"

namespace warpdice::tensors {

/// An element is dropped if its word is below the threshold. A scale of 0 drops all, which no threshold could.
struct DropRule {
  uint32_t threshold;
  float scale_f32;
  double scale_f64;
};

struct ElementwiseJob {
  Grid grid;
  Keys keys;
  const void* x;
  void* out;
  DType from, to;
  detail::DrawKind kind;
  DropRule rule;

  [[nodiscard]] WARPDICE_FUNCTION bool is_dropout() const { return kind == detail::DrawKind::dropout; }

  /// Whether the elements along the fastest axis are consecutive draws of one key.
  [[nodiscard]] WARPDICE_FUNCTION bool has_consecutive_draws() const {
    return grid.step(kIndex) == 1 && !keys.vary_along(grid);
  }
};

/// Draw i takes word i % 4 of block i / 4 under this key, whatever the types are.
WARPDICE_FUNCTION detail::PhiloxKey element_key(detail::DrawKind kind, uint64_t seed) {
  return detail::sub_draw_key<float>(seed, kind, 0, 0);
}

WARPDICE_FUNCTION uint32_t word_at(detail::PhiloxKey key, uint64_t stream, uint64_t index) {
  return detail::word_of(detail::philox_block(key, stream, index / 4), static_cast<uint32_t>(index % 4));
}

template <class T, class Real = typename Format<T>::Real>
WARPDICE_FUNCTION T after_dropout(Real x, uint32_t word, const DropRule& rule) {
  const Real scaled = x * (sizeof(Real) == 4 ? rule.scale_f32 : static_cast<Real>(rule.scale_f64));
  return narrowed<T>(word >= rule.threshold && rule.scale_f32 != 0 ? scaled : 0);
}

/// The magnitude is written in units of the last place of `To`, with 32 bits after the point. The word is added to
/// those, and they are then cut off.
template <class To, class Real>
WARPDICE_FUNCTION To stochastically_rounded(Real x, uint32_t word) {
  using Source = Format<Real>;
  using Target = Format<To>;
  using Bits = typename Target::Bits;
  const auto bits = bits_as<typename Source::Bits>(x);
  if constexpr (sizeof(To) >= sizeof(Real)) {
    return narrowed<To>(x);
  } else if constexpr (Source::kBias == Target::kBias) {
    return {static_cast<Bits>((is_nan(x) ? Source::kNan : bits + (word >> 16)) >> 16)};
  } else {
    const auto size = bits & Source::kNan;
    const auto field = static_cast<int>(size >> Source::kMantissaBits);
    const int exponent = (field > 1 ? field : 1) - Source::kBias + Target::kBias;
    const uint64_t mantissa = size - (static_cast<uint64_t>(field > 1 ? field - 1 : 0) << Source::kMantissaBits);
    const int shift = 30 - Target::kMantissaBits + (exponent < 1 ? 1 - exponent : 0);
    const uint64_t fixed = mantissa << (62 - Source::kMantissaBits) >> (shift < 63 ? shift : 63);
    // The mantissa's leading bit, and any carry out of it, add to the exponent field.
    const int binade = exponent < 1 ? 0 : exponent > 2 * Target::kBias ? 2 * Target::kBias : exponent - 1;
    const uint32_t rounded = detail::high_half(fixed + word) + (static_cast<uint32_t>(binade) << Target::kMantissaBits);
    const uint32_t sign = static_cast<uint32_t>(bits >> (Source::kWidth - Target::kWidth)) & Target::kSign;
    const uint32_t result = sign | (rounded < Target::kInfinity ? rounded : Target::kInfinity);
    return bits_as<To>(static_cast<Bits>(size > Source::kInfinity ? Target::kNan : result));
  }
}

// The back ends get a job that has been checked, with at least one element.
namespace cpu {
void run(const Device& device, const ElementwiseJob& job);
}
namespace cuda {
void run(const Device& device, std::string_view operation, ElementwiseJob job);
}

}  // namespace warpdice::tensors
