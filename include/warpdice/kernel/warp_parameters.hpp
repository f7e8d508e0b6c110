// What defines a warp engine, and the four that ship. The recurrences are David B. Thomas's (2009).
#pragma once

#include <cstdint>

#include "detail/config.hpp"

namespace warpdice {

namespace detail {
#include "portable/warp.inc"
}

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

inline constexpr WarpParameters kWarpStandard{.lanes = 32,
                                              .left = WARPDICE_STANDARD_LEFT,
                                              .a = WARPDICE_STANDARD_A,
                                              .b = WARPDICE_STANDARD_B,
                                              .right = WARPDICE_STANDARD_RIGHT,
                                              .output = WarpOutput::sum};

inline constexpr WarpParameters kWarpBuffered{.lanes = 32,
                                              .left = WARPDICE_BUFFERED_LEFT,
                                              .a = WARPDICE_BUFFERED_A,
                                              .b = WARPDICE_BUFFERED_B,
                                              .right = WARPDICE_BUFFERED_RIGHT,
                                              .buffered = true,
                                              .c = WARPDICE_BUFFERED_C,
                                              .output = WarpOutput::sum};

/// Weak: for old code only.
inline constexpr WarpParameters kWarpCorrelated = kWarpStandard.with_output(WarpOutput::state);

/// The one to use: WarpStandard's recurrence and period, without the flaw of its output.
inline constexpr WarpParameters kWarp = kWarpStandard.with_output(WarpOutput::mixed);

}  // namespace warpdice
