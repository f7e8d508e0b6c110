// Users' payoffs. With CUDA, nvcc compiles this file.
#include "tests/pricing/cases.hpp"

namespace warpdice::testing {
namespace {

using namespace pricing;

class PricingPayoff : public OnEveryDevice {};
WARPDICE_RUN_WHERE_PRICING_DOES(PricingPayoff);

struct PutOnLastAsset {
  double strike;

  template <class Path>
  WARPDICE_FUNCTION auto operator()(Path& path) const {
    while (path.next()) {
    }
    const auto gain = static_cast<typename Path::Real>(strike) - path.spot(path.assets() - 1);
    return gain > 0 ? gain * path.discount() : 0;
  }
};

/// Sells the first asset once it has risen, which in the mean changes nothing.
struct EarlySale {
  template <class Path>
  WARPDICE_FUNCTION auto operator()(Path& path) const {
    const auto today = path.spot(0);
    while (path.spot(0) <= today && path.next()) {
    }
    return path.spot(0) * path.discount();
  }
};

struct SumOfTimes {
  template <class Path>
  WARPDICE_FUNCTION auto operator()(Path& path) const {
    auto sum = path.time();
    while (path.next()) {
      sum += path.time() * static_cast<typename Path::Real>(path.date());
    }
    return sum + static_cast<typename Path::Real>(100 * path.dates());
  }
};

TEST_P(PricingPayoff, GivesTheBitsOfTheBuiltInOne) {
  const Sampling sampling{.paths = 5000, .replicas = 2};
  // The state of so many assets does not fit in a GPU's shared memory.
  const Market many{.spots = std::vector(200, 100.0), .volatilities = std::vector(200, 0.2)};
  for (const Market& market : {kThreeAssets, many}) {
    Option put{.right = Right::put, .strike = 112, .weights = std::vector(market.spots.size(), 0.0)};
    put.weights.back() = 1;
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      Pricer pricer(device(), precision);
      EXPECT_EQ(pricer.price(market, even_dates(5), make_payoff(PutOnLastAsset{112}), sampling).price.value,
                pricer.price(market, even_dates(5), put, sampling).price.value);
    }
  }
}

TEST_P(PricingPayoff, MayStopEarlyAndSeesTheCalendar) {
  Pricer pricer(device());
  EXPECT_TRUE(
      covers(pricer.price(kThreeAssets, even_dates(7), make_payoff(EarlySale{}), {.paths = 1 << 15}).price, 100, 0.05));
  EXPECT_EQ(pricer.price(kOneAsset, std::vector{0.5, 2.0}, make_payoff(SumOfTimes{}), {.paths = 100}).price.value,
            204.5);
}

}  // namespace
}  // namespace warpdice::testing
