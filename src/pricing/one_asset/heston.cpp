// The modified Craig-Sneyd scheme (in 't Hout and Welfert 2009). American exercise is a source term, as in Ikonen and
// Toivanen's splitting (Haentjens and in 't Hout 2015), but it is corrected within the implicit step along the price.
// A correction after that step would leave an error of first order in time.
//
// An array has a row of variances for each price, so that loops over the variances vectorise.
#include "pricing/one_asset/heston.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "pricing/market/market.hpp"
#include "pricing/one_asset/host.hpp"
#include "pricing/one_asset/readout.hpp"
#include "pricing/one_asset/scan.hpp"
#include "pricing/one_asset/setup.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::pricing::one_asset {
namespace {

using Array = std::vector<double>;

/// The volatilities are spaced like a hyperbolic sine. The first variance above 0 is then of second order in the
/// spacing, and so is the one-sided difference at 0, where a variance that breaks Feller's condition spends its time.
Array variance_nodes(const Heston& model, double maturity, uint32_t count) {
  const double share = mean_decay(model.kappa * maturity);
  const double mean = model.v0 * share + model.theta * (1 - share);
  const double usual = std::sqrt(std::max(model.v0, model.theta * std::min(model.kappa * maturity, 1.0)));
  const double highest = 1.3 * usual + 2.5 * model.xi * std::sqrt(maturity * share);
  const double scale = std::sqrt(mean);
  const double span = kernel::log(highest / scale + std::sqrt(1 + highest * highest / (scale * scale)));
  Array nodes(count);
  for (uint32_t line = 0; line < count; ++line) {
    const double growth = kernel::exp(span * line / count);
    const double volatility = scale * (growth - 1 / growth) / 2;
    nodes[line] = volatility * volatility;
  }
  return nodes;
}

/// The couplings of each node along one axis.
struct Differences {
  explicit Differences(std::size_t size) : lower(size), upper(size) {}

  void set(std::size_t node, const Couplings& couplings) {
    lower[node] = couplings.lower;
    upper[node] = couplings.upper;
  }

  Array lower, upper;
};

class TwoFactors {
 public:
  TwoFactors(const Problem& problem, const Heston& model, const Heston& for_nodes, uint32_t level, Isa isa)
      : problem_(problem),
        model_(model),
        device_(Device::cpu({.threads = 1, .isa_limit = isa})),
        team_(isa),
        size_(kLanes << level),
        lines_(kVarianceNodes << level),
        z_(size_),
        nodes_{level, 0, z_.data()},
        variances_(variance_nodes(for_nodes, problem.maturity(), kVarianceNodes << level)),
        layers_(problem.layers(), Array(size_ * lines_, kWorthless)) {
    lay_out(problem.spacing, nodes_, false, z_.data());
    lay_out(problem.spacing, nodes_, true, z_.data());
    std::ranges::transform(z_, z_.begin(), [](double x) { return kernel::exp(x); });
    z_[0] = 0;
    take_differences();
  }

  HestonSolution run() {
    for (uint32_t number = problem_.segment_count; number-- > 0;) {
      const Segment& segment = problem_.segments[number];
      const bool has_kink = segment.is_date || segment.cash > 0;
      apply_events(segment, number + 1 == problem_.segment_count);
      if (has_kink) {
        std::ranges::fill(multipliers_, 0);
      }
      const uint32_t count = segment.steps << nodes_.level;
      for (uint32_t step = 0; step < count; ++step) {
        const double late = segment.time_at(step, count);
        const double early = segment.time_at(step + 1, count);
        if (step == 0 && has_kink) {
          // Two implicit half steps damp what the scheme would let oscillate (Rannacher 1984).
          take_step(segment, (early + late) / 2, late, true);
          take_step(segment, early, (early + late) / 2, true);
        } else {
          take_step(segment, early, late, false);
        }
        runtime::allow_interrupt();
      }
    }
    return at_spot();
  }

 private:
  static constexpr double kTheta = 1.0 / 3;

  /// Central differences are of second order where the variance is too small for them to be monotone too.
  void take_differences() {
    for (uint32_t node = 1; node + 1 < size_; ++node) {
      bend_.set(node, gaps_at(nodes_, node).central(1, 0));
      slope_.set(node, gaps_at(nodes_, node).central(0, 1));
    }
    for (std::size_t line = 0; line < lines_; ++line) {
      const double v = variances_[line];
      const double drift = model_.kappa * (model_.theta - v);
      const double mixing = model_.rho * model_.xi * v;
      if (line == 0) {
        in_variance_.upper[line] = drift / variances_[1];
      } else if (line + 1 == lines_) {
        in_variance_.lower[line] = std::max(-drift, 0.0) / (v - variances_[line - 1]);
      } else {
        const Gaps gaps{v - variances_[line - 1], variances_[line + 1] - v};
        in_variance_.set(line, gaps.central(model_.xi * model_.xi * v, drift));
        mixed_.set(line, gaps.central(0, mixing));
      }
    }
  }

