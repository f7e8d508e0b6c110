#include "pricing/calibration/row_shape.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace warpdice::pricing::calibration {
namespace {

constexpr double kMaxKnots = 32;
/// The wings' knots, in standard deviations beyond the last strike.
constexpr std::array kWingKnots{1.0, 2.5};
/// The sizes of the second and the first derivative of a real row's logarithm, by standard deviations of the price.
/// In the wings, the smaller slope flattens the row.
constexpr double kTypicalBend = 0.5, kTypicalSlope = 2, kTypicalWingSlope = 0.5;
/// Just under the pricer's limit.
constexpr double kMaxLocalVolatility = 4.99;

/// Where an expiry's fitted points lie, in the logarithm of the price over the spot.
struct QuotedRange {
  QuotedRange(const Market& market, double start, const Expiry& expiry)
      : growth(growth_until(market, (start + expiry.maturity) / 2)),
        deviation(nearest_volatility(expiry, 1) * std::sqrt(expiry.maturity)) {
    for (const Point& point : expiry.points) {
      if (point.weight > 0) {
        places.push_back(std::log(point.strike) + growth);
      }
    }
    const double drift = std::abs(growth_until(market, expiry.maturity) - growth) / 2;
    left_unit = nearest_volatility(expiry, std::exp(places.front() - growth)) * std::sqrt(expiry.maturity) + drift;
    right_unit = nearest_volatility(expiry, std::exp(places.back() - growth)) * std::sqrt(expiry.maturity) + drift;
  }

  double growth, deviation;
  std::vector<double> places;
  /// The standard deviations in the wings.
  double left_unit, right_unit;
};

/// Knots that are closer than the levels or the solver's nodes would only add parameters that nothing determines.
std::vector<double> knots_for(const QuotedRange& range, std::span<const double> levels) {
  const double gap = std::max(0.3 * range.deviation, (range.places.back() - range.places.front()) / kMaxKnots);
  const auto level_of = [&](double place) { return std::ranges::lower_bound(levels, place) - levels.begin(); };
  std::vector<double> knots{range.places.front() - kWingKnots[1] * range.left_unit,
                            range.places.front() - kWingKnots[0] * range.left_unit, range.places.front()};
  for (const double place : range.places) {
    if (place - knots.back() >= gap && level_of(place) > level_of(knots.back())) {
      knots.push_back(place);
    }
  }
  for (const double distance : kWingKnots) {
    knots.push_back(range.places.back() + distance * range.right_unit);
  }
  return knots;
}

/// De Boor's recurrence. The two B-splines at each end share a parameter, so that the row joins its flat wings.
void evaluate_splines(std::span<const double> knots, double place, std::span<double> values) {
  const std::ptrdiff_t last = std::ssize(knots) - 1;
  const auto within = [&](std::ptrdiff_t k) { return static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(k, 0, last)); };
  place = std::clamp(place, knots.front(), knots.back());
  const std::ptrdiff_t piece = std::min(std::ranges::upper_bound(knots, place) - knots.begin(), last) - 1;
  std::array<double, 4> splines{1};
  for (std::ptrdiff_t degree = 1; degree <= 3; ++degree) {
    double carried = 0;
    for (std::ptrdiff_t k = 0; k < degree; ++k) {
      const double left = knots[within(piece + k + 1 - degree)];
      const double right = knots[within(piece + k + 1)];
      double& spline = splines[static_cast<std::size_t>(k)];
      const double share = spline / (right - left);
      spline = carried + (right - place) * share;
      carried = (place - left) * share;
    }
    splines[static_cast<std::size_t>(degree)] = carried;
  }
  for (std::ptrdiff_t k = piece - 1; const double spline : splines) {
    values[within(k++)] += spline;
  }
}

/// The spline's first and second differences over the levels, each scaled by its typical size.
std::vector<std::vector<double>> bends_of(const Matrix& splines, std::span<const double> levels,
                                          const QuotedRange& range) {
  const std::size_t size = splines.columns();
  std::vector<std::vector<double>> bends;
  const auto add = [&](std::vector<double> bend, double factor) {
    if (dot(bend, bend) > 1e-20) {
      std::ranges::for_each(bend, [&](double& value) { value *= factor; });
      bends.push_back(std::move(bend));
    }
  };
  std::vector<double> before(size);
  std::vector<double> slope(size);
  for (std::size_t level = 0; level + 1 < levels.size(); ++level) {
    const double width = (levels[level + 1] - levels[level]) / range.deviation;
    std::ranges::transform(splines[level + 1], splines[level], slope.begin(),
                           [&](double right, double left) { return (right - left) / width; });
    const bool is_wing = levels[level + 1] < range.places.front() || levels[level] > range.places.back();
    add(slope, std::sqrt(width) / (is_wing ? kTypicalWingSlope : kTypicalSlope));
    std::ranges::transform(slope, before, before.begin(), std::minus());
    const double span = level > 0 ? (levels[level + 1] - levels[level - 1]) / range.deviation / 2 : width;
    add(before, 1 / (std::sqrt(span) * kTypicalBend));
    before = slope;
  }
  // These weak terms hold a row that no quote determines, such as one of a moment's length.
  for (std::size_t k = 0; k < size; ++k) {
    bends.emplace_back(size)[k] = 0.05;
  }
  return bends;
}

}  // namespace

