// To pay, a path must meet some conditions: end beyond the strike, touch a knock-in barrier on one date, or avoid a
// knock-out barrier on all. The search walks from the median path in short steps, each towards the condition that is
// furthest from being met. It then backs off and walks again a few times, which brings it to the nearest paying path.
//
// The result only steers the sampling, so it need not be exact. It must have the same bits on every machine, which is
// why nothing here calls the platform's exp.
#include "pricing/monte_carlo/design_points.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "pricing/terms.hpp"
#include "warpdice/kernel/maths.hpp"

namespace warpdice::pricing {
namespace {

using std::size_t;

/// These distances are in standard deviations. Within the first, enough paths pay without help.
constexpr double kCommon = 2.5, kReach = 25, kSlack = 0.03;
/// A point whose squared distance exceeds the smallest by this much is 20,000 times less likely.
constexpr double kNegligible = 20;
constexpr int kMaxSteps = 200;
/// The search starts from so many dates for a knock-in barrier, and adds more where the points lie far apart.
constexpr size_t kFirstKnockDates = 8;
/// In multiplications, for the whole search. It is a few seconds' work.
constexpr double kMaxWork = 1e10;

/// What makes one way to be paid differ from another.
struct Route {
  /// Where a knock-in barrier is touched, counted from 0.
  size_t knock_date;
  /// The asset that does the moving, where one is enough.
  std::optional<size_t> leader;
};

/// A condition that a path does not meet.
struct Shortfall {
  /// In standard deviations along `direction`, to first order.
  double distance = 0;
  /// It has the length 1.
  Tilt direction = {};
};

void add_scaled(Tilt& tilt, double scale, const Tilt& other) {
  for (size_t cell = 0; cell < tilt.shifts.size(); ++cell) {
    tilt.coefficients[cell] += scale * other.coefficients[cell];
    tilt.shifts[cell] += scale * other.shifts[cell];
  }
}

class Search {
 public:
  Search(const Model& model, const Option& option)
      : model_(model), option_(option), drifts_(drifts_from_today(model)), prices_(model.dims()) {}

  /// None if the route has no paying path within reach.
  std::optional<Tilt> nearest_on(const Route& route) {
    route_ = route;
    is_leader_alone_ = true;
    Tilt point{std::vector<double>(model_.dims()), std::vector<double>(model_.dims())};
    if (!walk(point)) {
      return std::nullopt;
    }
    is_leader_alone_ = false;
    for (int round = 0; round < 6 && length_of(point) > kCommon; ++round) {
      Tilt nearer = point;
      add_scaled(nearer, -0.25, point);
      if (!walk(nearer) || length_of(nearer) >= length_of(point)) {
        break;
      }
      point = std::move(nearer);
    }
    return point;
  }

 private:
  /// Returns whether it arrived at a paying path.
  bool walk(Tilt& point) {
    for (int step = 0; step < kMaxSteps; ++step) {
      const size_t first = option_.barrier || option_.average != Average::none ? 0 : model_.dims() - model_.assets();
      for (size_t cell = first; cell < prices_.size(); ++cell) {
        prices_[cell] = model_.spots[cell % model_.assets()] *
                        kernel::exp(drifts_[cell] + model_.volatilities[cell] * point.shifts[cell]);
      }
      Shortfall worst = of_strike();
      if (Shortfall other = of_barrier(); other.distance > worst.distance) {
        worst = std::move(other);
      }
      if (worst.distance <= kSlack) {
        return true;
      }
      const double length = length_of(point);
      if (worst.direction.shifts.empty() || length > kReach) {
        return false;
      }
      add_scaled(point, std::min(worst.distance, 0.25 + 0.1 * length), worst.direction);
    }
    return false;
  }

  [[nodiscard]] double part(size_t date, size_t asset) const {
    return option_.weights[asset] * prices_[date * model_.assets() + asset];
  }

  /// Whether one asset alone can take the level to the given side, which is 1 for up and -1 for down.
  [[nodiscard]] bool follows_leader(double side) const {
    return route_.leader && option_.underlying == (side > 0 ? Underlying::best_of : Underlying::worst_of);
  }

