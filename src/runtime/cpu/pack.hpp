// The named operations of the portable sources, on several SIMD registers at once.
//
// The formulas are long chains of dependent operations. Working on several registers side by side
// gives the processor something to do while each result is on its way.
#pragma once

#include <cstdint>
#include <type_traits>

#include "runtime/cpu/registers.hpp"
#include "warpdice/kernel/detail/formulas.hpp"

namespace warpdice::runtime::WARPDICE_ISA {

#define WARPDICE_SET_PART(number, expression) \
  if constexpr ((number) < Parts) {           \
    constexpr unsigned k = number;            \
    result.part[k] = (expression);            \
  }

/// Puts `expression` in each part k of `result`. With a loop, g++ would keep the packs in memory through its early
/// passes, and take three times as long.
#define WARPDICE_SET_PARTS(expression) \
  static_assert(Parts <= 4);           \
  WARPDICE_SET_PART(0, expression)     \
  WARPDICE_SET_PART(1, expression)     \
  WARPDICE_SET_PART(2, expression)     \
  WARPDICE_SET_PART(3, expression)

#define WARPDICE_RETURN_PARTS(Result, expression) \
  Result result;                                  \
  WARPDICE_SET_PARTS(expression)                  \
  return result

/// All ones or all zeros in each lane.
template <class Scalar, unsigned Parts>
struct MaskPack {
  Vector<std::make_signed_t<detail::WordOf<Scalar>>> part[Parts];

  friend WARPDICE_FUNCTION MaskPack both(MaskPack a, MaskPack b) {
    WARPDICE_RETURN_PARTS(MaskPack, a.part[k] & b.part[k]);
  }
  friend WARPDICE_FUNCTION MaskPack either(MaskPack a, MaskPack b) {
    WARPDICE_RETURN_PARTS(MaskPack, a.part[k] | b.part[k]);
  }

  friend WARPDICE_FUNCTION MaskPack is_false(MaskPack a) { WARPDICE_RETURN_PARTS(MaskPack, ~a.part[k]); }
  friend WARPDICE_FUNCTION bool in_any_lane(MaskPack a) {
    WARPDICE_UNROLL
    for (unsigned k = 1; k < Parts; ++k) {
      a.part[0] |= a.part[k];
    }
    return lane_bits(a.part[0]) != 0;
  }

  /// A set bit for each lane that is false, lane 0 lowest.
  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t clear_bits() const {
    std::uint64_t all = 0;
    WARPDICE_UNROLL
    for (unsigned k = 0; k < Parts; ++k) {
      all |= lane_bits(part[k]) << (k * kLanes<Scalar>);
    }
    return all ^ (~std::uint64_t{0} >> (64 - Parts * kLanes<Scalar>));
  }
};

/// What packs of words and of reals share.
template <class Self, class T, unsigned Parts>
struct PackStorage {
  static constexpr unsigned kSize = Parts * kLanes<T>;

  Vector<T> part[Parts];

  static WARPDICE_FUNCTION Self load(const void* from) {
    WARPDICE_RETURN_PARTS(Self, load_vector<T>(static_cast<const char*>(from) + k * kVectorBytes));
  }

  WARPDICE_FUNCTION void store(void* to) const {
    WARPDICE_UNROLL
    for (unsigned k = 0; k < Parts; ++k) {
      store_vector(static_cast<char*>(to) + k * kVectorBytes, part[k]);
    }
  }

  WARPDICE_FUNCTION void broadcast(T value) {
    PackStorage& result = *this;
    WARPDICE_SET_PARTS(value - Vector<T>{})  // x - 0 is x for every x, even -0
  }
};

template <class Scalar, unsigned Parts>
struct WordPack : PackStorage<WordPack<Scalar, Parts>, detail::WordOf<Scalar>, Parts> {
  using Word = WordPack;
  using Mask = MaskPack<Scalar, Parts>;
  using Signed = std::make_signed_t<detail::WordOf<Scalar>>;

  WordPack() = default;
  WARPDICE_FUNCTION WordPack(detail::WordOf<Scalar> value) { this->broadcast(value); }

