// Users' payoffs. With CUDA, nvcc compiles this file.
#include "support/pricing_cases.hpp"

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
  const Option put{.right = Right::put, .strike = 112, .weights = {0, 0, 1}};
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    Pricer pricer(device(), precision);
    // The longer paths leave a GPU's shared memory in f64.
    for (const std::vector<double>& dates :
         {even_dates(5), even_dates(device().backend() == Backend::cuda ? 9000 : 9)}) {
      EXPECT_EQ(pricer.price(kThreeAssets, dates, make_payoff(PutOnLastAsset{112}), sampling).price.value,
                pricer.price(kThreeAssets, dates, put, sampling).price.value);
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