  [[nodiscard]] std::size_t pin() const { return std::size_t{problem_.spacing.pin_node} << nodes_.level; }

  [[nodiscard]] bool is_given(std::size_t node) const { return problem_.is_pinned_at_barrier && node == pin(); }

  /// Copies the values of one variance.
  Values line_at(std::size_t line) {
    const Values values{{line_.data(), &line_[(problem_.layers() - 1) * size_]}, &line_[2 * size_]};
    for (uint32_t layer = 0; layer < problem_.layers(); ++layer) {
      for (std::size_t node = 0; node < size_; ++node) {
        values.of_layer[layer][node] = layers_[layer][node * lines_ + line];
      }
    }
    return values;
  }

  void apply_events(const Segment& segment, bool is_maturity) {
    NoTape tape;
    for (std::size_t line = 0; line < lines_; ++line) {
      Values values = line_at(line);
      Events<HostTeam, NoTape>{problem_, nodes_, segment, values, team_, tape}.apply(is_maturity);
      if (problem_.is_pinned_at_barrier) {
        values.of_layer[0][pin()] = std::max(problem_.is_american ? problem_.payoff.at(z_[pin()]) : 0, kWorthless);
      }
      for (uint32_t layer = 0; layer < problem_.layers(); ++layer) {
        for (std::size_t node = 0; node < size_; ++node) {
          layers_[layer][node * lines_ + line] = values.of_layer[layer][node];
        }
      }
    }
  }

  void take_step(const Segment& segment, double early, double late, bool is_damped) {
    const double dt = late - early;
    if (dt <= 0) {
      return;
    }
    const double yield = segment.yield.at((early + late) / 2);
    step_.rate = segment.rate.at((early + late) / 2);
    step_.drift = problem_.frame_moves ? 0 : step_.rate - yield;
    step_.dt = dt;
    step_.implicit = is_damped ? dt : kTheta * dt;
    step_.obstacle = {problem_.payoff.offset, problem_.payoff.slope * kernel::exp(problem_.frame_at(segment, early))};

    for (std::size_t line = 0; line < lines_; ++line) {
      in_variance_matrix_[line] = -step_.implicit * in_variance_.lower[line];
      in_variance_matrix_[lines_ + line] = 1 + step_.implicit * (in_variance_.lower[line] + in_variance_.upper[line]);
      in_variance_matrix_[2 * lines_ + line] = -step_.implicit * in_variance_.upper[line];
    }
    for (uint32_t layer = 0; layer < problem_.layers(); ++layer) {
      Array& values = layers_[layer];
      const bool may_exercise = problem_.is_american && layer == 0;
      std::ranges::transform(multipliers_, sides_.begin(), [&](double lift) { return may_exercise ? dt * lift : 0; });
      add_operator(values, dt, dt);
      solve(may_exercise);
      if (!is_damped) {
        add_operator(changes_, (0.5 - kTheta) * dt, 0.5 * dt);
        solve(may_exercise);
      }
      std::ranges::transform(values, changes_, values.begin(), std::plus());
    }
  }

  /// Adds the operator of these values to the right-hand sides, with its own weight for the mixed derivative.
  void add_operator(const Array& values, double weight, double mixed_weight) {
    const double* const variances = variances_.data();
    const double* const lower = in_variance_.lower.data();
    const double* const upper = in_variance_.upper.data();
    const double* const mixed_lower = mixed_.lower.data();
    const double* const mixed_upper = mixed_.upper.data();
    for (std::size_t node = 0; node < size_; ++node) {
      if (is_given(node)) {
        std::fill_n(&sides_[node * lines_], lines_, 0);
        continue;
      }
      const double* const own = &values[node * lines_];
      const double* const below = node > 0 ? own - lines_ : own;
      const double* const above = node + 1 < size_ ? own + lines_ : own;
      double* const sides = &sides_[node * lines_];
      double* const slopes = slopes_.data();
      const Row row = row_at(node, weight, true);
      const Couplings slope{mixed_weight * slope_.lower[node], mixed_weight * slope_.upper[node], 0};
      for (std::size_t line = 0; line < lines_; ++line) {
        const double down = below[line] - own[line];
        const double up = above[line] - own[line];
        slopes[line] = slope.lower * down + slope.upper * up;
        sides[line] +=
            row.behind.at(variances[line]) * down + row.ahead.at(variances[line]) * up - row.decay * own[line];
      }
      for (std::size_t line = 1; line < lines_ - 1; ++line) {
        sides[line] +=
            weight * (lower[line] * (own[line - 1] - own[line]) + upper[line] * (own[line + 1] - own[line])) +
            mixed_lower[line] * (slopes[line - 1] - slopes[line]) +
            mixed_upper[line] * (slopes[line + 1] - slopes[line]);
      }
      sides[0] += weight * upper[0] * (own[1] - own[0]);
      sides[lines_ - 1] += weight * lower[lines_ - 1] * (own[lines_ - 2] - own[lines_ - 1]);
    }
  }

