// Static arbitrage, after Carr and Madan (2005), and Davis and Hobson (2007). In units of the discounted forward, a
// call's price falls and is convex in the strike, and rises with the maturity. So the lower convex hull of an expiry's
// asks is a price at which one can cover any call of that expiry or an earlier one, and no bid may be above it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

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
    /// How much of the right one to buy. The rest is of the left one.
    double right_share = 0;
  };

  explicit AskHull(std::span<Point> points, double skipped_strike = 0) {
    for (Point& point : points) {
      const Corner next{point.strike, call_at(point, point.ask), &point};
      if (!is_within_bounds(point) || point.strike == skipped_strike || next.call >= corners_.back().call) {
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
    return {between(left, *right, strike), left.point, right->point,
            (strike - left.strike) / (right->strike - left.strike)};
  }

  /// The profit from selling a point at its bid and buying its cover, or 0 if there is none.
  [[nodiscard]] double gain_on(const Point& point) const {
    // The asset alone covers any bid that is within its bounds.
    const double gain =
        is_within_bounds(point) && corners_.size() > 1 ? call_at(point, point.bid) - cover_at(point.strike).cost : 0;
    return gain > slack_at(point) ? gain : 0;
  }

  /// Visits the point of each corner, with the points from the corner before it to the one after it.
  template <class Visit>
  void for_corners(std::span<Point> points, const Visit& visit) const {
    for (std::size_t k = 1; k < corners_.size(); ++k) {
      const double last = k + 1 < corners_.size() ? corners_[k + 1].strike : HUGE_VAL;
      visit(*corners_[k].point, std::span(std::ranges::lower_bound(points, corners_[k - 1].strike, {}, &Point::strike),
                                          std::ranges::upper_bound(points, last, {}, &Point::strike)));
    }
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

/// A bid of one expiry that is above its cover from the same expiry or a later one.
struct Sale {
  std::size_t expiry, cover_expiry;
  Point* sold;
  AskHull::Cover cover;
  double gain;

  [[nodiscard]] bool is_calendar() const { return cover_expiry > expiry; }
  /// The option that makes up most of the cover.
  [[nodiscard]] Point* bought() const {
    return cover.left == nullptr || cover.right_share > 0.5 ? cover.right : cover.left;
  }
};

/// One low ask makes many bids look too high. So each sale is blamed on the quote whose removal resolves the most for
/// its weight, and each such quote is named once.
class ArbitrageSearch {
 public:
  ArbitrageSearch(std::span<const OptionQuote> quotes, std::span<Expiry> expiries)
      : quotes_(quotes), expiries_(expiries), resolved_(quotes.size()), rivals_(expiries.size()) {
    for (Expiry& expiry : expiries) {
      hulls_.emplace_back(expiry.points);
    }
  }

  std::vector<Arbitrage> run() {
    for (Expiry& expiry : expiries_) {
      check_bounds(expiry);
    }
    bool has_sales = false;
    for_sales([&](const Sale& sale) {
      has_sales = true;
      count(sale);
    });
    if (has_sales) {
      count_low_asks();
      for_sales([&](const Sale& sale) { sale.is_calendar() ? void() : blame(sale, culprit_in_smile(sale)); });
      for_sales([&](const Sale& sale) { sale.is_calendar() ? blame(sale, culprit_in_calendar(sale)) : void(); });
    }
    for (const auto& [index, charge] : charges_) {
      add_charge(charge);
    }
    return std::move(found_);
  }

 private:
  /// The sale that shows a quote to be furthest off, and by how much.
  struct Charge {
    Sale sale;
    const Point* culprit;
    double amount;
  };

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

  template <class Visit>
  void for_sales(const Visit& visit) {
    for (std::size_t first = 0; first < expiries_.size(); ++first) {
      for (std::size_t later = first; later < expiries_.size(); ++later) {
        for (Point& point : expiries_[first].points) {
          if (const double gain = hulls_[later].gain_on(point); gain > 0) {
            visit(Sale{first, later, &point, hulls_[later].cover_at(point.strike), gain});
          }
        }
      }
    }
  }

  void count(const Sale& sale) {
    resolved_[sale.sold->index] += 1;
    if (sale.is_calendar()) {
      resolved_[sale.bought()->index] += 1;
      rivals_[sale.expiry].insert(sale.cover_expiry);
      rivals_[sale.cover_expiry].insert(sale.expiry);
    }
  }

  /// Within an expiry, an ask resolves the share of each gain that goes with its strike.
  void count_low_asks() {
    for (std::size_t k = 0; k < expiries_.size(); ++k) {
      hulls_[k].for_corners(expiries_[k].points, [&](const Point& corner, std::span<Point> around) {
        const AskHull without(around, corner.strike);
        for (const Point& point : around) {
          const double gain = hulls_[k].gain_on(point);
          resolved_[corner.index] += gain > 0 ? 1 - without.gain_on(point) / gain : 0;
        }
      });
    }
  }

  [[nodiscard]] double per_weight(double amount, const Point& point) const {
    // A quote that the fit leaves out is the likelier fault.
    return (point.weight > 0 ? 1 : 2) * amount / std::max(quotes_[point.index].weight, 1e-100);
  }

  [[nodiscard]] Point* culprit_in_smile(const Sale& sale) const {
    const auto guilt = [&](const Point* point) {
      return point != nullptr ? per_weight(resolved_[point->index], *point) : 0;
    };
    return std::ranges::max({sale.sold, sale.cover.left, sale.cover.right}, {}, guilt);
  }

  /// No single removal helps if a whole smile is off, so it counts first how many expiries each side is at odds with.
  [[nodiscard]] Point* culprit_in_calendar(const Sale& sale) const {
    for (Point* const point : {sale.sold, sale.cover.left, sale.cover.right}) {
      if (point != nullptr && point->breaks_smile) {
        return point;
      }
    }
    const auto guilt = [&](const Point& point, std::size_t expiry) {
      return std::tuple(per_weight(static_cast<double>(rivals_[expiry].size()), point), resolved_[point.index],
                        point.half_spread);
    };
    return guilt(*sale.sold, sale.expiry) > guilt(*sale.bought(), sale.cover_expiry) ? sale.sold : sale.bought();
  }

  void blame(const Sale& sale, Point* culprit) {
    for (Point* const point : {sale.sold, sale.cover.left, sale.cover.right}) {
      if (point != nullptr) {
        point->is_suspect = true;
      }
    }
    if (sale.is_calendar() && culprit->breaks_smile) {
      return;
    }
    (sale.is_calendar() ? culprit->breaks_calendar : culprit->breaks_smile) = true;
    const bool is_sold = culprit == sale.sold;
    const double share = culprit == sale.cover.right ? sale.cover.right_share : 1 - sale.cover.right_share;
    const Expiry& expiry = expiries_[is_sold ? sale.expiry : sale.cover_expiry];
    const Charge charge{sale, culprit, sale.gain * expiry.discount * expiry.forward / (is_sold ? 1 : share)};
    Charge& worst = charges_.try_emplace(culprit->index, charge).first->second;
    worst = charge.amount > worst.amount ? charge : worst;
  }

  void add_charge(const Charge& charge) {
    Point& sold = *charge.sale.sold;
    const AskHull::Cover& cover = charge.sale.cover;
    ArbitrageKind kind = ArbitrageKind::butterfly;
    std::string_view fault = "a butterfly has a negative price";
    if (charge.sale.is_calendar()) {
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
        fmt::format("{}; {} is too {} by {:.3g} beside the rest", fault, names_of(quotes_, {&charge.culprit->index, 1}),
                    charge.culprit == &sold ? "high" : "low", charge.amount));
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
    found_.push_back({kind, indices, fmt::format("{}: {}", names_of(quotes_, indices), fault)});
  }

  std::span<const OptionQuote> quotes_;
  std::span<Expiry> expiries_;
  std::vector<AskHull> hulls_;
  /// For each quote, how many sales its removal resolves.
  std::vector<double> resolved_;
  /// For each expiry, the others with which it has a calendar spread.
  std::vector<std::set<std::size_t>> rivals_;
  std::map<std::size_t, Charge> charges_;
  std::vector<Arbitrage> found_;
};

}  // namespace

std::vector<Arbitrage> find_arbitrage(std::span<const OptionQuote> quotes, std::vector<Expiry>& expiries) {
  return ArbitrageSearch(quotes, expiries).run();
}

}  // namespace warpdice::pricing::calibration
