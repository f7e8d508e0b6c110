// Monte Carlo prices against the plain reference, and from device to device.
#include <random>

#include "pricing/monte_carlo/schedule.hpp"
#include "pricing/monte_carlo/simulation.hpp"
#include "pricing/monte_carlo/terms.hpp"
#include "pricing/monte_carlo/valuation.hpp"
#include "pricing/reference.hpp"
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
  const Contract terms = completed(contract, model);
  const PointSet points =
      points_for({.replicas = 3, .seed = Seed{7}, .points = kind}, model.dims(), workspace.directions);
  const std::vector<double> means = Simulation(workspace, model, terms, points).means_until(count);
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

std::vector<double> numbers_of(const Valuation& valuation) {
  std::vector<double> numbers{valuation.price.value, valuation.price.standard_error};
  for (std::size_t asset = 0; asset < valuation.deltas.size(); ++asset) {
    numbers.insert(numbers.end(), {valuation.deltas[asset].value, valuation.vegas[asset].value});
  }
  return numbers;
}

TEST_P(PricingPaths, HaveTheSameBitsEverywhere) {
  const std::vector<double> dates = even_dates(9);
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    Pricer here(device(), precision);
    Pricer there(Device::cpu({.threads = 3}), precision);
    for (const Contract& contract : contracts_over(dates)) {
      for (const Points points : {Points::sobol, Points::pseudo_random}) {
        const Sampling sampling{
            .paths = 3003, .replicas = 3, .seed = Seed{5}, .points = points, .greeks = contract.index() == 1};
        EXPECT_TRUE(same_bits(numbers_of(here.price(kThreeAssets, dates, contract, sampling)),
                              numbers_of(there.price(kThreeAssets, dates, contract, sampling))));
      }
    }
  }
}

TEST_P(PricingPaths, KeepTheirBitsFromReleaseToRelease) {
  const auto price = [&](Precision precision, Points points, const Contract& contract) {
    const Sampling sampling{.paths = 10'000, .replicas = 4, .seed = Seed{1}, .stream = Stream{2}, .points = points};
    return Pricer(device(), precision).price(kThreeAssets, even_dates(6), contract, sampling).price.value;
  };
  const std::vector<Contract> contracts = contracts_over(even_dates(6));
  EXPECT_EQ(price(Precision::f64, Points::sobol, contracts[3]), 0x1.e85b1be4dd6c6p+1);
  EXPECT_EQ(price(Precision::f32, Points::sobol, contracts[6]), 0x1.63642f84b923ap+6);
  EXPECT_EQ(price(Precision::f64, Points::pseudo_random, contracts[7]), 0x1.5c4f55dabea91p+6);
  EXPECT_EQ(price(Precision::f32, Points::pseudo_random, contracts[1]), 0x1.dc41693c0ed92p+3);
}

TEST_P(PricingPaths, DoNotDependOnTilesOrStages) {
  Pricer pricer(device(), Precision::f32);
  const std::vector dates{1.0};
  Sampling sampling{.paths = 2 * 1'234'567, .replicas = 2};
  const Valuation at_once = pricer.price(kOneAsset, dates, Option{.strike = 100}, sampling);
  sampling.convergence = true;
  const Valuation by_stages = pricer.price(kOneAsset, dates, Option{.strike = 100}, sampling);
  EXPECT_TRUE(same_bits(numbers_of(at_once), numbers_of(by_stages)));
  ASSERT_EQ(by_stages.convergence.size(), 15U);
  sampling = {.paths = by_stages.convergence[13].paths, .replicas = 2};
  EXPECT_EQ(pricer.price(kOneAsset, dates, Option{.strike = 100}, sampling).price.value,
            by_stages.convergence[13].price.value);
}

TEST_P(PricingPaths, TakeNoMoreMemoryForMorePaths) {
  Pricer pricer(device(), Precision::f32);
  std::uint64_t reported = 0;
  pricer.on_progress([&](std::uint64_t paths) { reported += paths; });
  pricer.price(kOneAsset, std::vector{1.0}, Option{.strike = 100}, {.paths = 4'000'000});
  EXPECT_EQ(reported, 4'000'000U);
  const auto plan = pricer.last_plan();
  EXPECT_LT(plan ? plan->arena_bytes() : UINT64_MAX, 80'000U + 1000U * static_cast<unsigned>(device().threads()));
  int allocations = 0;
  set_trace([&](std::string_view line) { allocations += line.find("allocat") != std::string_view::npos ? 1 : 0; });
  pricer.price(kOneAsset, std::vector{1.0}, Option{.strike = 100}, {.paths = 4'000'000});
  EXPECT_EQ(allocations, 0);
  Pricer(device()).price(kOneAsset, std::vector{1.0}, Option{.strike = 100}, {.paths = 32});
  set_trace({});
  EXPECT_EQ(allocations, 1);
}

TEST_P(PricingPaths, AreSharedByATeamWithoutChangingTheSum) {
  const auto price_in = [&](runtime::Team& team) {
    Workspace workspace(device(), Precision::f64);
    workspace.team = &team;
    return simulate(workspace, kOneAsset, even_dates(3), Option{.strike = 100}, {.paths = 50'000, .replicas = 5})
        .price.value;
  };
  const double alone = price_in(runtime::Team::alone());
  testing::ThreadTeam::run(3, [&](runtime::Team& team) { EXPECT_EQ(price_in(team), alone); });
}

TEST(PricingBridge, KeepsFewPoints) {
  EXPECT_LE(schedule_of(model_of(kOneAsset, even_dates(65'536), Points::sobol)).state_size, paths::kFixedSlots + 18);
  EXPECT_LE(schedule_of(model_of(kOneAsset, even_dates(1000), Points::pseudo_random)).state_size,
            paths::kFixedSlots + 2);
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
