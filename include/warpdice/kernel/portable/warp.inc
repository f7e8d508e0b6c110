// The warp engines' arithmetic and tables, by David B. Thomas (2009). warp_parameters.hpp says what they mean.
// LaneWord is a word, or a SIMD register of them.

WARPDICE_FOR_LANE_WORDS LaneWord warp_next(LaneWord a, LaneWord b, unsigned left, LaneWord right) {
  return (a << left) ^ (b >> right);
}

WARPDICE_FOR_LANE_WORDS LaneWord warp_mixed(LaneWord a, LaneWord b) {
  const LaneWord sum = a + b;
  return ((sum << 7) | (sum >> 25)) + a;
}

// clang-format off
#define WARPDICE_STANDARD_LEFT 2
#define WARPDICE_STANDARD_A     {29, 24,  5, 23, 14, 26, 11, 31,  9,  3,  1, 28,  0,  2, 22, 20, \
                                 18, 15, 27, 13, 10, 16,  8, 17, 25, 12, 19, 30,  7,  6,  4, 21}
#define WARPDICE_STANDARD_B     { 5, 14, 28, 24, 19, 13,  0, 17, 11, 20,  7, 10,  6, 15,  2,  9, \
                                  8, 23,  4, 30, 12, 25,  3, 21, 26, 27, 31, 18, 22, 16, 29,  1}
#define WARPDICE_STANDARD_RIGHT { 0,  1,  0,  1,  1,  1,  0,  0,  1,  0,  0,  1,  0,  0,  1,  0, \
                                  0,  1,  0,  1,  0,  1,  0,  1,  0,  1,  0,  1,  1,  1,  0,  1}

#define WARPDICE_BUFFERED_LEFT 19
#define WARPDICE_BUFFERED_A     { 2, 26, 11,  6, 12,  8, 13, 31, 16,  4, 25,  3, 21, 23,  1, 14, \
                                 17,  7,  9, 20, 27, 19, 30, 22, 18,  5, 24, 29, 15,  0, 28, 10}
#define WARPDICE_BUFFERED_B     { 8, 20, 31, 21,  3, 25, 26, 29, 17, 30,  7,  0, 11,  2, 22, 12, \
                                 19, 18, 27,  5, 10,  1, 24, 16,  4, 15, 23, 13, 14, 28,  9,  6}
#define WARPDICE_BUFFERED_RIGHT { 9, 16, 12, 16, 11, 16, 13, 11, 13, 16, 16, 13,  9, 16, 14,  9, \
                                 15,  9, 15, 12, 14, 15, 11,  9, 15,  8,  9, 16,  8,  9, 12, 13}
#define WARPDICE_BUFFERED_C     {31, 30, 28, 24, 10,  9, 27, 13, 23, 22,  3,  2,  1, 21, 16, 20, \
                                 25, 29,  5, 11, 15, 17,  7,  8, 26, 14,  4, 18,  6, 12, 19,  0}
// clang-format on
