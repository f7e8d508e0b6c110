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
    return std::max(strike - path.spot(path.assets() - 1), 0.0) * path.discount();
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

struct PowerOfSpot {
  int asset, power;
  double threshold = 0;

  template <class Path>
  WARPDICE_FUNCTION auto operator()(Path path) const {
    path.next();
    const auto spot = path.spot(static_cast<std::uint32_t>(asset));
    auto paid = spot;
    for (int k = 1; k < power; ++k) {
      paid *= spot;
    }
    return spot > threshold ? paid : 0;
  }
};

struct ReadsAnOldCopy {
  template <class Path>
  WARPDICE_FUNCTION auto operator()(Path& path) const {
    const Path today = path;
    path.next();
    return today.spot(0);
  }
};

TEST_P(PricingPayoff, MayNotReadPastItsAssetsOrItsDate) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    Pricer pricer(device(), precision);
    const auto price = [&](const auto& payoff) {
      return pricer.price(kOneAsset, even_dates(3), make_payoff(payoff), {.paths = 1024}).price.value;
    };
    EXPECT_TRUE(refuses([&] { price(PowerOfSpot{1, 1}); }, "must be from 0 to 0, got path.spot(1)"));
    EXPECT_TRUE(refuses([&] { price(PowerOfSpot{-1, 1}); }, "got path.spot(-1)"));
    EXPECT_NEAR(price(PowerOfSpot{0, 1}), 101, 0.5);
    if (device().backend() == Backend::cpu) {
      EXPECT_EQ(price(ReadsAnOldCopy{}), 100);
    } else {
      EXPECT_TRUE(refuses([&] { price(ReadsAnOldCopy{}); }, "a GPU keeps no earlier dates"));
    }
  }
}

/// It stops on the first date, and its weight must still count the later ones.
TEST_P(PricingPayoff, IsWeightedAtAHighVolatility) {
  const Market wild{.spots = {100}, .volatilities = {2}};
  const auto price_on = [&](const Device& where) {
    return Pricer(where).price(wild, std::vector{3.0, 4.0}, make_payoff(PowerOfSpot{0, 1}), {.paths = 1 << 16}).price;
  };
  EXPECT_TRUE(covers(price_on(device()), 100, 0.1));
  EXPECT_EQ(price_on(device()).value, price_on(Device::cpu()).value);
}

TEST_P(PricingPayoff, GetsMorePathsOrNoPrice) {
  Pricer pricer(device());
  const Market market{.spots = {1}, .volatilities = {1}};
  const auto price = [&](PowerOfSpot payoff, const Sampling& sampling) {
    return pricer.price(market, std::vector{1.0}, make_payoff(payoff), sampling);
  };
  // It pays on one path in 4300.
  const PowerOfSpot rare{0, 1, std::exp(3.0)};
  const double truth = std::erfc(2.5 / std::sqrt(2.0)) / 2;
  const Valuation grown = price(rare, {.paths = 1000});
  EXPECT_TRUE(covers(grown.price, truth, 0.05 * truth));
  EXPECT_GT(grown.paths, 1'000'000U);
  EXPECT_NE(grown.warnings.at(0).find("pay anything"), std::string::npos);
  EXPECT_GT(price(rare, {.tolerance = 1}).paths, 1'000'000U);
  EXPECT_THROW(price(rare, {.paths = 1 << 16, .tolerance = 1}), Error);
  EXPECT_THROW(price({0, 4}, {.paths = 1 << 20, .tolerance = 1e9}), Error);
}

TEST_P(PricingPayoff, AgreesWithTheBuiltInOne) {
  const Sampling sampling = by_monte_carlo({.paths = 5000, .replicas = 2});
  // The state of so many assets does not fit in a GPU's shared memory.
  const Market many{.spots = std::vector(200, 100.0), .volatilities = std::vector(200, 0.2)};
  for (const Market& market : {kThreeAssets, many}) {
    Option put{.right = Right::put, .strike = 112, .weights = std::vector(market.spots.size(), 0.0)};
    put.weights.back() = 1;
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      Pricer pricer(device(), precision);
      // The built-in payoff alone is worked out in f32.
      EXPECT_NEAR(pricer.price(market, even_dates(5), make_payoff(PutOnLastAsset{112}), sampling).price.value,
                  pricer.price(market, even_dates(5), put, sampling).price.value,
                  precision == Precision::f32 ? 2e-6 : 0);
    }
  }
}

TEST_P(PricingPayoff, RunsOnEveryProcessAndGetsGreeks) {
  const Market heston{.spots = {100}, .rate = 0.02, .heston = {{0.04, 2, 0.05, 0.4, -0.6}}};
  const Market local{.spots = {100}, .cash_dividends = {{{0.4}, {3}}}, .surfaces = {{{1}, {80, 120}, {0.3, 0.2}}}};
  Pricer pricer(device());
  for (const Market& market : {heston, local, kThreeAssets}) {
    Option put{.right = Right::put, .strike = 105, .weights = std::vector(market.spots.size(), 0.0)};
    put.weights.back() = 1;
    const Sampling sampling{.paths = 1 << 13, .replicas = 16, .greeks = true, .steps = 16};
    const auto own = estimates_in(pricer.price(market, {0.0, 0.3, 1.0}, make_payoff(PutOnLastAsset{105}), sampling));
    const auto built_in = estimates_in(pricer.price(market, {1.0}, put, by_monte_carlo(sampling)));
    EXPECT_EQ(own.size() + (market.surfaces.empty() ? 0 : 2), built_in.size());
    for (const auto& [name, estimate] : own) {
      const auto [value, error] = built_in.at(name);
      EXPECT_NEAR(estimate.value, value, 5 * (estimate.standard_error + error) + 1e-9) << name;
    }
  }
}

/// On a steep surface, the time steps bias theta by a far larger share than they do the price.
TEST_P(PricingPayoff, GreeksHaveTheBiasOfTheStepsInTheirErrors) {
  const Market market{.spots = {100},
                      .rate = 0.03,
                      .dividends = {0.018},
                      .surfaces = {{{1.4}, {40, 73, 103, 136, 185}, {0.57, 0.36, 0.25, 0.165, 0.1}}}};
  const Option put{.right = Right::put, .strike = 143};
  const Sampling sampling = by_monte_carlo({.paths = 1 << 16, .greeks = true, .steps = 8});
  Pricer pricer(device());
  const auto truth = estimates_in(pricer.price(market, {1.4}, put, {.greeks = true, .method = Method::pde}));
  for (const Valuation& valuation : {pricer.price(market, {1.4}, put, sampling),
                                     pricer.price(market, {1.4}, make_payoff(PutOnLastAsset{143}), sampling)}) {
    const auto got = estimates_in(valuation);
    for (const char* const name : {"theta", "delta0", "gamma0", "vega0", "rho"}) {
      EXPECT_NEAR(got.at(name).value, truth.at(name).value, 3 * got.at(name).standard_error) << name;
      EXPECT_LT(got.at(name).standard_error, 0.4 * std::abs(truth.at(name).value)) << name;
    }
  }
}

TEST_P(PricingPayoff, MayStopEarlyAndSeesTheCalendar) {
  Pricer pricer(device());
  EXPECT_TRUE(
      covers(pricer.price(kThreeAssets, even_dates(7), make_payoff(EarlySale{}), {.paths = 1 << 15}).price, 100, 0.05));
  EXPECT_EQ(pricer.price(kOneAsset, {0.5, 2.0}, make_payoff(SumOfTimes{}), {.paths = 100}).price.value, 204.5);
}

}  // namespace
}  // namespace warpdice::testing
