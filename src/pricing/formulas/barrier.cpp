// Barrier options by the reflection principle, after Merton (1973), and Reiner and Rubinstein (1991).
#include <algorithm>

#include "pricing/formulas/black.hpp"
#include "pricing/formulas/payoffs.hpp"
#include "pricing/terms.hpp"

namespace warpdice::pricing::formulas {
namespace {

/// The logarithm of the price over the spot, with its sign chosen so that the barrier is below.
struct BarrierWalk {
  double drift, deviation, barrier;
  bool is_continuous;

  /// The probability that it never hits the barrier, and ends above `level`.
  [[nodiscard]] double survives_above(double level) const {
    level = std::max(level, barrier);
    if (deviation == 0) {
      return drift > level ? 1 : 0;
    }
    const double direct = (level - drift) / deviation;
    if (!is_continuous || std::isinf(level) || std::isinf(barrier)) {
      return normal_cdf(-direct);
    }
    // The reflected paths' weight may overflow while their probability underflows, so the exponents are joined.
    const double variance = deviation * deviation;
    const double mirrored = direct - 2 * barrier / deviation;
    const double reflected =
        mirrored > 0
            ? normal_density(direct) * std::exp(2 * barrier * (level - barrier) / variance) * mills_ratio(mirrored)
            : std::exp(2 * drift * barrier / variance) * normal_cdf(-mirrored);
    return normal_cdf(-direct) - reflected;
  }

  /// A bound on the derivative of that probability by the barrier, which magnifies the barrier's rounding error.
  [[nodiscard]] double steepness() const {
    if (deviation == 0 || std::isinf(barrier)) {
      return 0;
    }
    const double pull = is_continuous ? 2 * std::max(drift, 0.0) / (deviation * deviation) : 0;
    return 2 * normal_density((barrier - drift) / deviation) / deviation +
           (pull > 0 ? pull * std::exp(pull * barrier) : 0);
  }
};

}  // namespace

Estimate barrier_payoff(const Lognormal& asset, Right right, double strike, const Barrier& barrier) {
  const double side = is_down(barrier.knock) ? 1 : -1;
  const double sign = sign_of(right);
  const double forward = asset.spot * std::exp(asset.growth);
  const double deviation = asset.deviation < 1e-100 ? 0 : asset.deviation;
  const double level = side * std::log(strike / asset.spot);
  double out = 0;
  double size = 0;
  // The asset is received under its own measure, and the strike is paid under that of cash.
  for (const auto& [amount, tilt] : {std::pair{forward, 0.5}, {-strike, -0.5}}) {
    const BarrierWalk walk{side * (asset.growth + tilt * deviation * deviation), deviation,
                           side * std::log(barrier.level / asset.spot), barrier.watch == Monitoring::continuously};
    const double beyond = walk.survives_above(level);
    out += sign * amount * (sign == side ? beyond : walk.survives_above(walk.barrier) - beyond);
    size += std::abs(amount) * (2 + walk.steepness());
  }
  const double plain = signed_call(sign * forward, sign * strike, deviation);
  out = std::clamp(out, 0.0, plain);
  return {is_in(barrier.knock) ? plain - out : out, kRounding * size};
}

}  // namespace warpdice::pricing::formulas
