// An option on one asset, as plain numbers that a GPU can read too.
//
// Prices are in units of the spot, and values in units of spot * |weight|. A node z of the grid stands for the price
// z * exp(frame(t)). The frame is 0, or it follows the forward price, which takes the drift out of the equation.
#pragma once

#include <cstdint>

#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing::one_asset {

using std::uint32_t;

/// The grid of level k has kLanes * 2^k nodes, and 2^k times the time steps of level 0.
inline constexpr uint32_t kLaneBits = 5;
inline constexpr uint32_t kLanes = 1U << kLaneBits;

WARPDICE_FUNCTION double larger(double a, double b) { return a > b ? a : b; }
WARPDICE_FUNCTION double smaller(double a, double b) { return a < b ? a : b; }

struct Linear {
  double offset = 0, slope = 0;

  [[nodiscard]] WARPDICE_FUNCTION double at(double x) const { return slope * x + offset; }
};

/// A span of time in which nothing jumps, and the events at its end.
struct Segment {
  double start, end;
  /// If it is positive, the steps are even in the root of the time that is left until then. An exercise boundary moves
  /// like that root.
  double anchor;
  /// The forward rate and yield, by the time.
  Linear rate, yield;
  /// What cash dividends have added to a moving frame, before the end and after it.
  double frame_before, frame_after;
  double cash;
  /// At level 0.
  uint32_t steps;
  /// The surface's row, and the number of the cash dividend if there is one.
  uint32_t row, dividend;
  bool has_dividend, is_date;

  /// The time after `step` of `count` steps back from the end.
  [[nodiscard]] WARPDICE_FUNCTION double time_at(uint32_t step, uint32_t count) const {
    if (step == 0 || step == count) {
      return step == 0 ? end : start;
    }
    const double share = static_cast<double>(step) / count;
    if (anchor <= 0) {
      return end - share * (end - start);
    }
    const double root =
        (1 - share) * warpdice::detail::sqrt(anchor - end) + share * warpdice::detail::sqrt(anchor - start);
    return anchor - root * root;
  }

  /// The integral of the rate less the yield, from today.
  [[nodiscard]] WARPDICE_FUNCTION double growth_until(double time) const {
    return time * (rate.at(time / 2) - yield.at(time / 2));
  }
};

/// Where the nodes lie, in the logarithm of z. They are densest around 0, which is the spot, and around a second place.
struct Spacing {
  double width, second_place, second_width, second_weight;
  /// The step of level 0, in the integral of the density.
  double step;
  /// A node lies exactly here, and has this number at level 0.
  double pin;
  uint32_t pin_node;

  static constexpr double kMinDensity = 0.125;

  [[nodiscard]] WARPDICE_FUNCTION double density_at(double x) const {
    const double first = kMinDensity + 1 / warpdice::detail::sqrt(width * width + x * x);
    const double apart = x - second_place;
    return second_weight > 0
               ? first + second_weight / warpdice::detail::sqrt(second_width * second_width + apart * apart)
               : first;
  }
};

enum class Knocks : std::uint8_t { never, out, in };

struct Problem {
  /// What exercise pays, by the price.
  Linear payoff;
  double volatility;
  double barrier;
  /// 1 if prices at the barrier or above it knock, and -1 if those at it or below it do.
  double barrier_side;
  Spacing spacing;
  Knocks knocks;
  bool is_continuous;
  /// Whether the pinned node is a continuous barrier.
  bool is_pinned_at_barrier;
  bool is_american, is_bermudan, frame_moves;
  /// With a negative rate or a knock-out, the exercise region may have two ends. A sweep in each direction is then
  /// right on one side of it, and too low on the other (Le Floc'h 2022).
  bool has_two_boundaries;
  uint32_t segment_count;
  const Segment* segments;
  /// A local-volatility surface, if it has levels. Only the host solves such a problem.
  uint32_t level_count;
  const double *log_levels, *volatilities;

  [[nodiscard]] WARPDICE_FUNCTION double maturity() const { return segments[segment_count - 1].end; }

  /// A knock-in option has two layers of values: first those after the knock, and then those before it.
  [[nodiscard]] WARPDICE_FUNCTION uint32_t layers() const { return knocks == Knocks::in ? 2 : 1; }

  [[nodiscard]] WARPDICE_FUNCTION bool ends_at_barrier(uint32_t layer) const {
    return is_pinned_at_barrier && layer + 1 == layers();
  }

  [[nodiscard]] WARPDICE_FUNCTION double frame_at(const Segment& segment, double time) const {
    return frame_moves ? segment.frame_before + segment.growth_until(time) : 0;
  }
};

/// What one grid gives at the spot.
struct Solution {
  double value, delta, gamma;
  /// An exercise boundary can lie anywhere between two nodes, and successive grids can then agree on a wrong value.
  /// This bounds that error.
  double boundary_error;
  /// The jump of gamma at the exercise boundary, and the spacing there, if the spot is within two nodes of it.
  double gamma_jump, spacing;
  bool is_exercised;
};

}  // namespace warpdice::pricing::one_asset
