// Monte Carlo prices against the plain reference, and from device to device.
#include <random>

#include "pricing/monte_carlo/schedule.hpp"
#include "pricing/monte_carlo/simulation.hpp"
#include "pricing/monte_carlo/valuation.hpp"
#include "pricing/reference.hpp"
#include "pricing/terms.hpp"
#include "tests/pricing/cases.hpp"
#include "tests/support/thread_team.hpp"

namespace warpdice::testing {
namespace {

using namespace pricing;

class PricingPaths : public OnEveryDevice {};
WARPDICE_RUN_WHERE_PRICING_DOES(PricingPaths);

std::vector<Contract> contracts_over(const std::vector<double>& dates) {
  const std::vector<Call> calls{{dates[dates.size() / 3], 1.02, 0.05}, {dates.back(), 0.95, 0.2}};
  return {
      Option{.strike = 95},
      Option{.right = Right::put, .strike = 100, .underlying = Underlying::worst_of, .average = Average::geometric},
      Option{
          .strike = 100, .underlying = Underlying::best_of, .barrier = Barrier{Knock::up_and_out, 150}, .quantity = -2},
      Option{.strike = 5,
             .weights = {1, -1, 0.1},
             .average = Average::arithmetic,
             .barrier = Barrier{Knock::down_and_in, 15}},
      Option{.strike = 90, .barrier = Barrier{Knock::down_and_out, 85}},
      Option{.right = Right::put, .strike = 120, .barrier = Barrier{Knock::up_and_in, 105}},
      Autocallable{.notional = 100, .calls = calls, .barrier = 0.8, .final_coupon = 0.01},
      Autocallable{.notional = 100, .references = {95, 95, 100}, .barrier = 0.7, .watch = Watch::on_every_date}};
}

void expect_reference(Workspace& workspace, const Market& market, const std::vector<double>& dates,
                      const Contract& contract, Points kind, std::uint64_t count) {
  const Model model = model_of(market, dates, kind);
  const Contract terms = completed(contract, model.setting());
  const PointSet points =
      points_for({.replicas = 3, .seed = Seed{7}, .points = kind}, model.dims(), workspace.directions);
  const std::vector<double> means =
      Simulation(workspace, model, payments_of(terms), points, {.precision = workspace.precision})
          .sample_until(count)
          .means;
  for (std::uint32_t replica = 0; replica < 3; ++replica) {
    const double expected = reference::mean_payoff<double>(model, terms, points, replica, 0, count);
    EXPECT_NE(expected, 0);
    EXPECT_NEAR(means[replica], expected, workspace.precision == Precision::f32 ? 2e-4 : 1e-11);
  }
}

TEST_P(PricingPaths, MatchTheReference) {
  const std::vector dates{0.1, 0.15, 0.5, 0.6, 0.9, 1.3, 2.0};
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    Workspace workspace(device(), precision);
    for (const Contract& contract : contracts_over(dates)) {
      expect_reference(workspace, kThreeAssets, dates, contract, Points::sobol, 1100);
      expect_reference(workspace, kThreeAssets, dates, contract, Points::pseudo_random, 333);
    }
  }
}

TEST_P(PricingPaths, MatchItPastSobolsDimensionsAndSharedMemory) {
  Workspace workspace(device(), Precision::f64);
  const Market many{.spots = std::vector(70, 100.0), .volatilities = std::vector(70, 0.3)};
  expect_reference(workspace, many, even_dates(55), Option{.strike = 99, .average = Average::arithmetic}, Points::sobol,
                   131);
}

TEST_P(PricingPaths, HaveTheSameBitsEverywhere) {
  const std::vector<double> dates = even_dates(9);
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    Pricer here(device(), precision);
    Pricer there(Device::cpu({.threads = 3}), precision);
    for (const Contract& contract : contracts_over(dates)) {
      for (const Points points : {Points::sobol, Points::pseudo_random}) {
        const Sampling sampling = by_monte_carlo(
            {.paths = 3003, .replicas = 3, .seed = Seed{5}, .points = points, .greeks = contract.index() == 1});
        EXPECT_TRUE(same_bits(numbers_in(here.price(kThreeAssets, dates, contract, sampling)),
                              numbers_in(there.price(kThreeAssets, dates, contract, sampling))));
      }
    }
  }
}