  /// The operator along the price at one node, times a weight. Its couplings are linear in the variance.
  struct Row {
    Linear behind, ahead;
    double decay;
  };

  [[nodiscard]] Row row_at(std::size_t node, double weight, bool goes_up) const {
    if (is_given(node)) {
      return {};
    }
    const Linear lower{weight * step_.drift * slope_.lower[node], weight * bend_.lower[node]};
    const Linear upper{weight * step_.drift * slope_.upper[node], weight * bend_.upper[node]};
    return {goes_up ? lower : upper, goes_up ? upper : lower,
            weight * (node + 1 < size_ ? step_.rate : step_.rate - step_.drift)};
  }

  /// From the right-hand sides to the changes. A failed solve leaves NaN, which the price shows.
  void solve(bool may_exercise) {
    const auto span = [&](auto& array) { return Span(device_, array.data(), array.size()); };
    const auto diagonal = [&](std::size_t number) {
      return span(in_variance_matrix_).subspan(number * lines_, lines_);
    };
    solver_.solve(
        tridiagonal::Matrices<double>{diagonal(0), diagonal(1), diagonal(2), {.rows = lines_, .systems = size_}},
        span(sides_), span(halfway_),
        {.sides = {.layout = tridiagonal::Layout::contiguous(lines_, size_)}, .status = span(statuses_)});
    if (!may_exercise) {
      solve_along_price(true, {-1e200, 0}, changes_);
      return;
    }
    std::ranges::transform(halfway_, multipliers_, halfway_.begin(),
                           [dt = step_.dt](double rhs, double lift) { return rhs - dt * lift; });
    solve_along_price(problem_.payoff.slope > 0, step_.obstacle, changes_);
    if (problem_.has_two_boundaries) {
      opposite_.resize(changes_.size());
      solve_along_price(problem_.payoff.slope < 0, step_.obstacle, opposite_);
      std::ranges::transform(changes_, opposite_, changes_.begin(), larger);
    }
    renew_multipliers();
  }

  /// Brennan and Schwartz's algorithm, on all variances side by side.
  void solve_along_price(bool goes_up, Linear obstacle, Array& changes) {
    const auto node_at = [&](std::size_t count) { return goes_up ? count : size_ - 1 - count; };
    const double* const variances = variances_.data();
    for (std::size_t count = 0; count < size_; ++count) {
      const std::size_t start = node_at(count) * lines_;
      const Row row = row_at(node_at(count), -step_.implicit, goes_up);
      const double* const rhs = &halfway_[start];
      const double* const uppers_before = count > 0 ? &uppers_[node_at(count - 1) * lines_] : zeros_.data();
      const double* const before = count > 0 ? &changes[node_at(count - 1) * lines_] : zeros_.data();
      double* const uppers = &uppers_[start];
      double* const eliminated = &changes[start];
      for (std::size_t line = 0; line < lines_; ++line) {
        const double lower = row.behind.at(variances[line]);
        const double upper = row.ahead.at(variances[line]);
        Thomas::Carried carried{{uppers_before[line], before[line]}, 0, 0};
        Thomas::advance(&carried, {lower, 1 - row.decay - lower - upper, upper, rhs[line] + kWorthless});
        uppers[line] = carried.row.upper;
        eliminated[line] = carried.row.rhs;
      }
    }
    for (std::size_t count = size_; count-- > 0;) {
      const std::size_t start = node_at(count) * lines_;
      const double paid = obstacle.at(z_[node_at(count)]);
      const double* const next = count + 1 < size_ ? &changes[node_at(count + 1) * lines_] : zeros_.data();
      for (std::size_t line = 0; line < lines_; ++line) {
        changes[start + line] = larger(Thomas::substituted({uppers_[start + line], changes[start + line]}, next[line]),
                                       paid - layers_[0][start + line]);
      }
    }
  }

