// A SIMD register as a word of kernel/counts.hpp.
#pragma once

#include "life/kernel/rules.hpp"
#include "runtime/cpu/registers.hpp"

namespace warpdice::life::cpu::WARPDICE_ISA {

namespace simd = runtime::WARPDICE_ISA;

using Bits = simd::Vector<std::uint32_t>;
inline constexpr unsigned kLanes = simd::kLanes<std::uint32_t>;

WARPDICE_FUNCTION Bits load_bits(const std::uint32_t* from) { return simd::load_vector<std::uint32_t>(from); }

struct Lanes {
  Bits bits;

  static WARPDICE_FUNCTION Lanes all(std::uint32_t word) { return {Bits{} + word}; }

  friend WARPDICE_FUNCTION Lanes operator&(Lanes a, Lanes b) { return {a.bits & b.bits}; }
  friend WARPDICE_FUNCTION Lanes operator|(Lanes a, Lanes b) { return {a.bits | b.bits}; }
  friend WARPDICE_FUNCTION Lanes operator^(Lanes a, Lanes b) { return {a.bits ^ b.bits}; }
  friend WARPDICE_FUNCTION Lanes operator~(Lanes a) { return {~a.bits}; }

#if defined(__AVX512F__)
  template <int Table>
  static WARPDICE_FUNCTION Lanes look_up(Lanes a, Lanes b, Lanes c) {
    using simd::as_vector_of;
    return {as_vector_of<std::uint32_t>(_mm512_ternarylogic_epi32(
        as_vector_of<long long>(a.bits), as_vector_of<long long>(b.bits), as_vector_of<long long>(c.bits), Table))};
  }
  friend WARPDICE_FUNCTION Lanes xor3(Lanes a, Lanes b, Lanes c) { return look_up<0x96>(a, b, c); }
  friend WARPDICE_FUNCTION Lanes majority(Lanes a, Lanes b, Lanes c) { return look_up<0xe8>(a, b, c); }
#else
  friend WARPDICE_FUNCTION Lanes xor3(Lanes a, Lanes b, Lanes c) { return b ^ c ^ a; }
  friend WARPDICE_FUNCTION Lanes majority(Lanes a, Lanes b, Lanes c) { return (b & c) | (a & (b ^ c)); }
#endif
};

/// What the layers so far add to the totals of the last one, and of the next.
template <class Neighbours>
struct Pending {
  using AnyLayer = LayerOf<Neighbours, Lanes>;

  decltype(sum(AnyLayer::for_after, AnyLayer::for_own)) for_last;
  decltype(AnyLayer::for_after) for_next;

  WARPDICE_FUNCTION void add(const AnyLayer& layer) {
    for_last = sum(for_next, layer.for_own);
    for_next = layer.for_after;
  }

  [[nodiscard]] WARPDICE_FUNCTION auto total(const AnyLayer& next) const { return sum(for_last, next.for_before); }
};

}  // namespace warpdice::life::cpu::WARPDICE_ISA