std::vector<double> levels_for(const Market& market, std::span<const Expiry> expiries) {
  double low = 0;
  double high = 0;
  double width = HUGE_VAL;
  double start = 0;
  double rows = 0;
  for (const Expiry& expiry : expiries) {
    if (expiry.is_fitted()) {
      const QuotedRange range(market, start, expiry);
      low = std::min(low, range.places.front() - kWingKnots.back() * range.left_unit);
      high = std::max(high, range.places.back() + kWingKnots.back() * range.right_unit);
      width = std::min(width, 2 * range.deviation + std::abs(range.growth));
      start = expiry.maturity;
      ++rows;
    }
  }
  const double first = std::asinh(low / width);
  const double last = std::asinh(high / width);
  // Each node gets a Greek, so there are a few thousand at most, unless there are very many rows.
  const double count = std::ceil(std::min((last - first) / 0.06, std::clamp(4000 / rows, 64.0, 160.0)));
  std::vector<double> levels(static_cast<std::size_t>(count) + 1);
  for (std::size_t k = 0; k < levels.size(); ++k) {
    levels[k] = width * std::sinh(first + (last - first) * static_cast<double>(k) / count);
  }
  return levels;
}

RowShape::RowShape(const Market& market, std::span<const double> levels, const Expiry* earlier, const Expiry& expiry) {
  const double start = earlier != nullptr ? earlier->maturity : 0;
  const QuotedRange range(market, start, expiry);
  // The volatility that the row needs at the money, as a multiple of the implied one.
  const double at_the_money = nearest_volatility(expiry, 1);
  const double before = earlier != nullptr ? nearest_volatility(*earlier, 1) / at_the_money : 0;
  const double multiple =
      std::sqrt(std::clamp((expiry.maturity - before * before * start) / (expiry.maturity - start), 0.25, 9.0));
  double least = at_the_money;
  double most = at_the_money;
  for (const Point& point : expiry.points) {
    least = point.weight > 0 ? std::min(least, point.volatility) : least;
    most = point.weight > 0 ? std::max(most, point.volatility) : most;
  }
  const double low = std::log(least / 12);
  const double high = std::log(std::min(6 * most * std::max(multiple, 1.0), kMaxLocalVolatility));
  middle_ = (low + high) / 2;
  half_range_ = (high - low) / 2;
  const std::vector<double> knots = knots_for(range, levels);
  for (const double knot : knots) {
    const double wanted = std::log(multiple * nearest_volatility(expiry, std::exp(knot - range.growth)));
    guess_.push_back(half_range_ * std::atanh(std::clamp((wanted - middle_) / half_range_, -0.95, 0.95)));
  }
  splines_ = Matrix(levels.size(), knots.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    evaluate_splines(knots, levels[level], splines_[level]);
  }
  bends_ = bends_of(splines_, levels, range);
}

Matrix RowShape::volatilities(std::span<const double> parameters, bool has_slopes) const {
  Matrix row(splines_.rows(), has_slopes ? 1 + parameters.size() : 1);
  for (std::size_t level = 0; level < row.rows(); ++level) {
    const double pressed = 1 - 2 / (1 + std::exp(2 * dot(splines_[level], parameters) / half_range_));
    const double volatility = std::exp(middle_ + half_range_ * pressed);
    row[level][0] = volatility;
    for (std::size_t column = 1; column < row.columns(); ++column) {
      row[level][column] = volatility * (1 - pressed * pressed) * splines_[level][column - 1];
    }
  }
  return row;
}

double RowShape::roughness(std::span<const double> parameters) const {
  double sum = 0;
  for (const std::vector<double>& bend : bends_) {
    const double term = dot(bend, parameters);
    sum += term * term;
  }
  return sum;
}

NormalEquations RowShape::roughness_terms(std::span<const double> parameters) const {
  NormalEquations terms(parameters.size());
  for (const std::vector<double>& bend : bends_) {
    terms.add(1, dot(bend, parameters), bend);
  }
  return terms;
}

}  // namespace warpdice::pricing::calibration
