// What is particular to double precision. f32.inc defines the same names; maths.inc says what they mean.

WARPDICE_CONSTANT int kMantissaBits = 52;
WARPDICE_CONSTANT int kWordBits = 64;
WARPDICE_CONSTANT ScalarWord kSignBit = 0x8000000000000000UL;
WARPDICE_CONSTANT ScalarWord kInfinityBits = 0x7ff0000000000000UL;
WARPDICE_CONSTANT ScalarWord kNanBits = 0x7ff8000000000000UL;
WARPDICE_CONSTANT ScalarWord kOneBits = 0x3ff0000000000000UL;
WARPDICE_CONSTANT ScalarWord kRootHalfBits = 0x3fe6a09e00000000UL;
WARPDICE_CONSTANT ScalarWord kSmallestNormalBits = 0x0010000000000000UL;
WARPDICE_CONSTANT Scalar kSmallestNormal = 0x1p-1022;
WARPDICE_CONSTANT Scalar kHalfEpsilon = 0x1p-53;
WARPDICE_CONSTANT Scalar kRoundingShift = 0x1.8p52;
WARPDICE_CONSTANT Scalar kFirstEvenOnly = 0x1p53;
WARPDICE_CONSTANT Scalar kExponentUnit = 1.0;
WARPDICE_CONSTANT Scalar kLn2High = 0x1.62e42fefa39efp-1;
WARPDICE_CONSTANT Scalar kLn2Low = 0x1.abc9e3b39803fp-56;
WARPDICE_CONSTANT Scalar kLowestExpArgument = -1418.0;
WARPDICE_CONSTANT Scalar kHighestExpArgument = 0x1.62e42fefa39efp9;

WARPDICE_CONSTANT Scalar kSmallestScale = 1e-306;
WARPDICE_CONSTANT Scalar kOrdinaryScale = 0x1p-500;
WARPDICE_CONSTANT Scalar kNormalBound = 8.58;
WARPDICE_CONSTANT Scalar kExponentialBound = 36.8;
WARPDICE_CONSTANT Scalar kCauchyBound = 5.8e15;
WARPDICE_CONSTANT Scalar kMinDegrees = 0.052;
WARPDICE_CONSTANT Scalar kLargestShape = 1e306;
WARPDICE_CONSTANT Scalar kMinDenominatorDegrees = 0.106;
WARPDICE_CONSTANT Scalar kPiHigh = 0x1.921fb54442d18p1;
WARPDICE_CONSTANT Scalar kPiLow = 0x1.1a62633145c07p-53;
WARPDICE_CONSTANT Scalar kLargestAngle = 1e15;
WARPDICE_CONSTANT bool kOpenUnitIsExact = true;

WARPDICE_FORMULA Real one_to_two(Word word) { return as_real((word & (kSmallestNormalBits - 1U)) | kOneBits); }

/// (k + 1/2) / 2^52 for the word's low 52 bits k, exactly.
WARPDICE_FORMULA Real open_unit(Word word) { return sub(one_to_two(word), 0x1.fffffffffffffp-1); }

/// The same with the sign of the word: never -1, 0 or 1.
WARPDICE_FORMULA Real open_signed_unit(Word word) { return as_real(as_word(open_unit(word)) | (word & kSignBit)); }

/// Placed in the mantissa of 2^52 and offset by 2^11, the exponent needs no conversion instruction.
WARPDICE_FORMULA Real exponent_value(Word exponent) {
  return sub(as_real((exponent >> kMantissaBits) ^ 0x4330000000000800UL), 0x1.00000000008p52);
}

WARPDICE_FORMULA Real log_tail(Real f) {
  Real sum = WARPDICE_TERM(0x1.adeb9141de2c4p-6);
  sum = fma(sum, f, WARPDICE_TERM(-0x1.e47d602f64b74p-5));
  sum = fma(sum, f, WARPDICE_TERM(0x1.069777d8eaf03p-4));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.d05300732f2c1p-5));
  sum = fma(sum, f, WARPDICE_TERM(0x1.d2ce10aa2d329p-5));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.fc60d521cf9f4p-5));
  sum = fma(sum, f, WARPDICE_TERM(0x1.11a51a6fa0b7bp-4));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.24c5c30c88175p-4));
  sum = fma(sum, f, WARPDICE_TERM(0x1.3b0ded6016c0cp-4));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.55527927dd656p-4));
  sum = fma(sum, f, WARPDICE_TERM(0x1.745d3058a9937p-4));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.9999af7590ce8p-4));
  sum = fma(sum, f, WARPDICE_TERM(0x1.c71c71c404b4p-4));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.ffffffab83afcp-4));
  sum = fma(sum, f, WARPDICE_TERM(0x1.249249241c2a8p-3));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.55555555970f1p-3));
  sum = fma(sum, f, WARPDICE_TERM(0x1.999999999a231p-3));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.ffffffffffeeap-3));
  return sum;
}