/// These have rare payoffs or heavy tails, and the last has more state than a GPU's shared memory holds.
TEST_P(PricingPaths, HaveTheSameBitsUnderImportanceSampling) {
  Market wild = kThreeAssets;
  wild.volatilities = {2, 1.5, 0.3};
  const Market many{.spots = std::vector(20, 100.0), .volatilities = std::vector(20, 1.5)};
  const std::vector<std::pair<Market, Option>> jobs{
      {kThreeAssets, {.right = Right::put, .strike = 20, .underlying = Underlying::worst_of}},
      {kOneAsset, {.strike = 120, .barrier = Barrier{Knock::down_and_in, 50}, .quantity = -1}},
      {wild, {.strike = 100, .average = Average::arithmetic}},
      {many, {.strike = 100}}};
  for (const auto& [market, option] : jobs) {
    const Sampling sampling =
        by_monte_carlo({.paths = 1 << 13, .replicas = 4, .seed = Seed{3}, .greeks = market.spots.size() == 1});
    EXPECT_TRUE(same_bits(numbers_in(Pricer(device()).price(market, even_dates(6, 2), option, sampling)),
                          numbers_in(Pricer(Device::cpu()).price(market, even_dates(6, 2), option, sampling))));
  }
}

/// Without volatility every path rounds alike, so nothing averages out.
TEST_P(PricingPaths, DoNotDriftInF32) {
  Workspace workspace(device(), Precision::f32);
  for (const double rate : {0.0, 0.05}) {
    const Model model =
        model_of({.spots = {40'001.3}, .volatilities = {0}, .rate = rate}, even_dates(7560, 30), Points::pseudo_random);
    const PointSet points = points_for({.replicas = 1, .points = Points::pseudo_random}, 0, workspace.directions);
    for (const Average average : {Average::none, Average::arithmetic, Average::geometric}) {
      const Contract terms = completed(Option{.strike = 0, .average = average}, model.setting());
      const double exact = reference::mean_payoff<double>(model, terms, points, 0, 0, 1);
      EXPECT_NEAR(Simulation(workspace, model, payments_of(terms), points, {.precision = Precision::f32})
                      .sample_until(1)
                      .means[0],
                  exact, 4 * 0x1p-23 * exact);
    }
  }
}

TEST_P(PricingPaths, CountAndMeasureTheirPayoffs) {
  Workspace workspace(device(), Precision::f64);
  const Model model = model_of(kOneAsset, std::vector{1.0}, Points::sobol);
  const Contract terms = completed(Option{.strike = 110, .quantity = -1}, model.setting());
  const PointSet points = points_for({.replicas = 1}, 1, workspace.directions);
  Sample expected;
  for (std::uint64_t point = 0; point < 300; ++point) {
    const double size = -reference::mean_payoff<double>(model, terms, points, 0, point, point + 1);
    expected.paying += size > 0 ? 1 : 0;
    expected.magnitude += size;
    expected.largest = std::max(expected.largest, size);
  }
  const Sample sample = Simulation(workspace, model, payments_of(terms), points).sample_until(300);
  EXPECT_EQ(sample.paying, expected.paying);
  EXPECT_NEAR(sample.magnitude, expected.magnitude, 1e-9);
  EXPECT_NEAR(sample.largest, expected.largest, 1e-11);
}

TEST_P(PricingPaths, DoNotDependOnTilesOrStages) {
  Pricer pricer(device(), Precision::f32);
  const std::vector dates{1.0};
  Sampling sampling = by_monte_carlo({.paths = 2 * 1'234'567, .replicas = 2});
  const Valuation at_once = pricer.price(kOneAsset, dates, Option{.strike = 100}, sampling);
  sampling.convergence = true;
  const Valuation by_stages = pricer.price(kOneAsset, dates, Option{.strike = 100}, sampling);
  EXPECT_TRUE(same_bits(numbers_in(at_once), numbers_in(by_stages)));
  ASSERT_EQ(by_stages.convergence.size(), 15U);
  sampling = by_monte_carlo({.paths = by_stages.convergence[13].paths, .replicas = 2});
  EXPECT_EQ(pricer.price(kOneAsset, dates, Option{.strike = 100}, sampling).price.value,
            by_stages.convergence[13].price.value);
}

TEST_P(PricingPaths, TakeNoMoreMemoryForMorePaths) {
  Pricer pricer(device(), Precision::f32);
  std::uint64_t reported = 0;
  pricer.on_progress([&](std::uint64_t paths) { reported += paths; });
  pricer.price(kOneAsset, std::vector{1.0}, Option{.strike = 100}, by_monte_carlo({.paths = 4'000'000}));
  EXPECT_EQ(reported, 4'000'000U);
  const auto plan = pricer.last_plan();
  EXPECT_LT(plan ? plan->arena_bytes() : UINT64_MAX, 340'000U + 1000U * static_cast<unsigned>(device().threads()));
  int allocations = 0;
  set_trace([&](std::string_view line) { allocations += line.find("allocat") != std::string_view::npos ? 1 : 0; });
  pricer.price(kOneAsset, std::vector{1.0}, Option{.strike = 100}, by_monte_carlo({.paths = 4'000'000}));
  EXPECT_EQ(allocations, 0);
  Pricer(device()).price(kOneAsset, std::vector{1.0}, Option{.strike = 100}, by_monte_carlo({.paths = 128}));
  set_trace({});
  EXPECT_EQ(allocations, 1);
}

TEST_P(PricingPaths, AreSharedByATeamWithoutChangingTheSum) {
  const auto price_in = [&](runtime::Team& team) {
    Workspace workspace(device(), Precision::f64);
    workspace.team = &team;
    return price_by_monte_carlo(workspace, checked_job(kOneAsset, even_dates(3), Option{.strike = 300},
                                                       {.paths = 50'000, .replicas = 5}))
        .price.standard_error;
  };
  const double alone = price_in(runtime::Team::alone());
  testing::ThreadTeam::run(3, [&](runtime::Team& team) { EXPECT_EQ(price_in(team), alone); });
}

TEST_P(PricingPaths, AllowInterruptsWithinOneTile) {
  const Market many{.spots = std::vector(256, 100.0), .volatilities = std::vector(256, 0.2)};
  const Model model = model_of(many, even_dates(2048), Points::pseudo_random);
  const Contract terms = completed(Option{.strike = 100}, model.setting());
  Workspace workspace(device(), Precision::f64);
  const PointSet points = points_for({.replicas = 1, .points = Points::pseudo_random}, 0, workspace.directions);
  static int checks = 0;
  checks = 0;
  const runtime::InterruptCheck check([] {
    if (++checks == 20) {
      throw std::logic_error("interrupted");
    }
  });
  EXPECT_THROW(Simulation(workspace, model, payments_of(terms), points).sample_until(kMinTile), std::logic_error);
}

TEST(PricingBridge, KeepsFewPoints) {
  EXPECT_LE(schedule_of(model_of(kOneAsset, even_dates(65'536), Points::sobol)).state_size, 3 + 18);
  EXPECT_LE(schedule_of(model_of(kOneAsset, even_dates(1000), Points::pseudo_random)).state_size, 3 + 2);
}

/// Any order of points, each from any two before it.
TEST_P(PricingPaths, FollowAnyBridgeOfAFile) {
  std::mt19937 random(3);
  finpar::OptionPricing input{.contract = 3, .paths = 700, .dates = 40, .assets = 3, .models = 2, .bits = 10};
  const auto fill = [&](std::vector<double>& values, std::size_t count, double low, double high) {
    std::generate_n(std::back_inserter(values), count,
                    [&] { return std::uniform_real_distribution(low, high)(random); });
  };
  for (std::size_t k = 0; k < 1200; ++k) {
    input.directions.push_back(static_cast<std::uint32_t>(random() % (2U << k % 10) | 1U) << (9 - k % 10));
  }
  fill(input.factors, 18, -0.7, 0.7);
  fill(input.volatilities, 240, 0.1, 0.2);
  fill(input.drifts, 240, -0.01, 0.01);
  fill(input.discounts, 4, 0.9, 1);
  input.spots = {3700, 12000, 1200, 4000, 11000, 1100};
  std::vector<std::uint32_t> order(41);
  std::iota(order.begin(), order.end(), 0U);
  std::shuffle(order.begin() + 1, order.end(), random);
  for (std::uint32_t step = 1; step <= 40; ++step) {
    input.bridge.push_back(
        {order[step], order[random() % step], order[random() % step], 0.5, 0.4, step % 7 == 0 ? 0 : 0.6});
  }
  Workspace workspace(device(), Precision::f64);
  const std::vector<double> prices = price(workspace, input);
  const std::vector<double> expected = reference::price<double>(input);
  EXPECT_NEAR(prices.at(0), expected.at(0), 1e-10);
  EXPECT_NEAR(prices.at(1), expected.at(1), 1e-10);
}

}  // namespace
}  // namespace warpdice::testing
