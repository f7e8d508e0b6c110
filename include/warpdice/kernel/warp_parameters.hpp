// What defines a warp engine, and the four that ship. The recurrences are David B. Thomas's (2009).
#pragma once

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

inline constexpr unsigned kMaxWarpLanes = 64;

/// All lanes step at once. With a = x[a[i]] and b = x[b[i]], x[i] becomes (a << left) ^ (b >> right[i]).
/// A buffered engine also xors y[i] into that, and y[i] becomes x[c[i]].
/// `warpdice engines --search` finds more sets with a full period.
struct WarpParameters {
  using Table = std::uint8_t[kMaxWarpLanes];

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
  [[nodiscard]] WARPDICE_CONSTEXPR unsigned state_words() const { return buffered ? 2 * lanes : lanes; }

  [[nodiscard]] WARPDICE_CONSTEXPR WarpParameters with_output(WarpOutput other) const {
    WarpParameters changed = *this;
    changed.output = other;
    return changed;
  }

  WARPDICE_CONSTEXPR bool operator==(const WarpParameters& other) const {
    bool same = lanes == other.lanes && left == other.left && buffered == other.buffered && output == other.output;
    for (unsigned k = 0; k < kMaxWarpLanes; ++k) {
      same = same && a[k] == other.a[k] && b[k] == other.b[k] && right[k] == other.right[k] && c[k] == other.c[k];
    }
    return same;
  }
  WARPDICE_CONSTEXPR bool operator!=(const WarpParameters& other) const { return !(*this == other); }
};

inline constexpr WarpParameters kWarpStandard{32,
                                              WARPDICE_STANDARD_LEFT,
                                              WARPDICE_STANDARD_A,
                                              WARPDICE_STANDARD_B,
                                              WARPDICE_STANDARD_RIGHT,
                                              /*buffered=*/false,
                                              /*c=*/{},
                                              WarpOutput::sum};

inline constexpr WarpParameters kWarpBuffered{32,
                                              WARPDICE_BUFFERED_LEFT,
                                              WARPDICE_BUFFERED_A,
                                              WARPDICE_BUFFERED_B,
                                              WARPDICE_BUFFERED_RIGHT,
                                              /*buffered=*/true,
                                              WARPDICE_BUFFERED_C,
                                              WarpOutput::sum};

/// Weak: for old code only.
inline constexpr WarpParameters kWarpCorrelated = kWarpStandard.with_output(WarpOutput::state);

/// The one to use: WarpStandard's recurrence and period, without the flaw of its output.
inline constexpr WarpParameters kWarp = kWarpStandard.with_output(WarpOutput::mixed);

}  // namespace warpdice