WARPDICE_FORMULA Real radius_tail(Real f) {
  Real sum = WARPDICE_TERM(0x1.cfac9e07ecaabp-5);
  sum = fma(sum, f, WARPDICE_TERM(-0x1.0313caa5444ep-3));
  sum = fma(sum, f, WARPDICE_TERM(0x1.15ff9b0a88daap-3));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.e95a0bf730c6bp-4));
  sum = fma(sum, f, WARPDICE_TERM(0x1.eee369f51d2e4p-4));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.0f3894b355d9ep-3));
  sum = fma(sum, f, WARPDICE_TERM(0x1.2548c7ab1a632p-3));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.3b4c58fc3ef57p-3));
  sum = fma(sum, f, WARPDICE_TERM(0x1.554d23fbba5d8p-3));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.7459acb45ea4p-3));
  sum = fma(sum, f, WARPDICE_TERM(0x1.9999ca6cf4accp-3));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.c71c8f0e78aaep-3));
  sum = fma(sum, f, WARPDICE_TERM(0x1.ffffff8afe27ep-3));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.249248e059d12p-2));
  sum = fma(sum, f, WARPDICE_TERM(0x1.555555553238ap-2));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.9999999a32cedp-2));
  sum = fma(sum, f, WARPDICE_TERM(0x1.00000000008b3p-1));
  sum = fma(sum, f, WARPDICE_TERM(-0x1.55555555551a6p-1));
  sum = fma(sum, f, WARPDICE_TERM(0x1.ffffffffffffbp-1));
  return sum;
}

WARPDICE_FORMULA Real exp_tail(Real r) {
  Real sum = WARPDICE_TERM(0x1.ad7f75d253e8p-26);
  sum = fma(sum, r, WARPDICE_TERM(0x1.28ad689e7eeb6p-22));
  sum = fma(sum, r, WARPDICE_TERM(0x1.71df253db678fp-19));
  sum = fma(sum, r, WARPDICE_TERM(0x1.a0199a16e73cfp-16));
  sum = fma(sum, r, WARPDICE_TERM(0x1.a01a012a67f05p-13));
  sum = fma(sum, r, WARPDICE_TERM(0x1.6c16c184266a7p-10));
  sum = fma(sum, r, WARPDICE_TERM(0x1.1111111127ba1p-7));
  sum = fma(sum, r, WARPDICE_TERM(0x1.555555555088cp-5));
  sum = fma(sum, r, WARPDICE_TERM(0x1.55555555554fap-3));
  sum = fma(sum, r, WARPDICE_TERM(0x1.000000000000ap-1));
  return sum;
}

WARPDICE_FORMULA Real sine_excess(Real square) {
  Real sum = WARPDICE_TERM(0x1.9d1b87325a68ep-38);
  sum = fma(sum, square, WARPDICE_TERM(-0x1.6f7977112ee0fp-31));
  sum = fma(sum, square, WARPDICE_TERM(0x1.e8f35e9d78ccp-25));
  sum = fma(sum, square, WARPDICE_TERM(-0x1.e3074ddd1dd86p-19));
  sum = fma(sum, square, WARPDICE_TERM(0x1.50783485190d7p-13));
  sum = fma(sum, square, WARPDICE_TERM(-0x1.32d2cce627543p-8));
  sum = fma(sum, square, WARPDICE_TERM(0x1.466bc6775aa6ep-4));
  sum = fma(sum, square, WARPDICE_TERM(-0x1.4abbce625be52p-1));
  sum = fma(sum, square, WARPDICE_TERM(0x1.243f6a8885a31p-1));
  return sum;
}

