// What the values of a grid say at the spot.
#pragma once

#include "pricing/one_asset/events.hpp"

namespace warpdice::pricing::one_asset {

WARPDICE_FUNCTION Stencil spot_stencil(const Problem& problem, const Nodes& nodes) {
  const Range range = range_of(problem, nodes, problem.layers() - 1);
  return nodes.stencil_at(1, range.first, range.last);
}

struct Readout {
  const Problem& problem;
  const Nodes& nodes;
  const Values& values;
  /// What exercise pays at the time of the values, by z.
  Linear obstacle;

  [[nodiscard]] WARPDICE_FUNCTION double premium_at(uint32_t node) const {
    return values.of_layer[0][nodes.place_of(node)] - obstacle.at(nodes.at(node));
  }

  /// The exercised node nearest to the spot that has a neighbour which is not, or 0.
  [[nodiscard]] WARPDICE_FUNCTION uint32_t nearest_boundary() const {
    const Range range = range_of(problem, nodes, 0);
    const uint32_t spot = nodes.below(1, range.first, range.last);
    const bool is_exercised = premium_at(spot) <= 0;
    for (uint32_t distance = 1; distance < nodes.size(); ++distance) {
      if (spot > range.first + distance && (premium_at(spot - distance) <= 0) != is_exercised) {
        return spot - distance + (is_exercised ? 1 : 0);
      }
      if (spot + distance < range.last && (premium_at(spot + distance) <= 0) != is_exercised) {
        return spot + distance - (is_exercised ? 1 : 0);
      }
    }
    return 0;
  }

  /// It takes what nearest_boundary() gave halfway to the maturity.
  [[nodiscard]] WARPDICE_FUNCTION Solution at_spot(uint32_t earlier_boundary) const {
    const double* const line = values.of_layer[problem.layers() - 1];
    const Stencil stencil = spot_stencil(problem, nodes);
    Solution solution{};
    solution.value = nodes.interpolated(line, stencil);
    solution.delta = nodes.derivative(line, stencil.first, stencil.slope);
    solution.gamma = nodes.derivative(line, stencil.first, stencil.curvature);
    if (problem.is_american) {
      add_boundary(solution, stencil.first + 1, earlier_boundary);
    }
    return solution;
  }

  /// The premium over exercise is a parabola beside the boundary. A boundary that moves over many nodes averages its
  /// errors out.
  WARPDICE_FUNCTION void add_boundary(Solution& solution, uint32_t spot, uint32_t earlier_boundary) const {
    const bool is_held = problem.knocks != Knocks::in;
    solution.is_exercised =
        is_held && premium_at(spot) <= 0 && (!problem.is_pinned_at_barrier || premium_at(spot + 1) <= 0);
    const uint32_t boundary = nearest_boundary();
    if (boundary < 3 || boundary + 3 > nodes.size()) {
      return;
    }
    const uint32_t next = premium_at(boundary + 1) > 0 ? boundary + 1 : boundary - 1;
    const double bend = larger(premium_at(2 * next - boundary) - 2 * premium_at(next), 0);
    const auto apart = [](uint32_t a, uint32_t b) { return static_cast<double>(a > b ? a - b : b - a); };
    if (is_held && apart(boundary, spot) <= 2) {
      solution.spacing = (nodes.at(boundary + 1) - nodes.at(boundary - 1)) / 2;
      solution.gamma_jump = bend / (solution.spacing * solution.spacing);
      solution.boundary_error = bend / 8;
    } else if (!solution.is_exercised) {
      const double reach = smaller(larger(solution.value, 0) / larger(obstacle.at(nodes.at(boundary)), kWorthless), 1);
      solution.boundary_error = bend / 8 * reach / (1 + apart(boundary, earlier_boundary));
    }
  }
};

}  // namespace warpdice::pricing::one_asset