  friend WARPDICE_FUNCTION Word operator+(Word a, Word b) { WARPDICE_RETURN_PARTS(Word, a.part[k] + b.part[k]); }
  friend WARPDICE_FUNCTION Word operator-(Word a, Word b) { WARPDICE_RETURN_PARTS(Word, a.part[k] - b.part[k]); }
  friend WARPDICE_FUNCTION Word operator&(Word a, Word b) { WARPDICE_RETURN_PARTS(Word, a.part[k] & b.part[k]); }
  friend WARPDICE_FUNCTION Word operator|(Word a, Word b) { WARPDICE_RETURN_PARTS(Word, a.part[k] | b.part[k]); }
  friend WARPDICE_FUNCTION Word operator^(Word a, Word b) { WARPDICE_RETURN_PARTS(Word, a.part[k] ^ b.part[k]); }
  friend WARPDICE_FUNCTION Word operator~(Word a) { WARPDICE_RETURN_PARTS(Word, ~a.part[k]); }
  friend WARPDICE_FUNCTION Word operator<<(Word a, int bits) { WARPDICE_RETURN_PARTS(Word, a.part[k] << bits); }
  friend WARPDICE_FUNCTION Word operator>>(Word a, int bits) { WARPDICE_RETURN_PARTS(Word, a.part[k] >> bits); }
  friend WARPDICE_FUNCTION Mask equal(Word a, Word b) { WARPDICE_RETURN_PARTS(Mask, a.part[k] == b.part[k]); }
  friend WARPDICE_FUNCTION Mask less_signed(Word a, Word b) {
    WARPDICE_RETURN_PARTS(Mask, as_vector_of<Signed>(a.part[k]) < as_vector_of<Signed>(b.part[k]));
  }
};

template <class Scalar, unsigned Parts>
struct RealPack : PackStorage<RealPack<Scalar, Parts>, Scalar, Parts> {
  using Real = RealPack;
  using Word = WordPack<Scalar, Parts>;
  using Mask = MaskPack<Scalar, Parts>;

  RealPack() = default;
  WARPDICE_FUNCTION RealPack(Scalar value) { this->broadcast(value); }

  friend WARPDICE_FUNCTION Real add(Real a, Real b) { WARPDICE_RETURN_PARTS(Real, a.part[k] + b.part[k]); }
  friend WARPDICE_FUNCTION Real sub(Real a, Real b) { WARPDICE_RETURN_PARTS(Real, a.part[k] - b.part[k]); }
  friend WARPDICE_FUNCTION Real mul(Real a, Real b) { WARPDICE_RETURN_PARTS(Real, a.part[k] * b.part[k]); }
  friend WARPDICE_FUNCTION Real div(Real a, Real b) { WARPDICE_RETURN_PARTS(Real, a.part[k] / b.part[k]); }
  friend WARPDICE_FUNCTION Real fma(Real a, Real b, Real c) {
    WARPDICE_RETURN_PARTS(Real, vector_fma(a.part[k], b.part[k], c.part[k]));
  }
  friend WARPDICE_FUNCTION Real sqrt(Real a) { WARPDICE_RETURN_PARTS(Real, vector_sqrt(a.part[k])); }
  friend WARPDICE_FUNCTION Real sqrt_ordinary(Real a) { return sqrt(a); }
  friend WARPDICE_FUNCTION Real reciprocal_ordinary(Real a) { return div(Real(1), a); }
  friend WARPDICE_FUNCTION Real minimum(Real a, Real b) {
    WARPDICE_RETURN_PARTS(Real, vector_min(a.part[k], b.part[k]));
  }
  friend WARPDICE_FUNCTION Real maximum(Real a, Real b) {
    WARPDICE_RETURN_PARTS(Real, vector_max(a.part[k], b.part[k]));
  }
  friend WARPDICE_FUNCTION Mask less(Real a, Real b) { WARPDICE_RETURN_PARTS(Mask, a.part[k] < b.part[k]); }
  friend WARPDICE_FUNCTION Real choose(Mask condition, Real if_true, Real if_false) {
    WARPDICE_RETURN_PARTS(Real, condition.part[k] ? if_true.part[k] : if_false.part[k]);
  }
  friend WARPDICE_FUNCTION Word as_word(Real a) {
    WARPDICE_RETURN_PARTS(Word, as_vector_of<detail::WordOf<Scalar>>(a.part[k]));
  }
  friend WARPDICE_FUNCTION Real magnitude(Real a) {
    return as_real(as_word(a) & ~detail::ScalarFormulas<Scalar>::kSignBit);
  }
};

template <class Scalar, unsigned Parts>
WARPDICE_FUNCTION auto as_real(WordPack<Scalar, Parts> a) {
  using Real = RealPack<Scalar, Parts>;
  WARPDICE_RETURN_PARTS(Real, as_vector_of<Scalar>(a.part[k]));
}

template <class Scalar, unsigned Parts>
WARPDICE_FUNCTION auto to_real(WordPack<Scalar, Parts> a) {
  using Real = RealPack<Scalar, Parts>;
  WARPDICE_RETURN_PARTS(Real, vector_to_real(a.part[k]));
}

#undef WARPDICE_RETURN_PARTS
#undef WARPDICE_SET_PARTS
#undef WARPDICE_SET_PART

template <class T, unsigned Parts>
struct PackLanes {
  using Scalar = T;
  using Real = RealPack<T, Parts>;
  using Word = WordPack<T, Parts>;
  using Mask = MaskPack<T, Parts>;
};

template <class Scalar, unsigned Parts>
using PackFormulas = detail::Formulas<PackLanes<Scalar, Parts>>;

}  // namespace warpdice::runtime::WARPDICE_ISA
