// European options on two assets. Given the first asset's price, the second is lognormal and the payoff is made of
// calls and puts on it. So one integral of Black's formula gives baskets, spreads and Stulz's rainbow options (1982).
#include <algorithm>
#include <vector>

#include "pricing/formulas/black.hpp"
#include "pricing/formulas/payoffs.hpp"

namespace warpdice::pricing::formulas {
namespace {

/// A normal variable is this far from its mean with a probability below the rounding error.
constexpr double kNormalReach = 8.5;
/// Past this, the densities underflow within the range of the integral.
constexpr double kMaxPairDeviation = 12;

/// The amounts at one value z of the first asset's normal variable. Each is multiplied by the density of z, which the
/// payoff passes on, and which keeps them from overflowing.
struct Amounts {
  double first, second, strike;
};

/// A call on the basket, the best or the worst of two assets, whose forwards may have any sign.
struct PairCall {
  Amounts means;
  /// The exposures of the assets' logarithms to z, and the deviation that is left to the second.
  double first_shift, second_shift, deviation;
  Underlying underlying;

  [[nodiscard]] Amounts at(double z) const {
    return {means.first * normal_density(z - first_shift), means.second * normal_density(z - second_shift),
            means.strike * normal_density(z)};
  }

  [[nodiscard]] double integrand(double z) const {
    const auto [first, second, strike] = at(z);
    if (underlying == Underlying::basket) {
      return signed_call(second, strike - first, deviation);
    }
    if (underlying == Underlying::best_of) {
      return std::max(first - strike, 0.0) + signed_call(second, std::max(first, strike), deviation);
    }
    return first > strike ? signed_call(second, strike, deviation) - signed_call(second, first, deviation) : 0;
  }
};

/// Adds the points where a sum of the amounts, with these factors, is 0 or comes close to it.
void add_roots(const PairCall& call, const Amounts& factors, double low, double high, std::vector<double>& points) {
  const auto is_positive = [&](double z) {
    const Amounts amounts = call.at(z);
    return factors.first * amounts.first + factors.second * amounts.second + factors.strike * amounts.strike > 0;
  };
  const auto add_root = [&](double left, double right) {
    const bool starts_positive = is_positive(left);
    if (starts_positive != is_positive(right)) {
      for (int round = 0; round < 40; ++round) {
        const double middle = (left + right) / 2;
        (is_positive(middle) == starts_positive ? left : right) = middle;
      }
      points.push_back(left);
    }
  };
  // Without the density, the sum is two exponentials and a constant, so it turns at most once.
  const double slopes =
      -(factors.second * call.means.second * call.second_shift) / (factors.first * call.means.first * call.first_shift);
  const double turn =
      std::log(slopes) / (call.first_shift - call.second_shift) + (call.first_shift + call.second_shift) / 2;
  if (turn > low && turn < high) {
    points.push_back(turn);
    add_root(low, turn);
    low = turn;
  }
  add_root(low, high);
}

/// The ends of the pieces within which the integrand is smooth.
std::vector<double> pieces_of(const PairCall& call) {
  const double low = std::min(0.0, call.second_shift) - kNormalReach;
  const double high = std::max(call.first_shift, call.second_shift) + kNormalReach;
  std::vector<double> points{low, high};
  add_roots(call, {1, 0, -1}, low, high, points);
  if (call.underlying == Underlying::basket) {
    add_roots(call, {1, 1, -1}, low, high, points);
  } else {
    add_roots(call, {0, 1, -1}, low, high, points);
    add_roots(call, {1, -1, 0}, low, high, points);
  }
  std::ranges::sort(points);
  return points;
}

/// Takahasi and Mori's tanh-sinh rule (1974), whose points crowd at the ends, where the integrand bends sharply.
Estimate integral_of(const PairCall& call, double low, double high, double tolerance) {
  constexpr double kLastPoint = 3.1;
  const double width = high - low;
  const auto pair_at = [&](double t) {
    const double growth = std::exp(t);
    const double share = 1 / (1 + std::exp(std::numbers::pi / 2 * (growth - 1 / growth)));
    return std::numbers::pi / 2 * (growth + 1 / growth) * share * (1 - share) * width *
           (call.integrand(low + width * share) + call.integrand(high - width * share));
  };
  double sum = pair_at(0) / 2;
  Estimate result;
  for (int level = 2; level <= 10; ++level) {
    const double step = std::ldexp(1, -level);
    for (int k = 1; k * step < kLastPoint; k += level == 2 ? 1 : 2) {
      sum += pair_at(k * step);
    }
    result = {sum * step, std::abs(sum * step - result.value)};
    if (level > 3 && result.standard_error <= tolerance) {
      break;
    }
  }
  return result;
}

}  // namespace

Estimate two_asset_payoff(const std::array<Lognormal, 2>& assets, double correlation, const Option& option) {
  // A put is a call on the negated assets, of which the best is the worst.
  const double sign = sign_of(option.right);
  const auto& [first, second] = assets;
  const Amounts means{sign * first.spot * std::exp(first.growth), sign * second.spot * std::exp(second.growth),
                      sign * option.strike};
  const double size = std::abs(means.first) + std::abs(means.second) + std::max(-means.strike, 0.0);
  PairCall call{means, first.deviation, correlation * second.deviation,
                std::sqrt((1 - correlation) * (1 + correlation)) * second.deviation, option.underlying};
  if (option.underlying == Underlying::basket && option.strike == 0) {
    // Margrabe's formula (1978).
    const double deviation = std::hypot(call.first_shift - call.second_shift, call.deviation);
    return {signed_call(means.first, -means.second, deviation), kRounding * size};
  }
  if (std::max(first.deviation, second.deviation) > kMaxPairDeviation) {
    return {0, HUGE_VAL};
  }
  if (option.underlying != Underlying::basket && sign < 0) {
    call.underlying = option.underlying == Underlying::best_of ? Underlying::worst_of : Underlying::best_of;
  }
  Estimate total{0, 4 * kRounding * size};
  const std::vector<double> ends = pieces_of(call);
  for (std::size_t k = 1; k < ends.size(); ++k) {
    const Estimate piece = integral_of(call, ends[k - 1], ends[k], 1e-13 * size);
    total = {total.value + piece.value, total.standard_error + piece.standard_error};
  }
  return {std::max(total.value, 0.0), total.standard_error};
}

}  // namespace warpdice::pricing::formulas
