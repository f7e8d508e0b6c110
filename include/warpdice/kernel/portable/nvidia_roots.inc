// Square roots and reciprocals for NVIDIA's GPUs of compute capability 8.0 to 12.1, in WARPDICE_ROOT_BITS bits.
//
// There sqrt.rn and div.rn compile to these instructions, behind a branch on the range that costs a tenth of a normal
// fill.

#if WARPDICE_ROOT_BITS == 32

WARPDICE_INLINE float sqrt_ordinary(float x) {
  float reciprocal;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(x));
  const float root = mul(x, reciprocal);
  return fma(fma(-root, root, x), mul(reciprocal, 0.5F), root);
}

#else

WARPDICE_INLINE double with_low_word(double x, unsigned low) {
  asm("{ .reg .b32 old, high; mov.b64 {old, high}, %0; mov.b64 %0, {%1, high}; }" : "+d"(x) : "r"(low));
  return x;
}

WARPDICE_INLINE double sqrt_ordinary(double x) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  // The estimate has no low half. sqrt.rn leaves its range test there, and so must this to be the same.
  const double rough = with_low_word(estimate, (unsigned)(as_word(x) >> 32) - 0x03500000U);
  const double error = fma(x, -mul(rough, rough), 1.0);
  const double reciprocal = fma(fma(error, 0.375, 0.5), mul(rough, error), rough);
  const double root = mul(x, reciprocal);
  const double half_reciprocal = as_real(as_word(reciprocal) - (1UL << 52));
  return fma(fma(root, -root, x), half_reciprocal, root);
}

/// div.rn starts from an estimate whose last bit is set.
WARPDICE_INLINE double reciprocal_ordinary(double x) {
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const double rough = with_low_word(estimate, 1);
  const double error = fma(-x, rough, 1.0);
  const double better = fma(rough, fma(error, error, error), rough);
  const double close = fma(better, fma(-x, better, 1.0), better);
  return fma(close, fma(-x, close, 1.0), close);
}

#endif
#undef WARPDICE_ROOT_BITS
