// What is particular to single precision. f64.inc defines the same names; maths.inc says what they mean.

WARPDICE_CONSTANT int kMantissaBits = 23;
WARPDICE_CONSTANT int kWordBits = 32;
WARPDICE_CONSTANT ScalarWord kSignBit = 0x80000000U;
WARPDICE_CONSTANT ScalarWord kInfinityBits = 0x7f800000U;
WARPDICE_CONSTANT ScalarWord kNanBits = 0x7fc00000U;
WARPDICE_CONSTANT ScalarWord kOneBits = 0x3f800000U;
WARPDICE_CONSTANT ScalarWord kRootHalfBits = 0x3f3504f3U;
WARPDICE_CONSTANT ScalarWord kSmallestNormalBits = 0x00800000U;
WARPDICE_CONSTANT Scalar kSmallestNormal = 0x1p-126F;
WARPDICE_CONSTANT Scalar kHalfEpsilon = 0x1p-24F;
WARPDICE_CONSTANT Scalar kRoundingShift = 0x1.8p23F;
WARPDICE_CONSTANT Scalar kFirstEvenOnly = 0x1p24F;
WARPDICE_CONSTANT Scalar kExponentUnit = 0x1p-23F;
WARPDICE_CONSTANT Scalar kLn2High = 0x1.62e430p-1F;
WARPDICE_CONSTANT Scalar kLn2Low = -0x1.05c610p-29F;
WARPDICE_CONSTANT Scalar kLowestExpArgument = -176.0F;
WARPDICE_CONSTANT Scalar kHighestExpArgument = 0x1.62e42ep6F;

WARPDICE_CONSTANT Scalar kSmallestScale = 1e-36F;
WARPDICE_CONSTANT Scalar kOrdinaryScale = 0x1p-30F;
WARPDICE_CONSTANT Scalar kNormalBound = 6.67F;
WARPDICE_CONSTANT Scalar kExponentialBound = 22.2F;
WARPDICE_CONSTANT Scalar kCauchyBound = 2.8e9F;
WARPDICE_CONSTANT Scalar kMinDegrees = 0.26F;
WARPDICE_CONSTANT Scalar kLargestShape = 1e36F;
WARPDICE_CONSTANT Scalar kMinDenominatorDegrees = 0.54F;
WARPDICE_CONSTANT Scalar kPiHigh = 0x1.921fb4p1F;
WARPDICE_CONSTANT Scalar kPiLow = 0x1.4442d2p-23F;
WARPDICE_CONSTANT Scalar kLargestAngle = 1e6F;
WARPDICE_CONSTANT bool kOpenUnitIsExact = false;

/// (k + 1/2) / 2^31 for the word's low 31 bits k, rounded, and kept below 1 by the factor's last bit.
WARPDICE_FORMULA Real open_unit(Word word) { return fma(to_real(word & ~kSignBit), 0x1.fffffep-32F, 0x1p-32F); }

/// (k + 1/2) / 2^31 for the word as a signed k, likewise: never -1, 0 or 1.
WARPDICE_FORMULA Real open_signed_unit(Word word) { return fma(to_real(word), 0x1.fffffep-32F, 0x1p-32F); }

WARPDICE_FORMULA Real exponent_value(Word exponent) { return to_real(exponent); }

WARPDICE_FORMULA Real log_tail(Real f) {
  Real sum = -0x1.39b762p-4F;
  sum = fma(sum, f, 0x1.029516p-3F);
  sum = fma(sum, f, -0x1.0be88ap-3F);
  sum = fma(sum, f, 0x1.232ea4p-3F);
  sum = fma(sum, f, -0x1.54ac36p-3F);
  sum = fma(sum, f, 0x1.999db2p-3F);
  sum = fma(sum, f, -0x1.000124p-2F);
  return sum;
}

WARPDICE_FORMULA Real radius_tail(Real f) {
  Real sum = 0x1.9cf978p-3F;
  sum = fma(sum, f, -0x1.4b606ap-2F);
  sum = fma(sum, f, 0x1.612424p-2F);
  sum = fma(sum, f, -0x1.97b166p-2F);
  sum = fma(sum, f, 0x1.ff6928p-2F);
  sum = fma(sum, f, -0x1.5558f4p-1F);
  sum = fma(sum, f, 0x1.00006cp+0F);
  return sum;
}

WARPDICE_FORMULA Real exp_tail(Real r) {
  Real sum = 0x1.6a244ep-10F;
  sum = fma(sum, r, 0x1.1239d4p-7F);
  sum = fma(sum, r, 0x1.5558f2p-5F);
  sum = fma(sum, r, 0x1.555492p-3F);
  sum = fma(sum, r, 0x1.fffffcp-2F);
  return sum;
}

WARPDICE_FORMULA Real sine_excess(Real square) {
  Real sum = 0x1.3daff6p-13F;
  sum = fma(sum, square, -0x1.324ccap-8F);
  sum = fma(sum, square, 0x1.4668bp-4F);
  sum = fma(sum, square, -0x1.4abbc2p-1F);
  sum = fma(sum, square, 0x1.243f6ap-1F);
  return sum;
}

WARPDICE_FORMULA Real quantile_centre(Real x) {
  Real sum = -0x1.1b2214p-27F;
  sum = fma(sum, x, -0x1.a548dap-28F);
  sum = fma(sum, x, 0x1.59e68p-21F);
  sum = fma(sum, x, -0x1.65dc22p-19F);
  sum = fma(sum, x, -0x1.2eaf5ep-16F);
  sum = fma(sum, x, 0x1.21dfb6p-12F);
  sum = fma(sum, x, -0x1.35f46cp-10F);
  sum = fma(sum, x, -0x1.09ee68p-7F);
  sum = fma(sum, x, 0x1.5deb08p-2F);
  sum = fma(sum, x, 0x1.25e47cp+1F);
  return sum;
}

WARPDICE_FORMULA Real quantile_near_tail(Real x) {
  Real sum = -0x1.368588p-13F;
  sum = fma(sum, x, -0x1.ef27fp-14F);
  sum = fma(sum, x, 0x1.4d5122p-10F);
  sum = fma(sum, x, -0x1.1c2544p-9F);
  sum = fma(sum, x, -0x1.787846p-8F);
  sum = fma(sum, x, 0x1.3bd0c6p-5F);
  sum = fma(sum, x, 0x1.58f75p+0F);
  return sum;
}

WARPDICE_FORMULA Real quantile_far_tail(Real x) {
  Real sum = -0x1.451964p-20F;
  sum = fma(sum, x, 0x1.2d1c2ap-18F);
  sum = fma(sum, x, -0x1.3c1a2ep-19F);
  sum = fma(sum, x, -0x1.557636p-14F);
  sum = fma(sum, x, 0x1.744a5ap-11F);
  sum = fma(sum, x, -0x1.b2099cp-9F);
  sum = fma(sum, x, 0x1.269088p-7F);
  sum = fma(sum, x, 0x1.672178p+0F);
  return sum;
}
