// The grid and its frame stay as they are while an input changes. Where the holder exercises stays too, which to
// first order costs nothing.
#include "pricing/one_asset/adjoint.hpp"

#include <array>
#include <tuple>
#include <utility>
#include <variant>

#include "pricing/market/market.hpp"
#include "pricing/one_asset/host.hpp"
#include "pricing/one_asset/rollback.hpp"
#include "pricing/one_asset/scan.hpp"
#include "warpdice/buffer.hpp"

namespace warpdice::pricing::one_asset {
namespace {

struct Link {
  uint32_t node;
  /// The old value's node, after all nodes of the layers before its own.
  uint32_t from;
  double weight;
};

struct EventRecord {
  uint32_t layer, dividend;
  std::vector<Link> links, cash_links;
};

struct StageRecord {
  Stage stage;
  std::vector<double> solution;
};

struct Recorder {
  void link(uint32_t node, uint32_t from_layer, uint32_t from, double weight) {
    if (weight != 0) {
      event.links.push_back({node, from_layer * size + from, weight});
    }
  }

  void link_cash(uint32_t node, double slope) {
    if (slope != 0) {
      event.cash_links.push_back({node, 0, slope});
    }
  }

  void end_event(uint32_t layer, const Segment& segment) {
    event.layer = layer;
    event.dividend = segment.dividend;
    event.cash_links.resize(segment.has_dividend ? event.cash_links.size() : 0);
    records.emplace_back(std::exchange(event, {}));
  }

  void end_stage(const Stage& stage, const double* solution) {
    records.emplace_back(StageRecord{stage, {solution, solution + size}});
  }

  uint32_t size;
  EventRecord event = {};
  std::vector<std::variant<EventRecord, StageRecord>> records = {};
};

/// Its arrays are in the order of the nodes.
class Adjoint {
 public:
  Adjoint(const Market& market, const Problem& problem, const Nodes& nodes, const double* logarithms)
      : market_(market),
        inputs_(market),
        problem_(problem),
        nodes_(nodes),
        logarithms_(logarithms),
        size_(nodes.size()),
        pin_(problem.spacing.pin_node << nodes.level),
        weights_(problem.layers() * size_),
        rows_(size_),
        pivots_(size_),
        multipliers_(size_),
        solution_(size_),
        gradient_(inputs_.size()) {}

  void start_at(const Stencil& stencil) {
    std::ranges::copy(stencil.value, &weights_[(problem_.layers() - 1) * size_ + stencil.first]);
  }

  void operator()(const EventRecord& event) {
    double* const weights = &weights_[event.layer * size_];
    std::copy_n(weights, size_, multipliers_.begin());
    std::fill_n(weights, size_, 0);
    for (const Link& link : event.links) {
      weights_[link.from] += link.weight * multipliers_[link.node];
    }
    for (const Link& link : event.cash_links) {
      gradient_[inputs_.cash(0, event.dividend)] += link.weight * multipliers_[link.node] / market_.spots[0];
    }
  }

  /// The second stage comes first. It leaves the weights of its right-hand side, which is made of the old values and
  /// the first stage's solution.
  void operator()(const StageRecord& record) {
    const Stage& stage = record.stage;
    for (uint32_t node = 0; node < size_; ++node) {
      solution_[node] = record.solution[nodes_.place_of(node)];
    }
    build_rows(stage);
    double* const weights = &weights_[stage.layer * size_];
    const bool ends_at_barrier = problem_.ends_at_barrier(stage.layer);
    solve_transposed(stage, weights, stage.number == 0 ? kOvershoot : 1);
    if (ends_at_barrier) {
      at_barrier_[stage.number] = std::exchange(multipliers_[pin_], 0);
    }
    add_to_gradient(stage);
    for (uint32_t node = 0; node < size_; ++node) {
      weights[node] = multipliers_[node] + (stage.number == 0 ? (1 - kOvershoot) * weights[node] : 0);
    }
  }

  [[nodiscard]] const Inputs::Gradient& gradient() const { return gradient_; }

 private:
  struct Row {
    Couplings couplings, by_variance, by_drift;
    Blend blend;
    double volatility;
  };

  void build_rows(const Stage& stage) {
    const std::tuple setting(stage.row, stage.rate, stage.drift, problem_.level_count > 0 ? stage.frame : 0);
    if (std::exchange(setting_, setting) == setting) {
      return;
    }
    for (uint32_t node = 0; node < size_; ++node) {
      Row& row = rows_[node] = {{}, {}, {}, {}, problem_.volatility};
      if (problem_.level_count > 0) {
        row.blend = blend_at(problem_, stage.row, logarithms_[nodes_.place_of(node)] + stage.frame);
        row.volatility = row.blend.of(problem_.volatilities);
      }
      const double variance = row.volatility * row.volatility;
      row.couplings = couplings_at(nodes_, node, variance, stage.drift, stage.rate);
      if (node > 0 && node + 1 < size_) {
        const Gaps gaps = gaps_at(nodes_, node);
        const bool is_upwind = gaps.min_variance(stage.drift) > variance;
        row.by_variance = gaps.central(is_upwind ? 0 : 1, 0);
        row.by_drift = gaps.central(is_upwind ? (stage.drift > 0 ? gaps.up : -gaps.down) : 0, 1);
      }
    }
    rows_.back().by_drift.decay = -1;
  }

  [[nodiscard]] bool is_exercised(const Stage& stage, uint32_t node) const {
    return solution_[node] <= stage.obstacle.at(nodes_.at(node));
  }

