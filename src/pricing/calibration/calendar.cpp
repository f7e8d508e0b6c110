// The rows are fitted in turn, and none can take back the variance of those before it. So the middle of a wide spread
// could put a narrow one of a later expiry out of reach. Here such targets give way, before any row is fitted.
#include <algorithm>
#include <cmath>
#include <optional>

#include "pricing/calibration/quotes.hpp"

namespace warpdice::pricing::calibration {
namespace calendar {
namespace {

/// The forward variance that is left between two expiries, as a share of the later one's implied variance.
constexpr double kForwardShare = 0.1;
/// The share of its half spread by which a target may move.
constexpr double kMaxMove = 0.9;
/// Smiles that are more standard deviations apart than this say nothing about each other.
constexpr double kMaxGap = 0.5;

struct Level {
  double volatility, half_spread, weight;
};

/// The fitted points of an expiry, joined by straight lines.
struct Smile {
  Smile(const Expiry& expiry, bool has_culprits) : maturity(expiry.maturity) {
    std::ranges::copy_if(expiry.points, std::back_inserter(points), [&](const Point& point) {
      return point.weight > 0 && !point.breaks_smile && (has_culprits || !point.breaks_calendar);
    });
  }

  [[nodiscard]] double nearest_strike(double strike) const {
    return std::clamp(strike, points.front().strike, points.back().strike);
  }

  [[nodiscard]] Level at(double strike) const {
    const auto right = std::ranges::lower_bound(points, nearest_strike(strike), {}, &Point::strike);
    const auto left = right == points.begin() ? right : right - 1;
    const double share = left == right ? 0 : (nearest_strike(strike) - left->strike) / (right->strike - left->strike);
    return {std::lerp(left->volatility, right->volatility, share),
            std::lerp(left->half_spread, right->half_spread, share), std::lerp(left->weight, right->weight, share)};
  }

  double maturity;
  std::vector<Point> points;
};

/// The most that a later smile lets a point of `own` be, or the least that an earlier one does. Beyond the other
/// smile's strikes, the limit keeps the shape of the point's own smile.
std::optional<Level> limit_from(const Smile& other, const Smile& own, const Point& point) {
  if (other.points.empty()) {
    return std::nullopt;
  }
  const double strike = other.nearest_strike(point.strike);
  Level level = other.at(strike);
  if (strike != point.strike) {
    const double deviation = point.volatility * std::sqrt(std::min(own.maturity, other.maturity));
    if (std::abs(std::log(strike / own.nearest_strike(strike))) > kMaxGap * deviation) {
      return std::nullopt;
    }
    level.volatility *= point.volatility / own.at(strike).volatility;
  }
  const auto [early, late] = std::minmax(own.maturity, other.maturity);
  const double ratio = std::sqrt((late - kForwardShare * (late - early)) / early);
  const double scale = other.maturity > own.maturity ? ratio : 1 / ratio;
  return Level{level.volatility * scale, level.half_spread * scale, level.weight};
}

/// Two quotes share a conflict in the ratio of their spreads, which keeps both within them if anything does.
void lower_target(Point& point, const Smile& own, std::span<const Smile> later) {
  const Point quoted = point;
  for (const Smile& other : later) {
    const std::optional<Level> cap = limit_from(other, own, quoted);
    if (!cap) {
      continue;
    }
    const double excess = quoted.volatility - cap->volatility;
    const double move = quoted.breaks_calendar
                            ? excess
                            : quoted.half_spread * std::min(excess / (quoted.half_spread + cap->half_spread), kMaxMove);
    if (quoted.volatility - move < point.volatility) {
      point.volatility = quoted.volatility - move;
      // A miss of this target is now a miss of the later quote too.
      point.weight = std::max(quoted.weight, cap->weight);
      point.half_spread = std::min(quoted.half_spread, cap->half_spread);
    }
  }
}

void raise_target(Point& point, const Point& quoted, const Smile& own, std::span<const Smile> earlier) {
  const Point before = point;
  const double most = quoted.breaks_calendar ? HUGE_VAL : quoted.volatility + kMaxMove * quoted.half_spread;
  for (const Smile& other : earlier) {
    // The ends of a smile are its least certain quotes, so they are no floor for the strikes beyond them.
    const bool is_covered = !other.points.empty() && other.nearest_strike(point.strike) == point.strike;
    if (const std::optional<Level> floor =
            is_covered || point.breaks_calendar ? limit_from(other, own, before) : std::nullopt) {
      point.volatility = std::max(point.volatility, std::min(floor->volatility, most));
    }
  }
}

}  // namespace
}  // namespace calendar

void settle_calendar(std::vector<Expiry>& expiries, bool uses_spreads) {
  using calendar::Smile;
  const auto can_move = [&](const Point& point) {
    return point.weight > 0 && !point.breaks_smile &&
           (point.breaks_calendar || (uses_spreads && point.half_spread > 0));
  };
  if (std::ranges::none_of(expiries,
                           [&](const Expiry& expiry) { return std::ranges::any_of(expiry.points, can_move); })) {
    return;
  }
  std::vector<Smile> smiles;
  smiles.reserve(expiries.size());
  for (const Expiry& expiry : expiries) {
    smiles.emplace_back(expiry, false);
  }
  for (std::size_t k = 0; k < expiries.size(); ++k) {
    const Smile own(expiries[k], true);
    for (Point& point : expiries[k].points) {
      if (can_move(point)) {
        const Point quoted = point;
        calendar::lower_target(point, own, std::span(smiles).subspan(k + 1));
        calendar::raise_target(point, quoted, own, std::span(smiles).first(k));
      }
    }
    smiles[k] = Smile(expiries[k], false);
  }
}

}  // namespace warpdice::pricing::calibration
