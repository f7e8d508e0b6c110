// A row's wings are free beyond its quotes, but they set the prices from which the next row starts. If the next expiry
// comes soon and has wider strikes, its row has no time to make up for wrong wings. So its smile guides them.
#include <algorithm>
#include <cmath>

#include "pricing/calibration/quotes.hpp"

namespace warpdice::pricing::calibration {
namespace {

/// A later expiry than this multiple has time enough.
constexpr double kMaxGuideRatio = 1.5;
/// Between guides, in standard deviations.
constexpr double kGuideGap = 0.4;

/// The points that can be relied on, from one end of the smile to the other.
std::vector<Point> sound_points(const Expiry& expiry, double side) {
  std::vector<Point> points;
  std::ranges::copy_if(expiry.points, std::back_inserter(points),
                       [](const Point& point) { return point.weight > 0 && !point.is_suspect; });
  if (side < 0) {
    std::ranges::reverse(points);
  }
  return points;
}

/// A smile keeps its shape in log(strike / forward) / sqrt(maturity), and is scaled to join the expiry's last quote.
void extend_wing(Expiry& expiry, const Expiry& later, double side) {
  const auto place_of = [&](const Point& point, const Expiry& owner) {
    return side * std::log(point.strike) / std::sqrt(owner.maturity);
  };
  const std::vector<Point> own = sound_points(expiry, side);
  const std::vector<Point> model = sound_points(later, side);
  if (own.empty()) {
    return;
  }
  const double edge = place_of(own.back(), expiry);
  const auto outer = std::ranges::find_if(model, [&](const Point& point) { return place_of(point, later) > edge; });
  if (outer == model.begin() || outer == model.end()) {
    return;
  }
  const Point& inner = outer[-1];
  const double share = (edge - place_of(inner, later)) / (place_of(*outer, later) - place_of(inner, later));
  const double scale = own.back().volatility / std::lerp(inner.volatility, outer->volatility, share);
  double reached = edge;
  for (const Point& point : expiry.points) {
    reached = point.weight > 0 ? std::max(reached, place_of(point, expiry)) : reached;
  }
  for (const Point& point : std::span(outer, model.end())) {
    const double place = place_of(point, later);
    const double volatility = scale * point.volatility;
    if (place - reached >= kGuideGap * volatility && std::abs(place) / volatility <= kMaxDistance) {
      expiry.points.push_back({.index = 0,
                               .strike = std::exp(side * place * std::sqrt(expiry.maturity)),
                               .volatility = volatility,
                               .distance = std::abs(place) / volatility,
                               .weight = 1,
                               .is_guide = true});
      reached = place;
    }
  }
  std::ranges::sort(expiry.points, {}, &Point::strike);
}

}  // namespace

void add_guides(std::vector<Expiry>& expiries) {
  for (std::size_t later = expiries.size() - 1; later > 0; --later) {
    if (expiries[later].maturity < kMaxGuideRatio * expiries[later - 1].maturity) {
      extend_wing(expiries[later - 1], expiries[later], -1);
      extend_wing(expiries[later - 1], expiries[later], 1);
    }
  }
}

}  // namespace warpdice::pricing::calibration