  [[nodiscard]] double level(size_t date, double side) const {
    return follows_leader(side)
               ? part(date, route_.leader.value_or(0))
               : level_of(option_, std::span(prices_).subspan(date * model_.assets(), model_.assets()));
  }

  /// Adds `scale` times the derivatives of that level by the motions.
  void add_gradient(size_t date, double side, double scale, std::vector<double>& gradient) const {
    const bool is_basket = option_.underlying == Underlying::basket;
    const bool is_alone = follows_leader(side) || (is_basket && route_.leader && is_leader_alone_);
    const double now = level(date, side);
    for (size_t asset = 0; asset < model_.assets(); ++asset) {
      if (is_alone ? asset == route_.leader : is_basket || part(date, asset) == now) {
        gradient[date * model_.assets() + asset] += scale * part(date, asset) * model_.volatilities[asset];
        if (!is_basket) {
          return;
        }
      }
    }
  }

  /// `gap` is positive, and `gradient` points to where it shrinks.
  [[nodiscard]] Shortfall shortfall(double gap, std::vector<double> gradient) const {
    // The level may be too small to square.
    const double largest = std::abs(std::ranges::max(gradient, {}, [](double slope) { return std::abs(slope); }));
    std::ranges::transform(gradient, gradient.begin(), [&](double slope) { return largest > 0 ? slope / largest : 0; });
    Tilt direction = tilt_of(model_, std::move(gradient));
    const double length = length_of(direction);
    if (!std::isnormal(length)) {
      return {HUGE_VAL};
    }
    add_scaled(direction, 1 / length - 1, direction);
    return {gap / largest / length, std::move(direction)};
  }

  [[nodiscard]] Shortfall of_strike() const {
    const double side = option_.right == Right::call ? 1 : -1;
    const bool is_geometric = option_.average == Average::geometric;
    const size_t first = option_.average == Average::none ? model_.dates() - 1 : 0;
    const double weight = 1 / static_cast<double>(model_.dates() - first);
    double mean = 0;
    for (size_t date = first; date < model_.dates(); ++date) {
      mean += weight * (is_geometric ? kernel::log(level(date, side)) : level(date, side));
    }
    mean = is_geometric ? kernel::exp(mean) : mean;
    const double gap = side * (option_.strike - mean);
    if (gap < 0) {
      return {};
    }
    std::vector<double> gradient(model_.dims());
    for (size_t date = first; date < model_.dates(); ++date) {
      add_gradient(date, side, side * weight * (is_geometric ? mean / level(date, side) : 1), gradient);
    }
    return shortfall(gap, std::move(gradient));
  }

  [[nodiscard]] Shortfall of_barrier() const {
    if (!option_.barrier) {
      return {};
    }
    const Barrier& barrier = *option_.barrier;
    const double side = is_down(barrier.knock) == is_in(barrier.knock) ? -1 : 1;
    const auto gap_on = [&](size_t date) { return side * (barrier.level - level(date, side)); };
    size_t worst = route_.knock_date;
    for (size_t date = 0; !is_in(barrier.knock) && date < model_.dates(); ++date) {
      const auto weighted_gap = [&](size_t at, size_t other) {
        return gap_on(at) * std::sqrt(model_.times[other + 1]);
      };
      worst = weighted_gap(date, worst) > weighted_gap(worst, date) ? date : worst;
    }
    if (gap_on(worst) < 0 || (gap_on(worst) == 0 && is_in(barrier.knock))) {
      return {};
    }
    std::vector<double> gradient(model_.dims());
    add_gradient(worst, side, side, gradient);
    return shortfall(gap_on(worst), std::move(gradient));
  }

