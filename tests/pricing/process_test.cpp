// Heston's model, local volatility, curves, cash dividends and continuous barriers by Monte Carlo.
#include "pricing/monte_carlo/process.hpp"

#include <random>

#include "bench/pricing/quantlib.hpp"
#include "tests/pricing/cases.hpp"

namespace warpdice::testing {
namespace {

using namespace pricing;

class PricingProcesses : public OnEveryDevice {};
WARPDICE_RUN_WHERE_PRICING_DOES(PricingProcesses);

/// The next variance as Andersen writes it, with the platform's maths.
double andersens_variance(const Heston& model, double length, double variance, double normal) {
  const double decay = std::exp(-model.kappa * length);
  const double mean = model.theta + (variance - model.theta) * decay;
  const double spread =
      model.xi * model.xi * (1 - decay) / model.kappa * (variance * decay + model.theta * (1 - decay) / 2);
  const double psi = spread / (mean * mean);
  if (psi <= 1.5) {
    const double square = 2 / psi - 1 + std::sqrt(2 / psi) * std::sqrt(2 / psi - 1);
    return mean / (1 + square) * std::pow(std::sqrt(square) + normal, 2);
  }
  const double of_zero = (psi - 1) / (psi + 1);
  return std::max(std::log((1 - of_zero) / (std::erfc(normal / std::sqrt(2.0)) / 2)), 0.0) * mean / (1 - of_zero);
}

TEST(HestonSteps, AreAndersensForTheVariance) {
  std::mt19937 random(5);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  int near_zero = 0;
  for (int round = 0; round < 2000; ++round) {
    const Heston model{std::exp(between(-9, 0)), between(0.1, 5), between(0.01, 0.2), between(0.1, 2), 0};
    const double length = std::exp(between(-6, 0));
    const Market market{.spots = {1}, .heston = {model}};
    const ProcessModel process = process_of(market, TimeGrid(std::vector{length}), {0, 1});
    const double normal = between(-6, 6);
    const paths::QuadraticExponential<detail::OneLane<double>> step(process.heston.at(0), model.v0, 0,
                                                                    normal * std::sqrt(length));
    EXPECT_NEAR(step.next, andersens_variance(model, length, model.v0, normal), 1e-8 * step.mean / step.tail);
    near_zero += step.is_near_zero ? 1 : 0;
  }
  EXPECT_GT(near_zero, 200);
  EXPECT_LT(near_zero, 1800);
}

TEST(HestonSteps, GiveAndersensHardCalls) {
  const std::vector<std::tuple<double, Heston, double, double>> cases{
      {10, {0.04, 0.5, 0.04, 1, -0.9}, 70, 35.849770},
      {10, {0.04, 0.5, 0.04, 1, -0.9}, 140, 0.295774},
      {15, {0.04, 0.3, 0.04, 0.9, -0.5}, 100, 16.649223}};
  for (const auto& [years, model, strike, truth] : cases) {
    const Valuation got = Pricer(Device::cpu())
                              .price({.spots = {100}, .heston = {model}}, {years}, Option{.strike = strike},
                                     by_monte_carlo({.paths = 1 << 16}));
    EXPECT_TRUE(covers(got.price, truth, 0.07 * std::sqrt(truth)));
  }
}

TEST(HestonSteps, AgreeWithQuantLibs) {
#if defined(WARPDICE_HAS_QUANTLIB)
  const quantlib::Estimate theirs = quantlib::heston_call({100, 105, 0.2, 0.03, 0.01, 6, 60}, 1.5, 0.6, -0.7, 50'000);
  const Market market{.spots = {100}, .rate = 0.03, .dividends = {0.01}, .heston = {{0.04, 1.5, 0.04, 0.6, -0.7}}};
  EXPECT_NEAR(
      Pricer(Device::cpu()).price(market, {1.0}, Option{.strike = 105}, by_monte_carlo({.paths = 1 << 16})).price.value,
      theirs.value, 4 * theirs.standard_error);
#else
  GTEST_SKIP() << "QuantLib is not installed";
#endif
}

/// Without a volatility of the variance, any correlation of the prices has Black and Scholes's closed forms.
TEST(HestonSteps, KeepTheCorrelationOfThePricesAndSurviveTheirEdges) {
  Market lognormal{.spots = {100, 90}, .volatilities = {0.2, 0.3}, .correlations = {1, 0.6, 0.6, 1}, .rate = 0.03};
  const Option exchange{.weights = {1, -1}};
  Pricer pricer(Device::cpu());
  const double truth = pricer.price(lognormal, {2.0}, exchange).price.value;
  lognormal.volatilities.clear();
  for (const double kappa : {0.0, 3.0, 400.0}) {
    lognormal.heston = {{0.04, kappa, 0.04, 0, -1}, {0.09, kappa, 0.09, 0, 0.5}};
    EXPECT_TRUE(covers(pricer.price(lognormal, {2.0}, exchange, {.paths = 1 << 13, .steps = 16}).price, truth, 0.5));
  }
  const Market still{.spots = {100}, .heston = {{0, 1, 0, 0.5, -0.5}}};
  EXPECT_NEAR(pricer.price(still, {1.0}, Option{.strike = 90}, by_monte_carlo({.paths = 1024})).price.value, 10, 1e-5);
}

const Market kSkewed{.spots = {100},
                     .rate_curve = Curve{{0.2, 2}, {0.01, 0.05}},
                     .cash_dividends = {{{0.4, 1}, {3, 1}}},
                     .surfaces = {{{0.3, 2}, {60, 99, 100, 150}, {0.5, 0.25, 0.24, 0.1, 0.4, 0.22, 0.22, 0.15}}}};

TEST(PricingSteps, AreRefinedUntilTheirBiasIsSmall) {
  Pricer pricer(Device::cpu());
  const Option put{.right = Right::put, .strike = 75};
  const double truth = pricer.price(kSkewed, {1.0}, put).price.value;
  const Valuation coarse = pricer.price(kSkewed, {1.0}, put, by_monte_carlo({.paths = 1 << 16, .steps = 4}));
  EXPECT_GT(std::abs(coarse.price.value - truth), 0.03 * truth);
  EXPECT_NEAR(coarse.price.value, truth, 2 * coarse.error);
  EXPECT_NE(coarse.warnings.at(0).find("bias"), std::string::npos);
  const Valuation met = pricer.price(kSkewed, {1.0}, put, by_monte_carlo({.tolerance = 0.01}));
  EXPECT_TRUE(met.meets_tolerance && covers(met.price, truth, 0.01));
  EXPECT_FALSE(pricer.price(kSkewed, {1.0}, put, by_monte_carlo({.tolerance = 0.01, .steps = 4})).meets_tolerance);
}

/// A second asset that is the first's twin changes no basket, best or worst, but takes the code for several assets.
TEST(PricingSteps, WatchABarrierBetweenThem) {
  Pricer pricer(Device::cpu());
  const Market twins{{100, 100}, {0.25, 0.25}, {1, 1, 1, 1}, 0.05, {0.02, 0.02}};
  for (const auto& [knock, level] : {std::pair{Knock::down_and_out, 90.0}, {Knock::up_and_in, 130}}) {
    Option option{.strike = 100, .barrier = Barrier{knock, level, {}, Monitoring::continuously}};
    const double truth = pricer.price(kOneAsset, {1.0}, option).price.value;
    EXPECT_TRUE(covers(pricer.price(kOneAsset, {1.0}, option, by_monte_carlo({.paths = 1 << 16})).price, truth, 0.005));
    EXPECT_TRUE(covers(pricer.price(kSkewed, {1.0}, option, by_monte_carlo({.paths = 1 << 14})).price,
                       pricer.price(kSkewed, {1.0}, option).price.value, 0.1));
    for (const Underlying underlying : {Underlying::basket, level < 100 ? Underlying::best_of : Underlying::worst_of}) {
      option.underlying = underlying;
      EXPECT_TRUE(covers(pricer.price(twins, {1.0}, option, {.paths = 1 << 14}).price, truth, 0.1));
    }
  }
}

TEST_P(PricingProcesses, HaveTheSameBitsEverywhere) {
  const Market heston{.spots = {100, 90},
                      .correlations = {1, 0.5, 0.5, 1},
                      .cash_dividends = {{}, {{0.5}, {4}}},
                      .heston = {{0.02, 1, 0.04, 1.2, -0.7}, {0.09, 3, 0.05, 0.4, 0.2}}};
  const Option option{.strike = 95, .barrier = Barrier{Knock::down_and_out, 75, {}, Monitoring::continuously}};
  // The larger jobs are compiled on a GPU.
  for (const std::uint64_t paths : {777U, device().backend() == Backend::cuda ? 150'000U : 1500U}) {
    for (const Market& market : {heston, kSkewed}) {
      const Sampling sampling = by_monte_carlo({.paths = paths, .replicas = 3, .greeks = true, .steps = 6});
      EXPECT_TRUE(same_bits(numbers_in(Pricer(device()).price(market, {1.0}, option, sampling)),
                            numbers_in(Pricer(Device::cpu({.threads = 3})).price(market, {1.0}, option, sampling))));
    }
  }
}

TEST_P(PricingProcesses, ComeAsArraysWithTheRightMeans) {
  constexpr std::size_t kPaths = 5001;
  const Market market{.spots = {100, 50},
                      .rate = 0.04,
                      .cash_dividends = {{{0.5}, {10}}, {}},
                      .heston = {{0.09, 2, 0.04, 0.8, -0.7}, {0.04, 1, 0.04, 0.2, 0}}};
  const std::vector dates{0.5, 1.0};
  const auto simulate = [&](const Device& where) {
    Buffer<double> both(where, 2 * kPaths * 6);
    Pricer(where).simulate(market, dates, both.span().subspan(0, kPaths * 6), {},
                           both.span().subspan(kPaths * 6, kPaths * 6));
    return both.to_vector();
  };
  const std::vector<double> numbers = simulate(device());
  EXPECT_TRUE(same_bits(numbers, simulate(Device::cpu())));
  const auto mean_of = [&](std::size_t first) {
    double sum = 0;
    for (std::size_t path = 0; path < kPaths; ++path) {
      sum += numbers[first + 6 * path];
    }
    return sum / kPaths;
  };
  EXPECT_EQ(mean_of(1), 50);
  EXPECT_NEAR(mean_of(2), 100 * std::exp(0.02) - 10, 0.2);
  EXPECT_NEAR(mean_of(5), 50 * std::exp(0.04), 0.05);
  EXPECT_NEAR(mean_of(6 * kPaths + 4), 0.04 + 0.05 * std::exp(-2), 0.003);
  std::vector<double> odd(7);
  EXPECT_TRUE(refuses([&] { Pricer(Device::cpu()).simulate(market, dates, odd); }, "paths of 6 numbers"));
}

}  // namespace
}  // namespace warpdice::testing
