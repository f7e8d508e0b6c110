// The nodes of one grid, interpolation between them, and the differences that stand for the PDE's operator.
#pragma once

#include "pricing/one_asset/problem.hpp"

namespace warpdice::pricing::one_asset {

/// The weights of four nodes in a value between them, and in its first two derivatives.
struct Stencil {
  uint32_t first;
  double value[4], slope[4], curvature[4];
};

/// Lagrange's cubic through four points, which are the nodes from `first` on.
WARPDICE_FUNCTION Stencil cubic_at(double x, uint32_t first, const double* points) {
  Stencil stencil{first, {}, {}, {}};
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < 4; ++k) {
    const double a = points[(k + 1) % 4];
    const double b = points[(k + 2) % 4];
    const double c = points[(k + 3) % 4];
    const double scale = 1 / ((points[k] - a) * (points[k] - b) * (points[k] - c));
    stencil.value[k] = (x - a) * (x - b) * (x - c) * scale;
    stencil.slope[k] = ((x - a) * (x - b) + (x - b) * (x - c) + (x - c) * (x - a)) * scale;
    stencil.curvature[k] = 2 * ((x - a) + (x - b) + (x - c)) * scale;
  }
  return stencil;
}

/// One row of the operator. Its diagonal is -(lower + upper + decay).
struct Couplings {
  double lower, upper, decay;
};

/// Node 0 is the price 0, where the equation needs no boundary condition.
struct Nodes {
  uint32_t level;
  /// The arrays are interleaved, so that each of 2^lane_bits lanes has a run of neighbouring nodes.
  uint32_t lane_bits;
  double* z;

  [[nodiscard]] WARPDICE_FUNCTION uint32_t size() const { return kLanes << level; }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t row_bits() const { return level + kLaneBits - lane_bits; }

  [[nodiscard]] WARPDICE_FUNCTION uint32_t place_of(uint32_t node) const {
    return ((node & ((1U << row_bits()) - 1)) << lane_bits) | (node >> row_bits());
  }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t node_at(uint32_t place) const {
    return ((place & ((1U << lane_bits) - 1)) << row_bits()) | (place >> lane_bits);
  }
  [[nodiscard]] WARPDICE_FUNCTION double at(uint32_t node) const { return z[place_of(node)]; }

  /// The last node from `first` to `last` that is not above x, or else `first`.
  [[nodiscard]] WARPDICE_FUNCTION uint32_t below(double x, uint32_t first, uint32_t last) const {
    while (first < last) {
      const uint32_t middle = (first + last + 1) / 2;
      const bool is_above = at(middle) > x;
      last = is_above ? middle - 1 : last;
      first = is_above ? first : middle;
    }
    return first;
  }

  /// A cubic through nodes from `first` to `last`. Values are linear beyond the nodes that have a logarithm.
  [[nodiscard]] WARPDICE_FUNCTION Stencil stencil_at(double x, uint32_t first, uint32_t last) const {
    const uint32_t cell = below(x, first, last);
    if (cell == 0 || cell + 1 == size()) {
      const uint32_t low = cell == 0 ? 0 : cell - 1;
      const double slope = 1 / (at(low + 1) - at(low));
      const double share = (x - at(low)) * slope;
      return cell == 0 ? Stencil{0, {1 - share, share, 0, 0}, {-slope, slope, 0, 0}, {}}
                       : Stencil{cell - 3, {0, 0, 1 - share, share}, {0, 0, -slope, slope}, {}};
    }
    const uint32_t lowest = first > 1 ? first : 1;
    const uint32_t start = cell > lowest ? cell - 1 : lowest;
    const uint32_t from = start + 3 > last ? last - 3 : start;
    const double points[4] = {at(from), at(from + 1), at(from + 2), at(from + 3)};
    return cubic_at(x, from, points);
  }

  /// The weights must add up to 0. Differences of the values keep their size out of the rounding error.
  [[nodiscard]] WARPDICE_FUNCTION double derivative(const double* values, uint32_t first, const double* weights) const {
    double sum = 0;
    for (uint32_t k = 1; k < 4; ++k) {
      sum += weights[k] * (values[place_of(first + k)] - values[place_of(first)]);
    }
    return sum;
  }

