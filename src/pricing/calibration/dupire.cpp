// The unknown is the time value u at the strike k, both in units of the forward. It solves
// du/dt = volatility^2 k^2 / 2 * d^2(u + max(1 - k, 0))/dk^2, and stays accurate relative to its size in both wings.
// A time step is two fully implicit steps of Andreasen and Huge (2011), which Alexander's scheme (1977) combines to the
// second order.
#include "pricing/calibration/dupire.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace warpdice::pricing::calibration {
namespace {

/// The share of a time step that each implicit step takes.
constexpr double kImplicitShare = 1 - 1 / std::numbers::sqrt2;

/// The columns of a matrix, as a constant where the caller knows them. 0 stands for any number.
template <std::size_t kColumns>
std::size_t columns_of(const Matrix& matrix) {
  return kColumns > 0 ? kColumns : matrix.columns();
}

constexpr double kMinSpacing = 0.015, kMaxSpacing = 0.12;

/// What the points of an expiry and of all later ones need of a leg.
struct Demand {
  double spacing = kMaxSpacing;
  /// Steps in a year.
  double pace = 0;
  /// The largest implied volatility, of this expiry alone if it has any.
  double volatility = 0;
};

std::vector<Demand> demands_of(std::span<const Expiry> expiries, double width) {
  std::vector<Demand> demands(expiries.size());
  Demand demand;
  for (std::size_t row = expiries.size(); row-- > 0;) {
    const Expiry& expiry = expiries[row];
    demand.pace = std::max(demand.pace, 6 / expiry.maturity);
    demand.volatility = expiry.is_fitted() ? 0 : demand.volatility;
    for (const Point& point : expiry.points) {
      if (point.weight > 0) {
        // At z standard deviations, a price changes by a factor of e over 1 / z of one, and over 2 / z^2 of its life.
        const double deviation = point.volatility * std::sqrt(expiry.maturity);
        const double stretch = std::hypot(width, point.distance * deviation);
        demand.spacing = std::min(demand.spacing, 1.2 * deviation / (std::max(point.distance, 1.0) * stretch));
        demand.pace = std::max(demand.pace, point.distance * point.distance / 2 / expiry.maturity);
        demand.volatility = std::max(demand.volatility, point.volatility);
      }
    }
    demands[row] = demand;
  }
  // The expiries after the last fitted one are as volatile as it.
  for (std::size_t row = 1; row < demands.size(); ++row) {
    demands[row].volatility = demands[row].volatility > 0 ? demands[row].volatility : demands[row - 1].volatility;
  }
  return demands;
}

}  // namespace

DupireGrid::DupireGrid(const Market& market, std::span<const Expiry> expiries) : width(1) {
  for (const Expiry& expiry : expiries) {
    if (expiry.is_fitted()) {
      width = std::min(width, 2.5 * nearest_volatility(expiry, 1) * std::sqrt(expiry.maturity));
    }
  }
  const std::vector<Demand> demands = demands_of(expiries, width);
  double deviation = width / 2.5;
  double spacing = std::max(demands[0].spacing, kMinSpacing);
  // The first spacing is shortened a little if the last can then be a power of two longer.
  const double halvings = std::log2(demands.back().spacing / spacing);
  spacing = halvings > 0 ? demands.back().spacing / std::exp2(std::ceil(halvings - 0.2)) : spacing;
  for (std::size_t row = 0; row < expiries.size(); ++row) {
    const double start = row > 0 ? expiries[row - 1].maturity : 0;
    const double end = expiries[row].maturity;
    deviation = std::max(deviation, demands[row].volatility * std::sqrt(end));
    while (2 * spacing <= 1.15 * demands[row].spacing) {
      spacing *= 2;
    }
    // The surface stays with the price while the grid moves with the forward.
    const double drift = std::abs(growth_until(market, end) - growth_until(market, start)) / deviation;
    const double steps = std::clamp(std::max((end - start) * demands[row].pace, 6 * drift), 2.0, 100.0);
    const double reach = std::asinh(std::min(16 * deviation, 80.0) / width) / spacing;
    legs.push_back({start, end, static_cast<std::size_t>(std::ceil(steps)), spacing, static_cast<std::size_t>(reach) + 3});
  }
}