  /// A derivative is 0 at the exercise boundary, which lies between nodes, where the parabola of the premium has its
  /// vertex. This is the derivative at an exercised neighbour over that at the node, on the line through that zero
  /// (after Shortley and Weller 1938). Taking it as 0 would leave an error of first order.
  [[nodiscard]] double ghost_share(const Stage& stage, uint32_t node, uint32_t neighbour) const {
    const uint32_t beyond = 2 * node - neighbour;
    if (neighbour >= size_ || beyond >= size_ || !is_exercised(stage, neighbour) ||
        (problem_.ends_at_barrier(stage.layer) && neighbour == pin_)) {
      return 0;
    }
    const double premium = solution_[node] - stage.obstacle.at(nodes_.at(node));
    const double bend = solution_[beyond] - stage.obstacle.at(nodes_.at(beyond)) - 2 * premium;
    return bend > 0 ? 1 - 1 / (0.5 + std::min(premium / bend, 1.0)) : 0;
  }

  /// A row whose value is given reads x = that value.
  void solve_transposed(const Stage& stage, const double* weights, double factor) {
    const double dt = kStageShare * (stage.late - stage.early);
    const bool ends_at_barrier = problem_.ends_at_barrier(stage.layer);
    const auto couplings_of = [&](uint32_t node) {
      const bool is_given = node == size_ || (ends_at_barrier && node == pin_) || is_exercised(stage, node);
      return is_given ? Couplings{} : rows_[node].couplings;
    };
    const bool feeds_barrier = problem_.is_pinned_at_barrier && !ends_at_barrier;
    auto carried = Thomas::before_first_row();
    Couplings before{};
    Couplings own = couplings_of(0);
    for (uint32_t node = 0; node < size_; ++node) {
      const Couplings after = couplings_of(node + 1);
      const double rhs = factor * weights[node] + (feeds_barrier && node == pin_ ? at_barrier_[stage.number] : 0);
      // An exercised neighbour has no couplings.
      const double ghosts = (before.upper == 0 && own.lower > 0 ? own.lower * ghost_share(stage, node, node - 1) : 0) +
                            (after.lower == 0 && own.upper > 0 ? own.upper * ghost_share(stage, node, node + 1) : 0);
      Thomas::advance(&carried, {-dt * before.upper, 1 + dt * (own.lower + own.upper + own.decay - ghosts),
                                 -dt * after.lower, rhs + kWorthless});
      pivots_[node] = carried.row;
      before = std::exchange(own, after);
    }
    double x = 0;
    for (uint32_t node = size_; node-- > 0;) {
      x = Thomas::substituted(pivots_[node], x);
      multipliers_[node] = is_exercised(stage, node) ? 0 : x;
    }
  }

  void add_to_gradient(const Stage& stage) {
    const double dt = kStageShare * (stage.late - stage.early);
    double by_decay = 0;
    double by_drift = 0;
    double by_volatility = 0;
    for (uint32_t node = 0; node < size_; ++node) {
      const Row& row = rows_[node];
      const double value = solution_[node];
      const double down = solution_[node > 0 ? node - 1 : node] - value;
      const double up = solution_[node + 1 < size_ ? node + 1 : node] - value;
      const auto effect = [&](const Couplings& change) {
        return multipliers_[node] * (change.lower * down + change.upper * up - change.decay * value);
      };
      by_decay -= multipliers_[node] * value;
      by_drift += effect(row.by_drift);
      const double slope = 2 * row.volatility * dt * effect(row.by_variance);
      if (problem_.level_count > 0) {
        gradient_[inputs_.model(0, row.blend.first)] += (1 - row.blend.share) * slope;
        gradient_[inputs_.model(0, row.blend.second)] += row.blend.share * slope;
      } else {
        by_volatility += slope;
      }
    }
    gradient_[inputs_.model(0)] += by_volatility;
    for (const auto& [time, share] : {std::pair(stage.late, kStageShare), std::pair(stage.early, -kStageShare)}) {
      for (const auto [node, weight] : rates_of(market_).weights_at(time)) {
        gradient_[inputs_.rate(node)] += share * weight * (by_decay + by_drift);
      }
      for (const auto [node, weight] : yields_of(market_, 0).weights_at(time)) {
        gradient_[inputs_.yield(0, node)] -= share * weight * by_drift;
      }
    }
  }

  const Market& market_;
  Inputs inputs_;
  const Problem& problem_;
  Nodes nodes_;
  const double* logarithms_;
  uint32_t size_, pin_;
  /// The derivatives of the value at the spot by those of each layer.
  std::vector<double> weights_;
  /// And by the first layer's value at a continuous barrier, in each stage.
  std::array<double, 2> at_barrier_{};
  std::vector<Row> rows_;
  /// What the rows were built for.
  std::optional<std::tuple<uint32_t, double, double, double>> setting_;
  std::vector<Thomas::Pivot> pivots_;
  std::vector<double> multipliers_, solution_;
  Inputs::Gradient gradient_;
};

}  // namespace

Derivatives differentiate(const Market& market, const Setup& setup, uint32_t level, Isa isa) {
  Buffer<double> room(Device::cpu({.threads = 1}), room_for(setup.problem(), level));
  HostTeam team(isa);
  Recorder recorder{kLanes << level};
  Rollback rollback(setup.problem(), level, room.data(), team, recorder);
  const Solution solution = rollback.run();
  Adjoint adjoint(market, setup.problem(), rollback.nodes(), rollback.logarithms());
  adjoint.start_at(spot_stencil(setup.problem(), rollback.nodes()));
  for (; !recorder.records.empty(); recorder.records.pop_back()) {
    std::visit(adjoint, recorder.records.back());
    team.poll();
  }
  return {solution, adjoint.gradient()};
}

}  // namespace warpdice::pricing::one_asset
