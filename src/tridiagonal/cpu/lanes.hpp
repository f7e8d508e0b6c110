// What the portable sources need to compile for the SIMD registers of one instruction set.
#pragma once

#include "runtime/cpu/registers.hpp"
#include "tridiagonal/cpu/kernels.hpp"

namespace warpdice::tridiagonal::cpu::WARPDICE_ISA {

using namespace runtime::WARPDICE_ISA;

template <class Scalar>
using IntegerFor = std::conditional_t<sizeof(Scalar) == 4, std::int32_t, std::int64_t>;

/// The registers that a cache line fills. Narrow ones are more, whose chains of divisions overlap.
inline constexpr unsigned kLineRegisters = 64 / kVectorBytes;

/// A register's worth of f64 lanes, in f32.
typedef float HalfOfFloats __attribute__((vector_size(kVectorBytes / 2)));  // NOLINT(modernize-use-using)

template <class Scalar>
WARPDICE_FUNCTION LaneSet lanes_of(Vector<IntegerFor<Scalar>> mask) {
  return static_cast<LaneSet>(lane_bits(mask));
}

template <class Scalar>
WARPDICE_FUNCTION Vector<IntegerFor<Scalar>> mask_of(LaneSet lanes) {
  Vector<IntegerFor<Scalar>> bit{};
  WARPDICE_UNROLL
  for (unsigned lane = 0; lane < kLanes<Scalar>; ++lane) {
    bit[lane] = 1 << lane;
  }
  return (bit & static_cast<int>(lanes)) != 0;
}

/// Copies between one lane of a struct of registers and the same struct of numbers.
template <class Scalar, class Wide, class Narrow>
WARPDICE_FUNCTION void copy_from_lane(const Wide& wide, unsigned lane, Narrow& narrow) {
  for (std::size_t k = 0; k < sizeof wide / kVectorBytes; ++k) {
    __builtin_memcpy(reinterpret_cast<std::byte*>(&narrow) + k * sizeof(Scalar),
                     reinterpret_cast<const std::byte*>(&wide) + k * kVectorBytes + lane * sizeof(Scalar),
                     sizeof(Scalar));
  }
}

template <class Scalar, class Wide, class Narrow>
WARPDICE_FUNCTION void copy_to_lane(const Narrow& narrow, unsigned lane, Wide& wide) {
  for (std::size_t k = 0; k < sizeof wide / kVectorBytes; ++k) {
    __builtin_memcpy(reinterpret_cast<std::byte*>(&wide) + k * kVectorBytes + lane * sizeof(Scalar),
                     reinterpret_cast<const std::byte*>(&narrow) + k * sizeof(Scalar), sizeof(Scalar));
  }
}

/// As scale_for in formulas.hpp.
template <class Scalar>
WARPDICE_FUNCTION Vector<Scalar> power_of_two_for(Vector<Scalar> size) {
  using Bits = IntegerFor<Scalar>;
  constexpr Bits kExponent = __builtin_bit_cast(Bits, std::numeric_limits<Scalar>::infinity());
  constexpr Bits kUnit = __builtin_bit_cast(Bits, std::numeric_limits<Scalar>::min());
  const Vector<Scalar> power = as_vector_of<Scalar>(as_vector_of<Bits>(size) & kExponent);
  const Vector<Scalar> limit = as_vector_of<Scalar>(Vector<Bits>{} + (kExponent - 2 * kUnit));
  return as_vector_of<Scalar>(kExponent - kUnit - as_vector_of<Bits>(vector_min(power, limit)));
}

/// All the names, for arrays of the given type. Without an instruction for it, a fused operation is slow, so only a
/// family that `kIsCompensated` has one.
///
/// In unless_over, all ones is a NaN, and setting them is quicker than a blend. A size that is NaN passes, which saves
/// an instruction: it spoils the next pivot anyway.
#define WARPDICE_TRIDIAGONAL_LANE_NAMES(Type, Reach)                                                   \
  using Real = Vector<Scalar>;                                                                         \
  using Code = Vector<IntegerFor<Scalar>>;                                                             \
  WARPDICE_TRIDIAGONAL_NAMES_FOR(Type, Reach, 1)                                                       \
  WARPDICE_FORMULA Code code(uint32_t status) { return Code{} + static_cast<int>(status); }            \
  WARPDICE_FORMULA bool in_any_lane(Mask holds) { return lanes_of<Scalar>(holds) != 0; }               \
  WARPDICE_FORMULA Mask in_every_lane(bool holds) { return Mask{} - (holds ? 1 : 0); }                 \
  WARPDICE_FORMULA Real quick_reciprocal(Real x) { return 1 / x; }                                     \
  WARPDICE_FORMULA Real quick_root(Real x) { return vector_sqrt(x); }                                  \
  WARPDICE_FORMULA Real larger_size(Real a, Real b) { return vector_max(magnitude(a), magnitude(b)); } \
  WARPDICE_FORMULA Real scale_for(Real size) { return power_of_two_for<Scalar>(size); }                \
  WARPDICE_FORMULA Real fused(Real a, Real b, Real c) {                                                \
    return kHasFma || kIsCompensated ? vector_fma(a, b, c) : a * b + c;                                \
  }                                                                                                    \
  WARPDICE_FORMULA Real magnitude(Real x) {                                                            \
    return as_vector_of<Scalar>(as_vector_of<uint32_t>(x) & ~as_vector_of<uint32_t>(-Real{}));         \
  }                                                                                                    \
  WARPDICE_FORMULA Real unless_over(Real value, Real size, Real limit) {                               \
    return as_vector_of<Scalar>(as_vector_of<uint32_t>(value) | as_vector_of<uint32_t>(size > limit)); \
  }                                                                                                    \
  WARPDICE_FORMULA Real unless_negligible(Real ratio) {                                                \
    return magnitude(ratio) < kNegligible<Scalar> ? Real{} : ratio;                                    \
  }                                                                                                    \
  WARPDICE_FORMULA Real narrowed(Real x) {                                                             \
    if constexpr (std::same_as<Component, Scalar>) {                                                   \
      return x;                                                                                        \
    } else {                                                                                           \
      return __builtin_convertvector(__builtin_convertvector(x, HalfOfFloats), Real);                  \
    }                                                                                                  \
  }

#define WARPDICE_VISITOR __attribute__((always_inline))

}  // namespace warpdice::tridiagonal::cpu::WARPDICE_ISA
