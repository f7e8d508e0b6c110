// One solve on one grid, from the maturity back to today. The host and a GPU's warp both run this.
//
// A time step is Alexander's (1977) L-stable Runge-Kutta method of second order. Its two stages have the same matrix,
// and each solves its complementarity problem.
#pragma once

#include "pricing/one_asset/readout.hpp"
#include "pricing/one_asset/sweep.hpp"

namespace warpdice::pricing::one_asset {

/// Each stage is an implicit Euler step of this share of the time step, 1 - sqrt(1 / 2).
inline constexpr double kStageShare = 0.29289321881345248;
/// The second stage starts from the old values plus this multiple of their change in the first.
inline constexpr double kOvershoot = (1 - kStageShare) / kStageShare;

/// The numbers of scratch memory that a solve needs.
WARPDICE_FUNCTION uint32_t room_for(const Problem& problem, uint32_t level) {
  return kExchangeSize + (kLanes << level) * (3 + 4 * problem.layers() + (problem.has_two_boundaries ? 2 : 0) +
                                              (problem.level_count > 0 ? 1 : 0));
}

/// The Team has each(count, work), which shares out work(k) and waits for it, factor(sweep), solve(sweep, task), and
/// poll(), which may throw.
template <class Team, class Tape>
class Rollback {
 public:
  WARPDICE_FUNCTION Rollback(const Problem& problem, uint32_t level, double* room, Team& team, Tape& tape)
      : problem_(problem),
        team_(team),
        tape_(tape),
        exchange_(room),
        nodes_{level, kLaneBits, room + kExchangeSize},
        values_{{array(kFirstOfLayers), array(kFirstOfLayers + 4 * (problem.layers() - 1))}, array(kSpare)} {}

  WARPDICE_FUNCTION Solution run() {
    start();
    for (uint32_t number = problem_.segment_count; number-- > 0;) {
      const Segment& segment = problem_.segments[number];
      Events<Team, Tape>{problem_, nodes_, segment, values_, team_, tape_}.apply(number + 1 == problem_.segment_count);
      const uint32_t count = segment.steps << nodes_.level;
      double late = segment.end;
      for (uint32_t step = 1; step <= count; ++step) {
        const double early = segment.time_at(step, count);
        take_step(segment, early, late, step == 1);
        if (problem_.is_american && late > problem_.maturity() / 2 && early <= problem_.maturity() / 2) {
          halfway_boundary_ = readout().nearest_boundary();
        }
        late = early;
        team_.poll();
      }
    }
    return readout().at_spot(halfway_boundary_);
  }

  [[nodiscard]] WARPDICE_FUNCTION const Nodes& nodes() const { return nodes_; }

  /// With a surface only.
  [[nodiscard]] WARPDICE_FUNCTION double* logarithms() const {
    return extra_array(problem_.has_two_boundaries ? 2 : 0);
  }

 private:
  /// After z come these arrays. Each layer then has its values, and the three diagonals of its operator. A
  /// second sweep's pivots and work follow, and last the logarithms.
  enum : uint32_t { kSpare = 1, kReciprocals, kFirstOfLayers };

  [[nodiscard]] WARPDICE_FUNCTION double* array(uint32_t number) const { return nodes_.z + number * nodes_.size(); }
  [[nodiscard]] WARPDICE_FUNCTION double* diagonal(uint32_t layer, uint32_t number) const {
    return array(kFirstOfLayers + 4 * layer + 1 + number);
  }
  [[nodiscard]] WARPDICE_FUNCTION double* extra_array(uint32_t number) const {
    return array(kFirstOfLayers + 4 * problem_.layers() + number);
  }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t pin() const { return problem_.spacing.pin_node << nodes_.level; }

  WARPDICE_FUNCTION void start() {
    double* const x = problem_.level_count > 0 ? logarithms() : nodes_.z;
    team_.each(kExchangeSize, [&](uint32_t k) { exchange_[k] = 0; });
    team_.each(2, [&](uint32_t side) { lay_out(problem_.spacing, nodes_, side == 1, x); });
    team_.each(nodes_.size(), [&](uint32_t place) {
      nodes_.z[place] = place == 0 ? 0 : kernel::exp(x[place]);
      values_.of_layer[0][place] = values_.of_layer[1][place] = kWorthless;
    });
  }

