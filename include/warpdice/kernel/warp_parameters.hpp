// What defines a warp engine, and the four that ship. The recurrences are David B. Thomas's (2009).
#pragma once

#include <cstdint>

namespace warpdice {

/// What lane i gives out, from the two words a and b that it reads.
enum class WarpOutput : std::uint8_t {
  /// rotl(a + b, 7) + a
  mixed,
  /// a + b. Some lanes of each step are then a function of the others.
  sum,
  /// The lane's next state word, which is linear in the state.
  state,
};

inline constexpr unsigned kMostWarpLanes = 64;

/// All lanes step at once. With a = x[a[i]] and b = x[b[i]], x[i] becomes (a << left) ^ (b >> right[i]).
/// A buffered engine also xors y[i] into that, and y[i] becomes x[c[i]].
/// `warpdice engines --search` finds more sets with a full period.
struct WarpParameters {
  using Table = std::uint8_t[kMostWarpLanes];

  /// 8, 16, 32 or 64; 32 if buffered.
  unsigned lanes = 32;
  unsigned left = 0;
  Table a{};
  Table b{};
  Table right{};
  bool buffered = false;
  Table c{};
  WarpOutput output = WarpOutput::mixed;

  /// A generator's state is x[0], x[1], ..., or x[0], y[0], x[1], y[1], ... if it is buffered.
  [[nodiscard]] constexpr unsigned state_words() const { return buffered ? 2 * lanes : lanes; }

  [[nodiscard]] constexpr WarpParameters with_output(WarpOutput other) const {
    WarpParameters changed = *this;
    changed.output = other;
    return changed;
  }

  bool operator==(const WarpParameters&) const = default;
};

// clang-format off
inline constexpr WarpParameters kWarpStandard{
    .lanes = 32,
    .left = 2,
    .a =     {29, 24,  5, 23, 14, 26, 11, 31,  9,  3,  1, 28,  0,  2, 22, 20,
              18, 15, 27, 13, 10, 16,  8, 17, 25, 12, 19, 30,  7,  6,  4, 21},
    .b =     { 5, 14, 28, 24, 19, 13,  0, 17, 11, 20,  7, 10,  6, 15,  2,  9,
               8, 23,  4, 30, 12, 25,  3, 21, 26, 27, 31, 18, 22, 16, 29,  1},
    .right = { 0,  1,  0,  1,  1,  1,  0,  0,  1,  0,  0,  1,  0,  0,  1,  0,
               0,  1,  0,  1,  0,  1,  0,  1,  0,  1,  0,  1,  1,  1,  0,  1},
    .output = WarpOutput::sum};

inline constexpr WarpParameters kWarpBuffered{
    .lanes = 32,
    .left = 19,
    .a =     { 2, 26, 11,  6, 12,  8, 13, 31, 16,  4, 25,  3, 21, 23,  1, 14,
              17,  7,  9, 20, 27, 19, 30, 22, 18,  5, 24, 29, 15,  0, 28, 10},
    .b =     { 8, 20, 31, 21,  3, 25, 26, 29, 17, 30,  7,  0, 11,  2, 22, 12,
              19, 18, 27,  5, 10,  1, 24, 16,  4, 15, 23, 13, 14, 28,  9,  6},
    .right = { 9, 16, 12, 16, 11, 16, 13, 11, 13, 16, 16, 13,  9, 16, 14,  9,
              15,  9, 15, 12, 14, 15, 11,  9, 15,  8,  9, 16,  8,  9, 12, 13},
    .buffered = true,
    .c =     {31, 30, 28, 24, 10,  9, 27, 13, 23, 22,  3,  2,  1, 21, 16, 20,
              25, 29,  5, 11, 15, 17,  7,  8, 26, 14,  4, 18,  6, 12, 19,  0},
    .output = WarpOutput::sum};
// clang-format on

/// Weak: for old code only.
inline constexpr WarpParameters kWarpCorrelated = kWarpStandard.with_output(WarpOutput::state);

/// The one to use: WarpStandard's recurrence and period, without the flaw of its output.
inline constexpr WarpParameters kWarp = kWarpStandard.with_output(WarpOutput::mixed);

}  // namespace warpdice
