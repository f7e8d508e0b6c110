// A correctly rounded fused multiply-add from SSE2, for x86 processors that lack the instruction.
//
// The C library's takes 30 to 150 ns a lane there. This follows Boldo and Melquiond, "Emulation of a FMA
// and correctly rounded sums" (2008): a sum rounded to odd can be rounded again without harm.
#pragma once

#include <emmintrin.h>

#include "warpdice/kernel/detail/config.hpp"

namespace warpdice::runtime::soft {

/// A value as its rounded part and the exact rest.
struct Exact {
  __m128d high, low;
};

/// Knuth's two-sum.
WARPDICE_FUNCTION Exact exact_sum(__m128d a, __m128d b) {
  const __m128d sum = a + b;
  const __m128d b_part = sum - a;
  return {.high = sum, .low = (a - (sum - b_part)) + (b - b_part)};
}

/// Veltkamp's split into halves of 26 bits.
WARPDICE_FUNCTION Exact halves(__m128d x) {
  const __m128d spread = x * (0x1p27 + 1);
  const __m128d high = spread - (spread - x);
  return {.high = high, .low = x - high};
}

/// Dekker's product.
WARPDICE_FUNCTION Exact exact_product(__m128d a, __m128d b) {
  const Exact x = halves(a);
  const Exact y = halves(b);
  const __m128d product = a * b;
  return {.high = product, .low = (((x.high * y.high - product) + x.high * y.low) + x.low * y.high) + x.low * y.low};
}

WARPDICE_FUNCTION __m128d absolute(__m128d x) { return _mm_andnot_pd(_mm_set1_pd(-0.0), x); }

/// a + b rounded towards zero, with the last bit set if that lost anything.
WARPDICE_FUNCTION __m128d sum_to_odd(__m128d a, __m128d b) {
  const Exact sum = exact_sum(a, b);
  const __m128i inexact = _mm_srli_epi64(_mm_castpd_si128(_mm_cmpgt_pd(absolute(sum.low), _mm_setzero_pd())), 63);
  const __m128i rounded_away = _mm_srli_epi64(_mm_castpd_si128(_mm_xor_pd(sum.high, sum.low)), 63) & inexact;
  return _mm_castsi128_pd((_mm_castpd_si128(sum.high) - rounded_away) | inexact);
}

/// The product of two floats is exact in double. Not inlined, or the samplers would be huge.
__attribute__((noinline)) inline __m128 fma(__m128 a, __m128 b, __m128 c) {
  const auto lower_two = [](__m128 x, __m128 y, __m128 z) {
    return _mm_cvtpd_ps(sum_to_odd(_mm_cvtps_pd(x) * _mm_cvtps_pd(y), _mm_cvtps_pd(z)));
  };
  return _mm_movelh_ps(lower_two(a, b, c), lower_two(_mm_movehl_ps(a, a), _mm_movehl_ps(b, b), _mm_movehl_ps(c, c)));
}

/// Zero, or of a size at which no step of the emulation overflows or underflows.
WARPDICE_FUNCTION __m128d is_moderate(__m128d x) {
  const __m128d size = absolute(x);
  const __m128d in_range =
      _mm_and_pd(_mm_cmpgt_pd(size, _mm_set1_pd(0x1p-400)), _mm_cmplt_pd(size, _mm_set1_pd(0x1p400)));
  return _mm_or_pd(in_range, _mm_cmpeq_pd(x, _mm_setzero_pd()));
}

__attribute__((noinline)) inline __m128d fma(__m128d a, __m128d b, __m128d c) {
  if (_mm_movemask_pd(_mm_and_pd(_mm_and_pd(is_moderate(a), is_moderate(b)), is_moderate(c))) != 3) {
    return __m128d{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
  }
  const Exact product = exact_product(a, b);
  const Exact sum = exact_sum(c, product.high);
  // Taking away +0, unlike adding it, keeps the sign of a zero sum.
  return sum.high - (_mm_setzero_pd() - sum_to_odd(sum.low, product.low));
}

}  // namespace warpdice::runtime::soft