  WARPDICE_FUNCTION void build_operator(const Stage& stage) {
    team_.each(nodes_.size(), [&](uint32_t place) {
      const uint32_t node = nodes_.node_at(place);
      const double volatility =
          problem_.level_count > 0
              ? blend_at(problem_, stage.row, logarithms()[place] + stage.frame).of(problem_.volatilities)
              : problem_.volatility;
      const Couplings row = couplings_at(nodes_, node, volatility * volatility, stage.drift, stage.rate);
      for (uint32_t layer = 0; layer < problem_.layers(); ++layer) {
        const bool is_given = node == pin() && problem_.ends_at_barrier(layer);
        diagonal(layer, 0)[place] = is_given ? 0 : row.lower;
        diagonal(layer, 1)[place] = is_given ? 0 : row.lower + row.upper + row.decay;
        diagonal(layer, 2)[place] = is_given ? 0 : row.upper;
      }
    });
  }

  WARPDICE_FUNCTION void take_step(const Segment& segment, double early, double late, bool is_first) {
    const double middle = (early + late) / 2;
    const double rate = segment.rate.at(middle);
    const double yield = segment.yield.at(middle);
    Stage stage{0,           0,
                segment.row, early,
                late,        problem_.frame_at(segment, middle),
                rate,        problem_.frame_moves ? 0 : rate - yield,
                {}};
    if (is_first || segment.rate.slope != 0 || segment.yield.slope != 0 ||
        (problem_.frame_moves && problem_.level_count > 0)) {
      build_operator(stage);
    }
    double at_barrier[2] = {kWorthless, kWorthless};
    for (; stage.layer < problem_.layers(); ++stage.layer) {
      const bool may_exercise = problem_.is_american && stage.layer == 0;
      const uint32_t sweeps = may_exercise && problem_.has_two_boundaries ? 2 : 1;
      for (uint32_t number = 0; number < sweeps; ++number) {
        team_.factor(sweep_of(stage, number));
      }
      for (stage.number = 0; stage.number < 2; ++stage.number) {
        stage.obstacle = {-1e200, 0};
        if (may_exercise) {
          const double time = stage.number == 0 ? late - kStageShare * (late - early) : early;
          const double scale = problem_.frame_moves ? kernel::exp(problem_.frame_at(segment, time)) : 1;
          stage.obstacle = obstacle_ = {problem_.payoff.offset, problem_.payoff.slope * scale};
        }
        at_barrier[stage.number] = take_stage(stage, sweeps, at_barrier[stage.number]);
      }
    }
  }

  [[nodiscard]] WARPDICE_FUNCTION Sweep sweep_of(const Stage& stage, uint32_t number) const {
    return {diagonal(stage.layer, 0),
            diagonal(stage.layer, 1),
            diagonal(stage.layer, 2),
            nodes_.z,
            number == 0 ? array(kReciprocals) : extra_array(0),
            number == 0 ? values_.spare : extra_array(1),
            exchange_,
            kStageShare * (stage.late - stage.early),
            1U << nodes_.level,
            (problem_.payoff.slope > 0) == (number == 0) ? 1 : -1};
  }

  /// Takes the value at a continuous barrier, and returns that for the next layer.
  WARPDICE_FUNCTION double take_stage(const Stage& stage, uint32_t sweeps, double at_barrier) {
    double* const values = values_.of_layer[stage.layer];
    double* const solution = values_.spare;
    if (problem_.ends_at_barrier(stage.layer)) {
      team_.each(1, [&](uint32_t /*only*/) { values[nodes_.place_of(pin())] = at_barrier; });
    }
    for (uint32_t number = 0; number < sweeps; ++number) {
      team_.solve(sweep_of(stage, number), {values, stage.obstacle, solution, number > 0});
    }
    tape_.end_stage(stage, solution);
    if (stage.number == 0) {
      team_.each(nodes_.size(),
                 [&](uint32_t place) { values[place] += kOvershoot * (solution[place] - values[place]); });
    } else {
      values_.take_spare(stage.layer);
    }
    return solution[nodes_.place_of(pin())];
  }

  [[nodiscard]] WARPDICE_FUNCTION Readout readout() const { return {problem_, nodes_, values_, obstacle_}; }

  const Problem& problem_;
  Team& team_;
  Tape& tape_;
  double* exchange_;
  Nodes nodes_;
  Values values_;
  /// That of the last stage with exercise.
  Linear obstacle_;
  uint32_t halfway_boundary_ = 0;
};

}  // namespace warpdice::pricing::one_asset