DupireSolver::DupireSolver(const Market& market, const DupireGrid& grid, std::size_t splits)
    : market_(market), grid_(grid), splits_(splits) {
  lay_out_nodes();
}

void DupireSolver::lay_out_nodes() {
  const DupireGrid::Leg& leg = grid_.legs[leg_];
  centre_ = leg.reach * splits_;
  last_ = 2 * centre_;
  for (auto* const values :
       {&strikes_, &edges_, &inverse_widths_, &below_, &above_, &accepted_, &pivots_, &lower_, &upper_}) {
    values->assign(last_ + 1, 0);
  }
  strikes_[centre_] = 1;
  double before = 0;
  for (std::size_t number = 1; number <= centre_; ++number) {
    const double growth = std::exp(leg.spacing * static_cast<double>(number) / static_cast<double>(splits_));
    const double place = grid_.width * (growth - 1 / growth) / 2;
    strikes_[centre_ + number] = std::exp(place);
    strikes_[centre_ - number] = 1 / strikes_[centre_ + number];
    edges_[centre_ + number] = (before + place) / 2;
    edges_[centre_ - number + 1] = -edges_[centre_ + number];
    before = place;
  }
  for (std::size_t node = 1; node < last_; ++node) {
    const double down = 1 - strikes_[node - 1] / strikes_[node];
    const double up = strikes_[node + 1] / strikes_[node] - 1;
    inverse_widths_[node] = 1 / (edges_[node + 1] - edges_[node]);
    below_[node] = 1 / (down * (down + up));
    above_[node] = 1 / (up * (down + up));
  }
}

void DupireSolver::try_row(const LocalRow& row) {
  const DupireGrid::Leg& leg = grid_.legs[leg_];
  const std::size_t columns = row.volatilities.columns();
  values_ = stage_ = means_ = Matrix(last_ + 1, columns);
  for (std::size_t node = 1; node < last_; ++node) {
    values_[node][0] = accepted_[node];
  }
  integrals_ = slopes_ = Matrix(row.levels.size(), columns);
  for (std::size_t level = 0; level + 1 < row.levels.size(); ++level) {
    const double width = row.levels[level + 1] - row.levels[level];
    for (std::size_t column = 0; column < columns; ++column) {
      const double left = row.volatilities[level][column];
      const double right = row.volatilities[level + 1][column];
      slopes_[level][column] = (right - left) / width;
      integrals_[level + 1][column] = integrals_[level][column] + (left + right) / 2 * width;
    }
  }
  const std::size_t steps = leg.steps * splits_;
  const double step = (leg.end - leg.start) / static_cast<double>(steps);
  for (std::size_t done = 0; done < steps; ++done) {
    const double growth = growth_until(market_, leg.start + (static_cast<double>(done) + 0.5) * step);
    columns == 1 ? take_step<1>(row, growth, step) : take_step<0>(row, growth, step);
  }
}

void DupireSolver::accept() {
  if (leg_ + 1 == grid_.legs.size()) {
    return;
  }
  const auto stride = static_cast<std::size_t>(grid_.legs[leg_ + 1].spacing / grid_.legs[leg_].spacing);
  const std::size_t old_centre = centre_;
  ++leg_;
  lay_out_nodes();
  for (std::size_t number = 0; number < centre_ && number * stride < old_centre; ++number) {
    accepted_[centre_ + number] = values_[old_centre + number * stride][0];
    accepted_[centre_ - number] = values_[old_centre - number * stride][0];
  }
}

/// Takes the mean over each cell, since values at the nodes would fall on the row's kinks by chance.
template <std::size_t kColumns>
void DupireSolver::average(const LocalRow& row, double growth) {
  const std::size_t columns = columns_of<kColumns>(means_);
  std::size_t level = 0;
  for (std::size_t node = 1; node <= last_; ++node) {
    const double edge = edges_[node] + growth;
    while (level + 1 < row.levels.size() && row.levels[level + 1] <= edge) {
      ++level;
    }
    const double past = edge - row.levels[level];
    const double bend = past > 0 ? past * past / 2 : 0;
    const double scale = inverse_widths_[node - 1];
    const std::span<double> before = means_[node - 1];
    const std::span<double> here = means_[node];
    for (std::size_t column = 0; column < columns; ++column) {
      const double integral =
          integrals_[level][column] + past * row.volatilities[level][column] + bend * slopes_[level][column];
      here[column] = integral;
      before[column] = (integral - before[column]) * scale;
    }
  }
}

