// The named operations and the samplers in one precision: WARPDICE_BITS is 32 or 64.

#undef WARPDICE_OWN
#undef WARPDICE_PUBLIC
#undef WARPDICE_PTX_TYPE
#undef WARPDICE_PTX_REGISTER

#if WARPDICE_BITS == 32
#define WARPDICE_OWN(name) wd_f32_##name
#define WARPDICE_PUBLIC(name) wd_##name##_f32
#define WARPDICE_PTX_TYPE "f32"
#define WARPDICE_PTX_REGISTER "f"
typedef float Scalar;
typedef uint ScalarWord;
#else
#define WARPDICE_OWN(name) wd_f64_##name
#define WARPDICE_PUBLIC(name) wd_##name##_f64
#define WARPDICE_PTX_TYPE "f64"
#define WARPDICE_PTX_REGISTER "d"
typedef double Scalar;
typedef ulong ScalarWord;
#endif

typedef Scalar Real;
typedef ScalarWord Word;
typedef bool Mask;

// A function could not take a double on a device without f64.
#define real(literal) ((Real)(literal))

// Each rounds once, and is never fused with the next.
// clang-format off
#if defined(WARPDICE_HAS_PTX)
#define WARPDICE_ROUNDED(instruction, expression)                                                  \
  asm(instruction ".rn." WARPDICE_PTX_TYPE " %0, %1, %2;"                                          \
      : "=" WARPDICE_PTX_REGISTER(a) : WARPDICE_PTX_REGISTER(a), WARPDICE_PTX_REGISTER(b));        \
  return a
#else
#define WARPDICE_ROUNDED(instruction, expression) _Pragma("OPENCL FP_CONTRACT OFF") return expression
#endif
// clang-format on

WARPDICE_FORMULA Real add(Real a, Real b) { WARPDICE_ROUNDED("add", a + b); }
WARPDICE_FORMULA Real sub(Real a, Real b) { WARPDICE_ROUNDED("sub", a - b); }
WARPDICE_FORMULA Real mul(Real a, Real b) { WARPDICE_ROUNDED("mul", a * b); }
WARPDICE_FORMULA Real div(Real a, Real b) { WARPDICE_ROUNDED("div", a / b); }

#if WARPDICE_BITS == 32
WARPDICE_FORMULA Word as_word(Real x) { return as_uint(x); }
WARPDICE_FORMULA Real as_real(Word word) { return as_float(word); }
WARPDICE_FORMULA Real to_real(Word word) { return convert_float_rte(as_int(word)); }
WARPDICE_FORMULA Mask less_signed(Word a, Word b) { return as_int(a) < as_int(b); }
WARPDICE_FORMULA Word slot_word(struct PhiloxBlock block, uint slot) { return word_of(block, slot); }
#else
WARPDICE_FORMULA Word as_word(Real x) { return as_ulong(x); }
WARPDICE_FORMULA Real as_real(Word word) { return as_double(word); }
WARPDICE_FORMULA Real to_real(Word word) { return convert_double_rte(as_long(word)); }
WARPDICE_FORMULA Mask less_signed(Word a, Word b) { return as_long(a) < as_long(b); }
WARPDICE_FORMULA Word slot_word(struct PhiloxBlock block, uint slot) {
  return joined_halves(word_of(block, 2 * slot + 1), word_of(block, 2 * slot));
}
#endif

// The library's own builds say which GPU they are for.
#if defined(WARPDICE_HAS_PTX) && WARPDICE_NVIDIA_CARD >= 80 && WARPDICE_NVIDIA_CARD <= 121
#define WARPDICE_ROOT_BITS WARPDICE_BITS
#include "../portable/nvidia_roots.inc"
#else
WARPDICE_FORMULA Real sqrt_ordinary(Real x) { return sqrt(x); }
WARPDICE_FORMULA Real reciprocal_ordinary(Real x) { return div(real(1), x); }
#endif

WARPDICE_FORMULA Real magnitude(Real x) { return fabs(x); }
WARPDICE_FORMULA Real minimum(Real a, Real b) { return WARPDICE_BITS == 32 ? fmin(a, b) : a < b ? a : b; }
WARPDICE_FORMULA Real maximum(Real a, Real b) { return WARPDICE_BITS == 32 ? fmax(a, b) : a > b ? a : b; }
WARPDICE_FORMULA Mask less(Real a, Real b) { return a < b; }
WARPDICE_FORMULA Mask equal(Word a, Word b) { return a == b; }
WARPDICE_FORMULA Mask both(Mask a, Mask b) { return a && b; }
WARPDICE_FORMULA Mask either(Mask a, Mask b) { return a || b; }
WARPDICE_FORMULA Mask is_false(Mask a) { return !a; }
WARPDICE_FORMULA Mask in_any_lane(Mask a) { return a; }
WARPDICE_FORMULA Real choose(Mask condition, Real if_true, Real if_false) { return condition ? if_true : if_false; }

// clang-format off
#if WARPDICE_BITS == 32
#include "../portable/f32.inc"
#else
#include "../portable/f64.inc"
#endif
#include "../portable/common.inc"
#if WARPDICE_BITS == 64
#include "../portable/counts.inc"
#include "../portable/splits.inc"
#endif
#include "samplers.cl"
// clang-format on
