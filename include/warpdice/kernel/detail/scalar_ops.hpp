// The named operations of the portable sources, on one float or double.
//
// Each arithmetic operation rounds once, as IEEE 754 says, whatever flags the including program is
// compiled with. On a GPU it is inline PTX, which --use_fast_math leaves alone. On a CPU its operands
// and result pass through an empty asm, so the compiler can neither fuse nor rearrange it.
#pragma once

#if !defined(__CUDACC_RTC__)
#include <cmath>
#endif

#include "config.hpp"

namespace warpdice::detail {

template <class T>
inline constexpr bool kIsReal = std::is_same_v<T, float> || std::is_same_v<T, double>;

/// Limits a template to float and double. The kernel headers stay within C++17, which is nvcc's default.
template <class T>
using IfReal = std::enable_if_t<kIsReal<T>, bool>;

template <class Real>
using WordOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

#if defined(__CUDA_ARCH__)

// clang-format off
#define WARPDICE_PTX_BINARY(name, Real, type, reg)                                     \
  WARPDICE_FUNCTION Real name(Real a, Real b) {                                        \
    Real result;                                                                       \
    asm(#name ".rn." type " %0, %1, %2;" : "=" reg(result) : reg(a), reg(b));          \
    return result;                                                                     \
  }
#define WARPDICE_PTX_OPERATIONS(Real, type, reg)                                       \
  WARPDICE_PTX_BINARY(add, Real, type, reg)                                            \
  WARPDICE_PTX_BINARY(sub, Real, type, reg)                                            \
  WARPDICE_PTX_BINARY(mul, Real, type, reg)                                            \
  WARPDICE_PTX_BINARY(div, Real, type, reg)                                            \
  WARPDICE_FUNCTION Real fma(Real a, Real b, Real c) {                                 \
    Real result;                                                                       \
    asm("fma.rn." type " %0, %1, %2, %3;" : "=" reg(result) : reg(a), reg(b), reg(c)); \
    return result;                                                                     \
  }                                                                                    \
  WARPDICE_FUNCTION Real sqrt(Real a) {                                                \
    Real result;                                                                       \
    asm("sqrt.rn." type " %0, %1;" : "=" reg(result) : reg(a));                        \
    return result;                                                                     \
  }
// clang-format on
WARPDICE_PTX_OPERATIONS(float, "f32", "f")
WARPDICE_PTX_OPERATIONS(double, "f64", "d")
#undef WARPDICE_PTX_OPERATIONS
#undef WARPDICE_PTX_BINARY

WARPDICE_FUNCTION std::uint32_t as_word(float x) { return __float_as_uint(x); }
WARPDICE_FUNCTION std::uint64_t as_word(double x) { return static_cast<std::uint64_t>(__double_as_longlong(x)); }
WARPDICE_FUNCTION float as_real(std::uint32_t word) { return __uint_as_float(word); }
WARPDICE_FUNCTION double as_real(std::uint64_t word) { return __longlong_as_double(static_cast<long long>(word)); }

#else

// Division and square root are instructions here, since -ffast-math would approximate them.
// clang-format off
#if defined(__x86_64__) && defined(__AVX__)
#define WARPDICE_REAL_REGISTER "x"
#define WARPDICE_DIVIDE(suffix, size) "{vdiv" suffix " %1, %0, %0|vdiv" suffix " %0, %0, %1}"
#define WARPDICE_ROOT(suffix, size) "vsqrt" suffix " %0, %0, %0"
#elif defined(__x86_64__)
#define WARPDICE_REAL_REGISTER "x"
#define WARPDICE_DIVIDE(suffix, size) "{div" suffix " %1, %0|div" suffix " %0, %1}"
#define WARPDICE_ROOT(suffix, size) "sqrt" suffix " %0, %0"
#elif defined(__aarch64__)
#define WARPDICE_REAL_REGISTER "w"
#define WARPDICE_DIVIDE(suffix, size) "fdiv %" size "0, %" size "0, %" size "1"
#define WARPDICE_ROOT(suffix, size) "fsqrt %" size "0, %" size "0"
#else
#error "warpdice supports x86-64 and AArch64 hosts"
#endif

#define WARPDICE_HOST_OPERATIONS(Real, suffix, size)                                              \
  WARPDICE_FUNCTION Real opaque(Real x) {                                                         \
    asm("" : "+" WARPDICE_REAL_REGISTER(x));                                                      \
    return x;                                                                                     \
  }                                                                                               \
  WARPDICE_FUNCTION Real add(Real a, Real b) { return opaque(opaque(a) + opaque(b)); }            \
  WARPDICE_FUNCTION Real sub(Real a, Real b) { return opaque(opaque(a) - opaque(b)); }            \
  WARPDICE_FUNCTION Real mul(Real a, Real b) { return opaque(opaque(a) * opaque(b)); }            \
  WARPDICE_FUNCTION Real div(Real a, Real b) {                                                    \
    asm(WARPDICE_DIVIDE(suffix, size) : "+" WARPDICE_REAL_REGISTER(a) : WARPDICE_REAL_REGISTER(b)); \
    return a;                                                                                     \
  }                                                                                               \
  WARPDICE_FUNCTION Real sqrt(Real a) {                                                           \
    asm(WARPDICE_ROOT(suffix, size) : "+" WARPDICE_REAL_REGISTER(a));                             \
    return a;                                                                                     \
  }
// clang-format on
WARPDICE_HOST_OPERATIONS(float, "ss", "s")
WARPDICE_HOST_OPERATIONS(double, "sd", "d")
#undef WARPDICE_HOST_OPERATIONS
#undef WARPDICE_REAL_REGISTER
#undef WARPDICE_DIVIDE
#undef WARPDICE_ROOT

#if defined(__FMA__) || defined(__aarch64__)
WARPDICE_FUNCTION float fma(float a, float b, float c) {
  return opaque(__builtin_fmaf(opaque(a), opaque(b), opaque(c)));
}
WARPDICE_FUNCTION double fma(double a, double b, double c) {
  return opaque(__builtin_fma(opaque(a), opaque(b), opaque(c)));
}
#else
/// Without the instruction, clang's -ffast-math splits a call that it recognises into two roundings.
template <class Real, IfReal<Real> = true>
WARPDICE_FUNCTION Real call_hidden(Real (*function)(Real, Real, Real), Real a, Real b, Real c) {
  asm("" : "+r"(function));
  return function(a, b, c);
}
WARPDICE_FUNCTION float fma(float a, float b, float c) { return call_hidden<float>(::fmaf, a, b, c); }
WARPDICE_FUNCTION double fma(double a, double b, double c) { return call_hidden<double>(::fma, a, b, c); }
#endif

template <class To, class From>
WARPDICE_FUNCTION To same_bits_as(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

WARPDICE_FUNCTION std::uint32_t as_word(float x) { return same_bits_as<std::uint32_t>(x); }
WARPDICE_FUNCTION std::uint64_t as_word(double x) { return same_bits_as<std::uint64_t>(x); }
WARPDICE_FUNCTION float as_real(std::uint32_t word) { return opaque(same_bits_as<float>(word)); }
WARPDICE_FUNCTION double as_real(std::uint64_t word) { return opaque(same_bits_as<double>(word)); }

#endif

/// The correctly rounded root, from any estimate of 1 / sqrt(x) with a relative error of up to 2^-22. It follows
/// Markstein, "Computation of elementary functions on the IBM RISC System/6000 processor" (1990).
WARPDICE_FUNCTION float sqrt_from_estimate(float x, float reciprocal) {
  const float rough = mul(x, reciprocal);
  const float half = mul(reciprocal, 0.5F);
  const float error = fma(-rough, half, 0.5F);
  const float root = fma(rough, error, rough);
  return fma(fma(-root, root, x), fma(half, error, half), root);
}

// PTX may later run on other GPUs, so only the library's own build turns this on.
#if defined(WARPDICE_MACHINE_CODE_ONLY) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ <= 1210

#define WARPDICE_ROOT_BITS 32
#include "../portable/nvidia_roots.inc"
#define WARPDICE_ROOT_BITS 64
#include "../portable/nvidia_roots.inc"

#else

/// 1 / x for x between 2^-100 and 2^100.
WARPDICE_FUNCTION double reciprocal_ordinary(double x) { return div(1.0, x); }

/// sqrt for a finite x of at least 2^-100.
template <class Real, IfReal<Real> = true>
WARPDICE_FUNCTION Real sqrt_ordinary(Real x) {
  return sqrt(x);
}

#if defined(__CUDA_ARCH__)
/// This spares the branch of sqrt.rn. PTX promises an estimate within 2^-22.9 on every GPU.
WARPDICE_FUNCTION float sqrt_ordinary(float x) {
  float reciprocal;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(x));
  return sqrt_from_estimate(x, reciprocal);
}
#endif

#endif

// An f64 literal takes two instructions to load, and an operand in constant memory none. That memory is the user's
// to spend, so only the library's own build does this.
#if defined(WARPDICE_MACHINE_CODE_ONLY) && defined(__CUDACC__)
template <std::uint64_t Bits>
static __constant__ std::uint64_t constant_bits = Bits;
#endif
#if defined(WARPDICE_MACHINE_CODE_ONLY) && defined(__CUDA_ARCH__)
#define WARPDICE_TERM(literal) detail::as_real(detail::constant_bits<__builtin_bit_cast(std::uint64_t, literal)>)
#else
#define WARPDICE_TERM(literal) (literal)
#endif

/// The word as a signed integer. In f64 it must be in [0, 2^53), which SIMD converts cheaply.
WARPDICE_FUNCTION float to_real(std::uint32_t word) { return static_cast<float>(static_cast<std::int32_t>(word)); }
WARPDICE_FUNCTION double to_real(std::uint64_t word) { return static_cast<double>(static_cast<std::int64_t>(word)); }

#if defined(__CUDACC_RTC__)
WARPDICE_FUNCTION float magnitude(float x) { return ::fabsf(x); }
WARPDICE_FUNCTION double magnitude(double x) { return ::fabs(x); }
#else
WARPDICE_FUNCTION float magnitude(float x) { return __builtin_fabsf(x); }
WARPDICE_FUNCTION double magnitude(double x) { return __builtin_fabs(x); }
#endif

/// Neither operand may be NaN, nor may they be zeros of opposite signs.
template <class Real, IfReal<Real> = true>
WARPDICE_FUNCTION Real minimum(Real a, Real b) {
#if defined(__CUDA_ARCH__)
  // f64 has no such instruction, and its stand-in takes care of NaN.
  return sizeof(Real) == 4 ? ::min(a, b) : a < b ? a : b;
#else
  return a < b ? a : b;
#endif
}

template <class Real, IfReal<Real> = true>
WARPDICE_FUNCTION Real maximum(Real a, Real b) {
#if defined(__CUDA_ARCH__)
  return sizeof(Real) == 4 ? ::max(a, b) : a > b ? a : b;
#else
  return a > b ? a : b;
#endif
}

/// Under -ffast-math this says nothing about NaN: checks of parameters compare words instead.
template <class Real, IfReal<Real> = true>
WARPDICE_FUNCTION bool less(Real a, Real b) {
  return a < b;
}

template <class Word>
WARPDICE_FUNCTION bool less_signed(Word a, Word b) {
  using Signed = std::conditional_t<sizeof(Word) == 4, std::int32_t, std::int64_t>;
  return static_cast<Signed>(a) < static_cast<Signed>(b);
}

WARPDICE_FUNCTION bool equal(std::uint32_t a, std::uint32_t b) { return a == b; }
WARPDICE_FUNCTION bool equal(std::uint64_t a, std::uint64_t b) { return a == b; }
WARPDICE_FUNCTION bool both(bool a, bool b) { return a && b; }
WARPDICE_FUNCTION bool either(bool a, bool b) { return a || b; }
WARPDICE_FUNCTION bool is_false(bool a) { return !a; }
WARPDICE_FUNCTION bool in_any_lane(bool a) { return a; }

template <class Real, IfReal<Real> = true>
WARPDICE_FUNCTION Real choose(bool condition, Real if_true, Real if_false) {
  return condition ? if_true : if_false;
}

/// One lane. The SIMD back end has a type of the same shape for each instruction set.
template <class T>
struct OneLane {
  using Scalar = T;
  using Real = T;
  using Word = WordOf<T>;
  using Mask = bool;
};

}  // namespace warpdice::detail