  /// They are what the changes leave over in the equations along the price.
  void renew_multipliers() {
    const double dt = step_.dt;
    const double per_time = 1 / dt;
    const double* const variances = variances_.data();
    for (std::size_t node = 0; node < size_; ++node) {
      const Row row = row_at(node, -step_.implicit, true);
      const double* const own = &changes_[node * lines_];
      const double* const below = node > 0 ? own - lines_ : own;
      const double* const above = node + 1 < size_ ? own + lines_ : own;
      double* const lifts = &halfway_[node * lines_];
      for (std::size_t line = 0; line < lines_; ++line) {
        lifts[line] = larger((1 - row.decay) * own[line] + row.behind.at(variances[line]) * (below[line] - own[line]) +
                                 row.ahead.at(variances[line]) * (above[line] - own[line]) - lifts[line],
                             0);
      }
      double* const sides = &sides_[node * lines_];
      double* const multipliers = &multipliers_[node * lines_];
      for (std::size_t line = 0; line < lines_; ++line) {
        sides[line] += lifts[line] - dt * multipliers[line];
        multipliers[line] = lifts[line] * per_time;
      }
    }
  }

  HestonSolution at_spot() {
    const auto above = static_cast<uint32_t>(std::ranges::upper_bound(variances_, model_.v0) - variances_.begin());
    const uint32_t first = std::clamp(above, 2U, static_cast<uint32_t>(lines_) - 2) - 2;
    const Stencil stencil = cubic_at(model_.v0, first, &variances_[first]);
    HestonSolution found{};
    Solution& solution = found.solution;
    solution.is_exercised = true;
    for (uint32_t k = 0; k < 4; ++k) {
      // Adding a change may round a value to just above what exercise pays.
      const Linear paid{problem_.payoff.offset + 1e-14 * (1 + std::abs(problem_.payoff.offset)), problem_.payoff.slope};
      const Solution line = Readout{problem_, nodes_, line_at(first + k), paid}.at_spot(0);
      solution.value += stencil.value[k] * line.value;
      solution.delta += stencil.value[k] * line.delta;
      solution.gamma += stencil.value[k] * line.gamma;
      solution.boundary_error = std::max(solution.boundary_error, line.boundary_error);
      solution.gamma_jump = std::max(solution.gamma_jump, line.gamma_jump);
      solution.spacing = std::max(solution.spacing, line.spacing);
      solution.is_exercised = solution.is_exercised && line.is_exercised;
      const double slope =
          model_.rho * model_.xi * model_.v0 * line.delta + model_.kappa * (model_.theta - model_.v0) * line.value;
      found.theta_of_variance -=
          stencil.slope[k] * slope + stencil.curvature[k] * model_.xi * model_.xi * model_.v0 / 2 * line.value;
    }
    return found;
  }

  const Problem& problem_;
  Heston model_;
  Device device_;
  HostTeam team_;
  std::size_t size_, lines_;
  Array z_;
  Nodes nodes_;
  Array variances_;
  std::vector<Array> layers_;
  /// Of z^2 f'' / 2 and z f' by the price, and of the terms in the variance alone and the mixed one by the variance.
  Differences bend_{size_}, slope_{size_}, in_variance_{lines_}, mixed_{lines_};
  /// The rate at which exercise lifted each value in the last step.
  Array multipliers_ = Array(size_ * lines_);
  /// The right-hand sides, and what the solves along the variance and then along the price make of them.
  Array sides_ = multipliers_, halfway_ = multipliers_, changes_ = multipliers_;
  Array uppers_ = multipliers_, opposite_;
  Array line_ = Array(3 * size_), in_variance_matrix_ = Array(3 * lines_), slopes_ = Array(lines_), zeros_ = slopes_;
  std::vector<tridiagonal::Status> statuses_ = std::vector<tridiagonal::Status>(size_);
  tridiagonal::Solver solver_;
  struct {
    double dt, implicit, rate, drift;
    Linear obstacle;

  } step_{};
};

}  // namespace

HestonSolution solve_heston(const Problem& problem, const Heston& model, const Heston& for_nodes, uint32_t level,
                            Isa isa) {
  return TwoFactors(problem, model, for_nodes, level, isa).run();
}

}  // namespace warpdice::pricing::one_asset
