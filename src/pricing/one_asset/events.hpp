// What dividends, exercise dates and barrier dates do to the values, going back in time.
//
// A Team shares out loops over nodes. A Tape learns how each new value depends on the old ones, for the adjoint.
#pragma once

#include "pricing/one_asset/grid.hpp"

namespace warpdice::pricing::one_asset {

/// It stands for a value of 0, so that no value fades into the subnormal numbers, on which a CPU is slow.
inline constexpr double kWorthless = 1e-100;

/// The values of each layer, and an array that they trade places with.
struct Values {
  double* of_layer[2];
  double* spare;

  WARPDICE_FUNCTION void take_spare(uint32_t layer) {
    double* const old = of_layer[layer];
    of_layer[layer] = spare;
    spare = old;
  }
};

/// One implicit stage of a time step.
struct Stage {
  uint32_t layer, number, row;
  /// The step goes back from `late` to `early`. The frame, the rate and the drift are those of its middle.
  double early, late, frame, rate, drift;
  /// The values are kept from falling below this function of z.
  Linear obstacle;
};

struct NoTape {
  /// The new value of a node gets `weight` times an old value.
  WARPDICE_FUNCTION void link(uint32_t /*node*/, uint32_t /*from_layer*/, uint32_t /*from*/, double /*weight*/) {}
  /// Its derivative by the cash dividend gets `slope`.
  WARPDICE_FUNCTION void link_cash(uint32_t /*node*/, double /*slope*/) {}
  WARPDICE_FUNCTION void end_event(uint32_t /*layer*/, const Segment& /*segment*/) {}
  WARPDICE_FUNCTION void end_stage(const Stage& /*stage*/, const double* /*solution*/) {}
};

/// What takes the place of a node's value, if `reach` is not negative. Each has a derivative by the cash dividend.
struct Alternative {
  double value, reach, value_by_cash, reach_by_cash;
};

template <class Team, class Tape>
struct Events {
  const Problem& problem;
  const Nodes& nodes;
  const Segment& segment;
  Values& values;
  Team& team;
  Tape& tape;

  /// From just after the segment's end to just before it. The dividend is interpolated first, while the values are
  /// smooth, and what is observed after it then looks at the price less the dividend.
  WARPDICE_FUNCTION void apply(bool is_maturity) const {
    const double scale = kernel::exp(problem.frame_at(segment, segment.end));
    const bool pays = segment.cash > 0;
    for (uint32_t layer = 0; segment.has_dividend && !is_maturity && layer < problem.layers(); ++layer) {
      pay_dividend(layer, scale);
    }
    if (is_maturity || (problem.is_bermudan && segment.is_date)) {
      exercise(scale, true);
    }
    const bool may_jump_past = pays && problem.barrier_side < 0;
    if (problem.knocks != Knocks::never && (problem.is_continuous ? may_jump_past : segment.is_date)) {
      knock(scale);
    }
    if (problem.is_american && segment.has_dividend) {
      exercise(scale, false);
    }
  }

  WARPDICE_FUNCTION void pay_dividend(uint32_t layer, double scale) const {
    const Range range = range_of(problem, nodes, layer);
    const double growth = kernel::exp(segment.frame_before - segment.frame_after);
    const double* const old = values.of_layer[layer];
    team.each(nodes.size(), [&](uint32_t place) {
      const uint32_t node = nodes.node_at(place);
      if (node < range.first || node > range.last) {
        values.spare[place] = old[place];
        return;
      }
      const double after = (nodes.z[place] - segment.cash / scale) * growth;
      const Stencil stencil = nodes.stencil_at(larger(after, 0), range.first, range.last);
      values.spare[place] = nodes.interpolated(old, stencil);
      for (uint32_t k = 0; k < 4; ++k) {
        tape.link(node, layer, stencil.first + k, stencil.value[k]);
      }
      tape.link_cash(node, after > 0 ? -nodes.derivative(old, stencil.first, stencil.slope) * growth / scale : 0);
    });
    values.take_spare(layer);
    tape.end_event(layer, segment);
  }

  WARPDICE_FUNCTION void exercise(double scale, bool is_after_dividend) const {
    splice(0, false, [&](uint32_t place) {
      const double price = nodes.z[place] * scale - (is_after_dividend ? segment.cash : 0);
      const double paid = problem.payoff.at(larger(price, 0));
      // Moving the place where two values are equal changes nothing, so the reach needs no derivative.
      return Alternative{paid, paid - values.of_layer[0][place],
                         is_after_dividend && price > 0 ? -problem.payoff.slope : 0, 0};
    });
  }

  /// The holder of an American option exercises just before it would be knocked out.
  WARPDICE_FUNCTION void knock(double scale) const {
    const bool is_in = problem.knocks == Knocks::in;
    splice(problem.layers() - 1, is_in, [&](uint32_t place) {
      const double price = nodes.z[place] * scale;
      const double rescued = problem.is_american ? larger(problem.payoff.at(price), kWorthless) : kWorthless;
      return Alternative{is_in ? values.of_layer[0][place] : rescued,
                         problem.barrier_side * (price - segment.cash - problem.barrier), 0, -problem.barrier_side};
    });
  }

  /// The two nodes beside a kink or a jump get their averages under hat functions (after Pooley, Vetzal and Forsyth
  /// 2003). The error is then of second order, with a constant that does not depend on where the nodes lie.
  template <class AlternativeAt>
  WARPDICE_FUNCTION void splice(uint32_t layer, bool takes_first_layer, const AlternativeAt& alternative_at) const {
    const double* const old = values.of_layer[layer];
    team.each(nodes.size(), [&](uint32_t place) {
      const uint32_t node = nodes.node_at(place);
      const Alternative own = alternative_at(place);
      const bool is_replaced = own.reach >= 0;
      const auto link = [&](uint32_t from, const Alternative& other, double weight_of_old, double weight) {
        tape.link(node, layer, from, weight_of_old);
        tape.link(node, 0, from, takes_first_layer ? weight : 0);
        tape.link_cash(node, weight * other.value_by_cash);
      };
      double value = is_replaced ? own.value : old[place];
      link(node, own, is_replaced ? 0 : 1, is_replaced ? 1 : 0);
      for (uint32_t next = node - 1; node > 0 && node + 1 < nodes.size() && next <= node + 1; next += 2) {
        const Alternative other = alternative_at(nodes.place_of(next));
        if ((other.reach >= 0) == is_replaced) {
          continue;
        }
        const double gap = next > node ? nodes.at(next) - nodes.z[place] : nodes.z[place] - nodes.at(next);
        const double mass = (is_replaced ? -2 : 2) * gap / (nodes.at(node + 1) - nodes.at(node - 1));
        // The share of the cell that lies past the crossing.
        const double past = other.reach / (other.reach - own.reach);
        const double near = mass * past * past * past / 3;
        const double far = mass * past * past / 2 - near;
        const double own_gain = own.value - old[place];
        const double other_gain = other.value - old[nodes.place_of(next)];
        value += near * own_gain + far * other_gain;
        link(node, own, -near, near);
        link(next, other, -far, far);
        tape.link_cash(node, mass * past * (past * own_gain + (1 - past) * other_gain) * own.reach_by_cash /
                                 (other.reach - own.reach));
      }
      values.spare[place] = value;
    });
    values.take_spare(layer);
    tape.end_event(layer, segment);
  }
};

}  // namespace warpdice::pricing::one_asset