  [[nodiscard]] WARPDICE_FUNCTION double interpolated(const double* values, const Stencil& stencil) const {
    return values[place_of(stencil.first)] + derivative(values, stencil.first, stencil.value);
  }
};

/// Writes the logarithms of the nodes on one side of the pin, by the midpoint rule.
WARPDICE_FUNCTION void lay_out(const Spacing& spacing, const Nodes& nodes, bool upwards, double* logarithms) {
  const double step = (upwards ? spacing.step : -spacing.step) / (1U << nodes.level);
  const uint32_t pin = spacing.pin_node << nodes.level;
  const uint32_t count = upwards ? nodes.size() - 1 - pin : pin;
  double x = spacing.pin;
  if (upwards) {
    logarithms[nodes.place_of(pin)] = x;
  }
  for (uint32_t k = 1; k <= count; ++k) {
    x += step / spacing.density_at(x + step / 2 / spacing.density_at(x));
    logarithms[nodes.place_of(upwards ? pin + k : pin - k)] = x;
  }
}

/// The nodes that a layer uses, inclusive.
struct Range {
  uint32_t first, last;
};

WARPDICE_FUNCTION Range range_of(const Problem& problem, const Nodes& nodes, uint32_t layer) {
  const uint32_t pin = problem.spacing.pin_node << nodes.level;
  if (!problem.ends_at_barrier(layer)) {
    return {0, nodes.size() - 1};
  }
  return problem.barrier_side > 0 ? Range{0, pin} : Range{pin, nodes.size() - 1};
}

/// The distances from a point to its neighbours.
struct Gaps {
  double down, up;

  /// Of (variance / 2) f'' + drift f', which is exact for a quadratic.
  [[nodiscard]] WARPDICE_FUNCTION Couplings central(double variance, double drift) const {
    const double scale = 1 / (down * up * (down + up));
    return {(variance - drift * up) * up * scale, (variance + drift * down) * down * scale, 0};
  }

  /// With less variance than this, a coupling would be negative, and the values would oscillate.
  [[nodiscard]] WARPDICE_FUNCTION double min_variance(double drift) const { return larger(drift * up, -drift * down); }
};

/// For an inner node, relative to its price.
WARPDICE_FUNCTION Gaps gaps_at(const Nodes& nodes, uint32_t node) {
  const double z = nodes.at(node);
  const double scale = 1 / z;
  return {(z - nodes.at(node - 1)) * scale, (nodes.at(node + 1) - z) * scale};
}

/// At the last node, values are taken to be in proportion to the price.
WARPDICE_FUNCTION Couplings couplings_at(const Nodes& nodes, uint32_t node, double variance, double drift,
                                         double rate) {
  if (node == 0 || node + 1 == nodes.size()) {
    return {0, 0, node == 0 ? rate : rate - drift};
  }
  const Gaps gaps = gaps_at(nodes, node);
  const Couplings row = gaps.central(larger(variance, gaps.min_variance(drift)), drift);
  return {row.lower, row.upper, rate};
}

/// A local volatility is (1 - share) times that of the surface's node `first`, and `share` times that of `second`.
struct Blend {
  uint32_t first, second;
  double share;

  [[nodiscard]] WARPDICE_FUNCTION double of(const double* volatilities) const {
    return volatilities[first] + share * (volatilities[second] - volatilities[first]);
  }
};

WARPDICE_FUNCTION Blend blend_at(const Problem& problem, uint32_t row, double log_price) {
  const double* const levels = problem.log_levels;
  const uint32_t start = row * problem.level_count;
  uint32_t low = 0;
  uint32_t high = problem.level_count - 1;
  if (log_price <= levels[low] || log_price >= levels[high]) {
    const uint32_t end = start + (log_price <= levels[low] ? low : high);
    return {end, end, 0};
  }
  while (high - low > 1) {
    const uint32_t middle = (low + high) / 2;
    (levels[middle] > log_price ? high : low) = middle;
  }
  return {start + low, start + high, (log_price - levels[low]) / (levels[high] - levels[low])};
}

}  // namespace warpdice::pricing::one_asset
