// Static arbitrage, after Carr and Madan (2005), and Davis and Hobson (2007). In units of the discounted forward, a
// call's price falls and is convex in the strike, and rises with the maturity. So the lower convex hull of an expiry's
// asks is a price at which one can cover any call of that expiry or an earlier one, and no bid may be above it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pricing/calibration/quotes.hpp"

namespace warpdice::pricing::calibration {
namespace {

double call_at(const Point& point, double time_value) { return std::max(1 - point.strike, 0.0) + time_value; }

/// Differences below this, in units of the forward or the strike, may be rounding errors.
double slack_at(const Point& point) { return 1e-11 * std::max(point.strike, 1.0); }

bool is_within_bounds(const Point& point) {
  return point.ask >= -slack_at(point) && point.bid <= std::min(point.strike, 1.0) + slack_at(point) &&
         point.bid <= point.ask;
}

class AskHull {
 public:
  struct Cover {
    double cost;
    /// The options to buy. The left one is null for the asset itself, and the right one is null past the last strike.
    Point *left, *right;
  };

  explicit AskHull(Expiry& expiry) {
    for (Point& point : expiry.points) {
      const Corner next{point.strike, call_at(point, point.ask), &point};
      if (!is_within_bounds(point) || next.call >= corners_.back().call) {
        continue;
      }
      while (corners_.size() > 1 && corners_.back().call >= between(corners_.end()[-2], next, corners_.back().strike)) {
        corners_.pop_back();
      }
      corners_.push_back(next);
    }
  }

  [[nodiscard]] Cover cover_at(double strike) const {
    const auto right = std::ranges::upper_bound(corners_, strike, {}, &Corner::strike);
    const Corner& left = right[-1];
    if (right == corners_.end() || left.strike == strike) {
      return {left.call, left.point, nullptr};
    }
    return {between(left, *right, strike), left.point, right->point};
  }

 private:
  struct Corner {
    double strike, call;
    Point* point;
  };

  static double between(const Corner& left, const Corner& right, double strike) {
    return left.call + (right.call - left.call) * (strike - left.strike) / (right.strike - left.strike);
  }

  /// The asset is a call with a strike of 0.
  std::vector<Corner> corners_{{0, 1, nullptr}};
};

class ArbitrageSearch {
 public:
  explicit ArbitrageSearch(std::span<const OptionQuote> quotes) : quotes_(quotes) {}

  void check_bounds(Expiry& expiry) {
    for (Point& point : expiry.points) {
      if (is_within_bounds(point)) {
        continue;
      }
      const double unit = expiry.discount * expiry.forward;
      const double gain = std::max({point.bid - point.ask, -point.ask, point.bid - std::min(point.strike, 1.0)});
      const std::string_view fault = point.bid > point.ask ? "the bid is above the ask"
                                     : point.ask < 0       ? "the price is below the intrinsic value on the forward"
                                                           : "the price is above the most that the option can pay";
      add(ArbitrageKind::bounds, {&point}, fmt::format("{}, by {:.3g}", fault, gain * unit));
    }
  }

  /// One low ask makes many bids too high, so only the worst of each run is named.
  void check_bids(Expiry& expiry, const AskHull& hull, bool is_calendar, std::vector<bool>& is_named) {
    std::vector<Point>& points = expiry.points;
    std::vector<double> gains;
    gains.reserve(points.size());
    for (const Point& point : points) {
      gains.push_back(is_within_bounds(point) ? call_at(point, point.bid) - hull.cover_at(point.strike).cost : 0);
    }
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (gains[k] <= slack_at(points[k]) || is_named[k]) {
        continue;
      }
      const AskHull::Cover cover = hull.cover_at(points[k].strike);
      const auto is_worse = [&](std::size_t other) {
        return other < points.size() && gains[other] > gains[k] && hull.cover_at(points[other].strike).left == cover.left;
      };
      is_named[k] = true;
      if (!is_worse(k - 1) && !is_worse(k + 1)) {
        add_sale(points[k], cover, is_calendar, gains[k] * expiry.discount * expiry.forward);
      }
    }
  }

  std::vector<Arbitrage> found;

 private:
  void add_sale(Point& sold, const AskHull::Cover& cover, bool is_calendar, double gain) {
    ArbitrageKind kind = ArbitrageKind::butterfly;
    std::string_view fault = "a butterfly has a negative price";
    if (is_calendar) {
      kind = ArbitrageKind::calendar_spread;
      fault = "a calendar spread has a negative price";
    } else if (cover.left != nullptr && cover.left->strike == sold.strike) {
      kind = ArbitrageKind::parity;
      fault = "quotes of one strike disagree, or break put-call parity on this forward";
    } else if (cover.left == nullptr || cover.right == nullptr) {
      kind = ArbitrageKind::call_spread;
      fault = cover.right == nullptr ? "a call spread has a negative price" : "a put spread has a negative price";
    }
    add(kind, {cover.left, &sold, cover.right},
        fmt::format("{}; {} is too high by {:.3g} beside the rest", fault, names_of(quotes_, {&sold.index, 1}), gain));
  }

  void add(ArbitrageKind kind, std::initializer_list<Point*> points, std::string_view fault) {
    std::vector<std::size_t> indices;
    for (Point* const point : points) {
      if (point != nullptr) {
        point->is_suspect = true;
        indices.push_back(point->index);
      }
    }
    std::ranges::sort(indices);
    found.push_back({kind, indices, fmt::format("{}: {}", names_of(quotes_, indices), fault)});
  }

  std::span<const OptionQuote> quotes_;
};

}  // namespace

std::vector<Arbitrage> find_arbitrage(std::span<const OptionQuote> quotes, std::vector<Expiry>& expiries) {
  std::vector<AskHull> hulls(expiries.begin(), expiries.end());
  ArbitrageSearch search(quotes);
  for (std::size_t first = 0; first < expiries.size(); ++first) {
    search.check_bounds(expiries[first]);
    std::vector<bool> is_named(expiries[first].points.size());
    for (std::size_t later = first; later < expiries.size(); ++later) {
      search.check_bids(expiries[first], hulls[later], later > first, is_named);
    }
  }
  return std::move(search.found);
}

}  // namespace warpdice::pricing::calibration