WARPDICE_FORMULA Real quantile_centre(Real x) {
  Real sum = WARPDICE_TERM(-0x1.6e840e2564091p-66);
  sum = fma(sum, x, WARPDICE_TERM(-0x1.1911dbcb15506p-62));
  sum = fma(sum, x, WARPDICE_TERM(0x1.ce3b2c82675a5p-59));
  sum = fma(sum, x, WARPDICE_TERM(0x1.9b18d29c7415bp-57));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.0f139bf2f53e3p-52));
  sum = fma(sum, x, WARPDICE_TERM(0x1.1352ef6135684p-51));
  sum = fma(sum, x, WARPDICE_TERM(0x1.45447d27ff8a4p-47));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.545ab632ed5afp-44));
  sum = fma(sum, x, WARPDICE_TERM(0x1.2a5aed86e6becp-47));
  sum = fma(sum, x, WARPDICE_TERM(0x1.0cdaf20c824e7p-38));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.af141632492c2p-36));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.870846b44a172p-35));
  sum = fma(sum, x, WARPDICE_TERM(0x1.afce19d2de252p-30));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.09a905be5160dp-27));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.1fc544919dd7ep-25));
  sum = fma(sum, x, WARPDICE_TERM(0x1.55a6c6c5269f9p-21));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.4bcaeeb115b58p-19));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.2db7904ef6502p-16));
  sum = fma(sum, x, WARPDICE_TERM(0x1.21422adf8dd26p-12));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.35fee3cbe88b5p-10));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.09e91f88fe3fbp-7));
  sum = fma(sum, x, WARPDICE_TERM(0x1.5deb0f5218a84p-2));
  sum = fma(sum, x, WARPDICE_TERM(0x1.25e47a9d5da59p+1));
  return sum;
}

WARPDICE_FORMULA Real quantile_near_tail(Real x) {
  Real sum = WARPDICE_TERM(0x1.5d69f20abae92p-26);
  sum = fma(sum, x, WARPDICE_TERM(-0x1.638162a2f547dp-23));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.00d9b750ac1f6p-23));
  sum = fma(sum, x, WARPDICE_TERM(0x1.f0b1e719f2fccp-21));
  sum = fma(sum, x, WARPDICE_TERM(0x1.12253597a003ap-23));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.960a307ed4411p-19));
  sum = fma(sum, x, WARPDICE_TERM(0x1.54b50af30261ep-20));
  sum = fma(sum, x, WARPDICE_TERM(0x1.da9d572220535p-18));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.1b7161994a715p-17));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.3927afd9ac0e2p-17));
  sum = fma(sum, x, WARPDICE_TERM(0x1.e40589ed28c74p-16));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.ae8f96235834ep-17));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.9a3603e4ccaebp-15));
  sum = fma(sum, x, WARPDICE_TERM(0x1.e8b39cec6ce08p-14));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.b6b8ab6ed3035p-14));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.b1a1e43a83899p-13));
  sum = fma(sum, x, WARPDICE_TERM(0x1.493ef1cbb33f5p-10));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.19793b35511eep-9));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.78594b9bcbe25p-8));
  sum = fma(sum, x, WARPDICE_TERM(0x1.3bce49326a8c7p-5));
  sum = fma(sum, x, WARPDICE_TERM(0x1.58f74fcc4c6d2p+0));
  return sum;
}

WARPDICE_FORMULA Real quantile_far_tail(Real x) {
  Real sum = WARPDICE_TERM(-0x1.7f7113b5fce78p-48);
  sum = fma(sum, x, WARPDICE_TERM(-0x1.3b5cca1240d7fp-47));
  sum = fma(sum, x, WARPDICE_TERM(0x1.2ceff5ac52ffbp-44));
  sum = fma(sum, x, WARPDICE_TERM(0x1.9b73b4aa7ea58p-44));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.610653d071522p-42));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.bed447264a5edp-42));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.0885c9282dd8p-40));
  sum = fma(sum, x, WARPDICE_TERM(0x1.23401309abe6fp-36));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.6b69d5b4671aep-34));
  sum = fma(sum, x, WARPDICE_TERM(0x1.08e38ead785cap-32));
  sum = fma(sum, x, WARPDICE_TERM(0x1.728d28e5ab9c7p-31));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.23aaf07e162dcp-26));
  sum = fma(sum, x, WARPDICE_TERM(0x1.49016e2758915p-23));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.f420be143e761p-21));
  sum = fma(sum, x, WARPDICE_TERM(0x1.ed8c767dcd587p-19));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.bd83d1856973cp-19));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.4fc42aa8df2dap-14));
  sum = fma(sum, x, WARPDICE_TERM(0x1.74d87986d9cap-11));
  sum = fma(sum, x, WARPDICE_TERM(-0x1.b222a9459872p-9));
  sum = fma(sum, x, WARPDICE_TERM(0x1.268e132c65b7ap-7));
  sum = fma(sum, x, WARPDICE_TERM(0x1.672179830f9d2p+0));
  return sum;
}