void DupireSolver::factor(double step) {
  double upper = 0;
  for (std::size_t node = 1; node < last_; ++node) {
    const double variance = kImplicitShare * step * means_[node][0] * means_[node][0];
    const double below = variance * below_[node];
    const double above = variance * above_[node];
    const double diagonal = 1 + below + above - below * upper;
    upper = above / diagonal;
    pivots_[node] = 1 / diagonal;
    lower_[node] = below * pivots_[node];
    upper_[node] = upper;
  }
}

/// One implicit step. A change of the variance at a node acts on the derivatives as a share of that node's growth.
template <std::size_t kColumns>
void DupireSolver::take_stage(const Matrix& from, Matrix& to) const {
  // The payoff's kink is a source at the centre.
  const double source = lower_[centre_] * (1 - strikes_[centre_ - 1]);
  double carried = 0;
  for (std::size_t node = 1; node < last_; ++node) {
    carried = from[node][0] * pivots_[node] + (node == centre_ ? source : 0) + lower_[node] * carried;
    to[node][0] = carried;
  }
  carried = 0;
  for (std::size_t node = last_; node-- > 1;) {
    carried = to[node][0] + upper_[node] * carried;
    to[node][0] = carried;
  }
  const std::size_t columns = columns_of<kColumns>(to);
  for (std::size_t node = 1; columns > 1 && node < last_; ++node) {
    const double growth = 2 * (to[node][0] - from[node][0]) / means_[node][0];
    const double pivot = pivots_[node];
    const double lower = lower_[node];
    for (std::size_t column = 1; column < columns; ++column) {
      to[node][column] = (from[node][column] + growth * means_[node][column]) * pivot + lower * to[node - 1][column];
    }
  }
  for (std::size_t node = last_; columns > 1 && node-- > 1;) {
    const double upper = upper_[node];
    for (std::size_t column = 1; column < columns; ++column) {
      to[node][column] += upper * to[node + 1][column];
    }
  }
}

template <std::size_t kColumns>
void DupireSolver::take_step(const LocalRow& row, double growth, double step) {
  average<kColumns>(row, growth);
  factor(step);
  take_stage<kColumns>(values_, stage_);
  const std::size_t cells = last_ * columns_of<kColumns>(values_);
  const double* const start = values_[0].data();
  double* const stage = stage_[0].data();
  for (std::size_t cell = 0; cell < cells; ++cell) {
    stage[cell] = start[cell] + (1 / kImplicitShare - 1) * (stage[cell] - start[cell]);
  }
  take_stage<kColumns>(stage_, values_);
}

double DupireSolver::volatility_at(const Point& point, std::span<double> slopes) const {
  const double number = std::asinh(std::log(point.strike) / grid_.width) / grid_.legs[leg_].spacing;
  const double place = number * static_cast<double>(splits_) + static_cast<double>(centre_);
  std::ranges::fill(slopes, 0);
  if (place < 2 || place >= static_cast<double>(last_ - 2)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  // The logarithm of a call's or a put's price is smooth, so a cubic through four nodes interpolates it.
  const auto first = static_cast<std::size_t>(place) - 1;
  const double t = place - std::floor(place);
  const std::array weights{-t * (t - 1) * (t - 2) / 6, (t * t - 1) * (t - 2) / 2, -t * (t + 1) * (t - 2) / 2,
                           t * (t * t - 1) / 6};
  double logarithm = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const double intrinsic = (point.strike >= 1 ? 1 : -1) * (1 - strikes_[first + k]);
    const double price = std::max(values_[first + k][0] + std::max(intrinsic, 0.0), 1e-300);
    logarithm += weights[k] * std::log(price);
    for (std::size_t column = 0; column < slopes.size(); ++column) {
      slopes[column] += weights[k] * values_[first + k][column + 1] / price;
    }
  }
  const double value = std::exp(logarithm);
  const Implied implied(point, grid_.legs[leg_].end, value);
  for (double& slope : slopes) {
    slope *= value * implied.slope;
  }
  return implied.volatility;
}

}  // namespace warpdice::pricing::calibration
