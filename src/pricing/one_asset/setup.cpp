#include "pricing/one_asset/setup.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/market/market.hpp"
#include "pricing/terms.hpp"

namespace warpdice::pricing::one_asset {
namespace {

/// The grid spans so many standard deviations on each side, but no more than a factor of e^kMaxReach. What lies
/// beyond either is worth about 1e-9.
constexpr double kDeviations = 6, kMaxReach = 21;
/// It gives a grid some width where the volatility is 0.
constexpr double kMinDeviation = 1e-6;
/// The nodes are densest within so many standard deviations of the spot.
constexpr double kDenseDeviations = 0.6;
/// The time steps of level 0, if nothing happens before the maturity.
constexpr double kSteps = 4, kHestonSteps = 10;

/// The forward rate between two neighbouring nodes of the curve, around this time.
Linear forward_rate(const ZeroRates& curve, double time) {
  const auto [first, second] = curve.weights_at(time);
  if (first.node == second.node) {
    return {curve.rates()[first.node], 0};
  }
  const double slope = (curve.rates()[second.node] - curve.rates()[first.node]) /
                       (curve.times()[second.node] - curve.times()[first.node]);
  return {curve.rates()[first.node] - slope * curve.times()[first.node], 2 * slope};
}

/// The deviation of the logarithm of the price along the paths that go farthest.
double widest_deviation(const Market& market, double maturity, double deviation) {
  if (dynamics_of(market) == Dynamics::heston) {
    const Heston& model = market.heston[0];
    const double memory = maturity * mean_decay(model.kappa * maturity);
    return deviation + 0.5 * model.xi * std::sqrt(memory * maturity);
  }
  if (dynamics_of(market) == Dynamics::black_scholes) {
    return deviation;
  }
  const Surface& surface = market.surfaces[0];
  const std::size_t last = row_at(surface, maturity);
  double variance = 0;
  for (std::size_t row = 0; row <= last; ++row) {
    const double span = (row == last ? maturity : surface.times[row]) - (row == 0 ? 0 : surface.times[row - 1]);
    const double volatility =
        std::ranges::max(std::span(surface.volatilities).subspan(row * surface.levels.size(), surface.levels.size()));
    variance += volatility * volatility * span;
  }
  return std::max(std::sqrt(variance), deviation);
}

double inverse_sinh(double x) { return std::copysign(kernel::log(std::abs(x) + std::sqrt(1 + x * x)), x); }

double integral_of_density(const Spacing& spacing, double x) {
  const double first = Spacing::kMinDensity * x + inverse_sinh(x / spacing.width);
  return spacing.second_weight > 0
             ? first + spacing.second_weight * inverse_sinh((x - spacing.second_place) / spacing.second_width)
             : first;
}

struct Extent {
  double low = 0, high = 0;
};

/// The logarithms of z that paths reach, if they stray from the forward price by up to `reach`.
Extent extent_of(const Problem& problem, double reach) {
  Extent extent{-reach, reach};
  const double up = kernel::exp(reach);
  double paid = 0;
  for (const Segment& segment : std::span(problem.segments, problem.segment_count)) {
    const auto include = [&](double frame) {
      const double shift = problem.frame_moves ? -frame : segment.growth_until(segment.end);
      extent.low = std::min(extent.low, shift + (paid > 0 ? kernel::log(std::max(1 / up - paid, 1e-3 / up)) : -reach));
      extent.high = std::max(extent.high, shift + (paid > 0 ? kernel::log(std::max(up - paid, 1 / up)) : reach));
    };
    include(segment.frame_before);
    if (segment.cash > 0) {
      paid += segment.cash * kernel::exp(-segment.growth_until(segment.end));
      include(segment.frame_after);
    }
  }
  return extent;
}

}  // namespace

Setup::Setup(const Job& job, bool is_second_try)
    : heston_(job.market.heston.empty() ? nullptr : job.market.heston.data()) {
  const Market& market = job.market;
  read_terms(job);
  cut_time(job);
  count_steps();
  const double maturity = job.dates.back();
  problem_.volatility = typical_volatility(market, 0, maturity);
  if (dynamics_of(market) == Dynamics::local_volatility) {
    for (const double level : market.surfaces[0].levels) {
      log_levels_.push_back(kernel::log(level / market.spots[0]));
    }
    problem_.level_count = static_cast<uint32_t>(log_levels_.size());
    problem_.log_levels = log_levels_.data();
    problem_.volatilities = market.surfaces[0].volatilities.data();
  }
  const double deviation = std::max(problem_.volatility * std::sqrt(maturity), kMinDeviation);
  choose_frame(deviation, is_second_try);
  space_nodes(deviation, std::min(kDeviations * widest_deviation(market, maturity, deviation), kMaxReach));
}

void Setup::read_terms(const Job& job) {
  const auto& option = std::get<Option>(job.contract);
  const double today = job.market.spots[0] * option.weights[0];
  const double side = option.right == Right::call ? 1 : -1;
  const double sign = today > 0 ? 1 : -1;
  unit_ = std::abs(today) * option.quantity;
  problem_.payoff = {-side * option.strike / std::abs(today), side * sign};
  problem_.is_american = option.exercise == Exercise::american;
  problem_.is_bermudan = option.exercise == Exercise::bermudan;
  if (option.barrier) {
    problem_.knocks = is_in(option.barrier->knock) ? Knocks::in : Knocks::out;
    problem_.is_continuous = option.barrier->watch == Monitoring::continuously;
    problem_.barrier_side = is_down(option.barrier->knock) ? -sign : sign;
    // A dividend leaves no price below 0, so no price reaches a barrier there.
    const double barrier = option.barrier->level / today;
    problem_.barrier = barrier < 0 ? -1e30 : barrier;
    if (job.dates.front() == 0 && problem_.barrier_side * (1 - problem_.barrier) >= 0) {
      unit_ = problem_.knocks == Knocks::in ? unit_ : 0;
      problem_.knocks = Knocks::never;
    }
  }
  may_exercise_today_ =
      problem_.knocks != Knocks::in && (problem_.is_american || (problem_.is_bermudan && job.dates.front() == 0));
}

void Setup::cut_time(const Job& job) {
  const Market& market = job.market;
  const ZeroRates rates = rates_of(market);
  const ZeroRates yields = yields_of(market, 0);
  const bool has_dates = problem_.is_bermudan || (problem_.knocks != Knocks::never && !problem_.is_continuous);
  using Times = std::span<const double>;
  Times dates = has_dates ? job.dates : job.dates.last(1);
  Times rate_times = rates.times();
  Times yield_times = yields.times();
  Times payments = market.cash_dividends.empty() ? Times() : market.cash_dividends[0].times;
  Times rows = market.surfaces.empty() ? Times() : market.surfaces[0].times;
  double paid = 0;
  double frame = 0;
  for (double start = 0; start < job.dates.back();) {
    double end = job.dates.back();
    for (Times* const times : {&dates, &rate_times, &yield_times, &payments, &rows}) {
      *times = {std::ranges::upper_bound(*times, start), times->end()};
      end = times->empty() ? end : std::min(end, times->front());
    }
    Segment segment{};
    segment.start = start;
    segment.end = end;
    segment.rate = forward_rate(rates, start);
    segment.yield = forward_rate(yields, start);
    segment.row = market.surfaces.empty() ? 0 : static_cast<uint32_t>(row_at(market.surfaces[0], end));
    segment.is_date = dates.front() == end;
    segment.has_dividend = !payments.empty() && payments.front() == end;
    segment.frame_before = frame;
    if (segment.has_dividend) {
      segment.dividend = static_cast<uint32_t>(market.cash_dividends[0].times.size() - payments.size());
      segment.cash = market.cash_dividends[0].amounts[segment.dividend] / market.spots[0];
      paid += segment.cash * kernel::exp(-segment.growth_until(end));
      frame = kernel::log(std::max(1 - paid, 0.1));
    }
    segment.frame_after = frame;
    const double lowest =
        std::min({segment.rate.at(start), segment.rate.at(end), segment.yield.at(start), segment.yield.at(end)});
    problem_.has_two_boundaries |= problem_.is_american && (lowest < 0 || problem_.knocks == Knocks::out);
    segments_.push_back(segment);
    start = end;
  }
  problem_.segments = segments_.data();
  problem_.segment_count = static_cast<uint32_t>(segments_.size());
}

void Setup::count_steps() {
  const double maturity = problem_.maturity();
  double anchor = maturity;
  for (std::size_t number = segments_.size(); number-- > 0;) {
    Segment& segment = segments_[number];
    anchor = segment.cash > 0 || segment.is_date ? segment.end : anchor;
    // What happens soon after today needs shorter steps too.
    double share = std::max((segment.end - segment.start) / maturity,
                            (std::sqrt(segment.end) - std::sqrt(segment.start)) / std::sqrt(maturity));
    if (problem_.is_american) {
      segment.anchor = anchor;
      share =
          std::max(share, (std::sqrt(anchor - segment.start) - std::sqrt(anchor - segment.end)) / std::sqrt(maturity));
    }
    segment.steps =
        static_cast<uint32_t>(std::max(std::ceil((heston_ != nullptr ? kHestonSteps : kSteps) * share - 1e-6), 1.0));
    steps_ += segment.steps;
  }
}

/// A drift that outruns the diffusion smears a kink, unless the frame follows it. But a drift away from an exercise
/// boundary leaves a thin layer that stays in its place, and so needs nodes that stay too.
void Setup::choose_frame(double deviation, bool is_second_try) {
  double farthest = 0;
  bool drifts_away = problem_.is_american;
  for (const Segment& segment : segments_) {
    const double growth = segment.growth_until(segment.end);
    farthest = std::max({farthest, std::abs(growth + segment.frame_before), std::abs(growth + segment.frame_after)});
    drifts_away = drifts_away && problem_.payoff.slope * (growth + segment.frame_after) < 0;
  }
  // In Heston's model any drift outruns the smallest variances.
  const bool suits =
      (farthest > 2 * deviation && !drifts_away) || (heston_ != nullptr && problem_.knocks == Knocks::never);
  problem_.frame_moves = may_move() && suits != is_second_try;
  for (Segment& segment : segments_) {
    segment.frame_before = problem_.frame_moves ? segment.frame_before : 0;
    segment.frame_after = problem_.frame_moves ? segment.frame_after : 0;
  }
}

void Setup::space_nodes(double deviation, double reach) {
  const double maturity = problem_.maturity();
  const double variance = deviation * deviation;
  Spacing& spacing = problem_.spacing;
  spacing.width = std::min(kDenseDeviations * deviation, 1.0);
  // The width of the layer beside an exercise boundary or a barrier, as for a perpetual option.
  const double drift = std::abs(segments_.back().growth_until(maturity));
  const double interest = std::abs(segments_.back().rate.at(maturity / 2)) * maturity;
  const double layer = std::max(variance / (drift + std::sqrt(drift * drift + 2 * interest * variance) + deviation),
                                kDenseDeviations * kMinDeviation);
  if (problem_.is_american && !problem_.frame_moves) {
    spacing.width = std::min(spacing.width, layer);
  }
  const auto is_date = [](const Segment& segment) { return segment.is_date; };
  const double soonest = deviation * std::sqrt(std::ranges::find_if(segments_, is_date)->end / maturity);
  spacing.width = std::clamp(3 * soonest, spacing.width / 16, spacing.width);

  Extent extent = extent_of(problem_, reach);
  const double barrier =
      problem_.knocks != Knocks::never && problem_.barrier > 0 ? kernel::log(problem_.barrier) : -1e30;
  if (barrier > extent.low && barrier < extent.high && !problem_.frame_moves) {
    const auto dates = static_cast<double>(std::ranges::count_if(segments_, is_date));
    spacing.second_place = barrier;
    spacing.second_width = std::min(problem_.is_continuous ? layer : deviation / std::sqrt(4 * dates), 1.0);
    spacing.second_weight = 1.2;
    problem_.is_pinned_at_barrier = problem_.is_continuous;
  }
  if (problem_.is_pinned_at_barrier) {
    spacing.pin = barrier;
    if (problem_.knocks == Knocks::out) {
      (problem_.barrier_side > 0 ? extent.high : extent.low) = barrier;
    }
  }
  // Node 0 is the price 0, and putting a node on the pin may cost one more.
  const double start = integral_of_density(spacing, extent.low);
  spacing.step = (integral_of_density(spacing, extent.high) - start) / (kLanes - 3);
  const double cells = std::ceil((integral_of_density(spacing, spacing.pin) - start) / spacing.step);
  spacing.pin_node = 1 + std::min(static_cast<uint32_t>(cells), kLanes - 3);
}

}  // namespace warpdice::pricing::one_asset