  const Model& model_;
  const Option& option_;
  std::vector<double> drifts_, prices_;
  Route route_{};
  /// A basket's leader moves alone on the first walk. If others then help, the route merges with another.
  bool is_leader_alone_ = false;
};

/// The last date, and for a knock-in barrier some more that are spread evenly over time.
std::vector<size_t> knock_dates(const Model& model, const Option& option) {
  std::vector<size_t> dates{model.dates() - 1};
  if (option.barrier && is_in(option.barrier->knock)) {
    for (size_t k = kFirstKnockDates; k-- > 0;) {
      const double time = model.times.back() * static_cast<double>(k) / kFirstKnockDates;
      dates.push_back(model.dates() <= kFirstKnockDates ? std::min(k, dates[0])
                                                        : date_at(model.setting().dates, time) - 1);
    }
    dates.erase(std::ranges::unique(dates).begin(), dates.end());
    // The last date often contradicts the strike, which takes the search longest to see.
    std::ranges::rotate(dates, dates.begin() + static_cast<std::ptrdiff_t>(dates.size() / 2));
  }
  return dates;
}

double square_of(const Tilt& point) { return inner_product(point, point); }

double squared_distance(const Tilt& a, const Tilt& b) { return square_of(a) + square_of(b) - 2 * inner_product(a, b); }

/// The nearest paying path for each knock date, if it has one.
using PointsByDate = std::map<size_t, std::optional<Tilt>>;

/// Paths that touch the barrier between two far-apart points would get huge weights, so such gaps are halved.
void fill_gaps(Search& search, std::optional<size_t> leader, PointsByDate& points) {
  double limit = HUGE_VAL;
  for (const auto& [date, point] : points) {
    limit = point ? std::min(limit, square_of(*point) + kNegligible) : limit;
  }
  const auto matters = [&](const std::optional<Tilt>& point) { return point && square_of(*point) <= limit; };
  for (auto left = points.begin(); std::next(left) != points.end();) {
    const auto& [first, a] = *left;
    const auto& [last, b] = *std::next(left);
    if (last - first > 1 && (matters(a) || matters(b)) && (!a || !b || squared_distance(*a, *b) > 3)) {
      const size_t middle = (first + last) / 2;
      points[middle] = search.nearest_on({middle, leader});
    } else {
      ++left;
    }
  }
}

/// Takes points by their squared length. Drops those that hardly matter, and those within a standard deviation of a
/// nearer one.
std::vector<Tilt> distinct_among(std::multimap<double, Tilt> points) {
  std::vector<Tilt> kept;
  std::vector<double> squares;
  for (auto& [own, point] : points) {
    bool is_new = squares.empty() || own <= squares.front() + kNegligible;
    for (size_t k = 0; is_new && k < kept.size(); ++k) {
      is_new = own + squares[k] - 2 * inner_product(point, kept[k]) > 1;
    }
    if (is_new) {
      kept.push_back(std::move(point));
      squares.push_back(own);
    }
  }
  return kept;
}

}  // namespace

DesignPoints design_points_of(const Model& model, const Option& option) {
  const std::vector<size_t> dates = knock_dates(model, option);
  std::vector<std::optional<size_t>> leaders{std::nullopt};
  for (size_t asset = 0; model.assets() > 1 && asset < model.assets(); ++asset) {
    leaders.emplace_back(asset);
  }
  const double busy_dates = option.average == Average::none ? 2 : model.dates();
  const double work_of_route = 60 * (100.0 * model.dims() + 2 * busy_dates * model.assets() * model.assets());
  // A sample that misses one way to be paid would look precise and be wrong, so it is all routes or none.
  if (work_of_route * static_cast<double>(dates.size() * leaders.size()) > kMaxWork) {
    return {};
  }
  Search search(model, option);
  std::multimap<double, Tilt> points;
  for (const std::optional<size_t> leader : leaders) {
    PointsByDate by_date;
    for (const size_t date : dates) {
      const std::optional<Tilt>& point = by_date[date] = search.nearest_on({date, leader});
      if (point && length_of(*point) <= kCommon) {
        return {};
      }
    }
    fill_gaps(search, leader, by_date);
    for (auto& [date, point] : by_date) {
      if (point) {
        const double square = square_of(*point);
        points.emplace(square, std::move(*point));
      }
    }
  }
  const bool is_out_of_reach = points.empty();
  return {distinct_among(std::move(points)), is_out_of_reach};
}

}  // namespace warpdice::pricing
