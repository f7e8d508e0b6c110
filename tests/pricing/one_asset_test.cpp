// The PDE for one asset, against published values, identities and QuantLib.
//
// The sweeps print their figures. WARPDICE_SWEEP_SCALE multiplies their jobs, and is 50 for the manual's.
#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <numbers>

#include "bench/pricing/quantlib_one_asset.hpp"
#include "pricing/market/inputs.hpp"
#include "pricing/one_asset/host.hpp"
#include "tests/pricing/cases.hpp"
#include "tests/pricing/one_asset_cases.hpp"

namespace warpdice::testing::one_asset {
namespace {

using namespace pricing;

const Sampling kByPde{.method = Method::pde};
const Market kPutMarket{.spots = {36}, .volatilities = {0.2}, .rate = 0.06};
const Option kAmericanPut{.right = Right::put, .strike = 40, .exercise = Exercise::american};

Valuation value_of(const Trade& trade) {
  return Pricer(Device::cpu({.threads = 1})).price(trade.market, trade.dates, trade.contract, trade.sampling);
}

Option& option_of(Trade& trade) { return std::get<Option>(trade.contract); }

/// The error must be honest, and within the default accuracy. `slack` is the reference's own error.
void expect_price(const Trade& trade, double truth, double slack = 0) {
  const Valuation found = value_of(trade);
  EXPECT_EQ(found.method, Method::pde);
  EXPECT_NEAR(found.price.value, truth, found.error + slack);
  EXPECT_LE(found.error, 5e-6 * trade.market.spots[0]);
}

TEST(OneAssetPde, GivesLongstaffAndSchwartzsPuts) {
  expect_price({kPutMarket, {1}, kAmericanPut}, 4.486674, 5e-7);
  Option bermudan = kAmericanPut;
  bermudan.exercise = Exercise::bermudan;
  const double values[]{4.4778, 4.8402, 7.1013, 8.5068, 2.3141, 2.8846, 5.3120, 6.9171};
  for (std::size_t k = 0; k < std::size(values); ++k) {
    const std::size_t years = 1 + k % 2;
    expect_price({{.spots = {k < 4 ? 36.0 : 40.0}, .volatilities = {k % 4 < 2 ? 0.2 : 0.4}, .rate = 0.06},
                  even_dates(50 * years, static_cast<double>(years)),
                  bermudan},
                 values[k], 5e-5);
  }
}

/// Clarke and Parrott's puts, as Ikonen and Toivanen (2008) give them.
TEST(OneAssetPde, GivesThePublishedPutsInHestonsModel) {
  for (const auto& [spot, variance, value] :
       {std::array{8.0, 0.0625, 2.0}, {10, 0.0625, 0.520030}, {12, 0.25, 0.242804}, {8, 0.25, 2.078364}}) {
    expect_price({{.spots = {spot}, .rate = 0.1, .heston = {{variance, 5, 0.16, 0.9, 0.1}}},
                  {0.25},
                  Option{.right = Right::put, .strike = 10, .exercise = Exercise::american}},
                 value, 2e-5);
  }
}

TEST(OneAssetPde, NearsThePerpetualPutUpToItsBoundary) {
  constexpr double kPower = 2 * 0.5 / (0.3 * 0.3);
  constexpr double kBoundary = 40 * kPower / (1 + kPower);
  for (const double ratio : {0.9, 0.9999, 1.0, 1.0002, 1.001, 1.004, 1.02, 1.3}) {
    const double spot = ratio * kBoundary;
    expect_price({{.spots = {spot}, .volatilities = {0.3}, .rate = 0.5}, {30}, kAmericanPut},
                 ratio <= 1 ? 40 - spot : (40 - kBoundary) * std::pow(ratio, -kPower), 1e-7);
  }
}

/// Without volatility, the holder of this put waits until the interest on the strike outweighs the yield.
TEST(OneAssetPde, FindsTheBestTimeWithoutVolatility) {
  const double time = std::log(0.1 * 36 / (0.05 * 40)) / 0.05;
  expect_price({{.spots = {36}, .volatilities = {0}, .rate = 0.05, .dividends = {0.1}}, {30}, kAmericanPut},
               40 * std::exp(-0.05 * time) - 36 * std::exp(-0.1 * time));
  for (const double spot : {36, 40, 44}) {
    expect_price({{.spots = {spot}, .volatilities = {0}, .rate = 0.05}, {1}, kAmericanPut}, std::max(40 - spot, 0.0));
  }
}

/// Cox, Ross and Rubinstein's tree, with Black's formula for its last step.
double put_by_tree(const Market& market, double strike, double maturity, std::size_t steps) {
  const double dt = maturity / static_cast<double>(steps);
  const double up = std::exp(market.volatilities[0] * std::sqrt(dt));
  const double growth = std::exp((market.rate - market.dividends[0]) * dt);
  const double discount = std::exp(-market.rate * dt);
  const double probability = (growth - 1 / up) / (up - 1 / up);
  std::vector<double> values(steps);
  for (std::size_t step = steps; step-- > 0;) {
    double price = market.spots[0] / std::pow(up, step);
    for (std::size_t node = 0; node <= step; ++node, price *= up * up) {
      const double held = step + 1 == steps
                              ? black_price(Right::put, price * growth, strike, dt, market.volatilities[0])
                              : std::lerp(values[node], values[node + 1], probability);
      values[node] = std::max(discount * held, strike - price);
    }
  }
  return values[0];
}

TEST(OneAssetPde, FindsBothBoundariesAtNegativeRates) {
  for (const double spot : {8, 14, 25, 40}) {
    const Market market{.spots = {spot}, .volatilities = {0.1}, .rate = -0.02, .dividends = {-0.06}};
    const double truth = 2 * put_by_tree(market, 40, 5, 4000) - put_by_tree(market, 40, 5, 2000);
    expect_price({market, {5}, kAmericanPut}, truth, 5e-5);
    // McDonald and Schroder's symmetry.
    expect_price({{.spots = {40}, .volatilities = {0.1}, .rate = -0.06, .dividends = {-0.02}},
                  {5},
                  Option{.strike = spot, .exercise = Exercise::american}},
                 truth, 5e-5);
  }
}

/// The discounted mean of value(price) after half a year in kOneAsset's market without its yield, by the midpoint rule.
template <class Value>
double mean_after_half_a_year(const Value& value, double from = 1) {
  constexpr int kPoints = 20'000;
  const double deviation = 0.25 * std::sqrt(0.5);
  const double median = 100 * std::exp(0.025 - deviation * deviation / 2);
  const double low = std::max(std::log(from / median) / deviation, -9.0);
  double sum = 0;
  for (int k = 0; k < kPoints; ++k) {
    const double x = low + (9 - low) * (k + 0.5) / kPoints;
    sum += std::exp(-x * x / 2) * value(median * std::exp(deviation * x));
  }
  return std::exp(-0.025) * sum * (9 - low) / kPoints / std::sqrt(2 * std::numbers::pi);
}

TEST(OneAssetPde, PaysCashDividendsAndExercisesJustBeforeThem) {
  const Market market{.spots = {100}, .volatilities = {0.25}, .rate = 0.05, .cash_dividends = {{{0.5}, {7}}}};
  const auto held = [](double price) {
    return std::exp(-0.025) * black_price(Right::call, (price - 7) * std::exp(0.025), 95, 0.5, 0.25);
  };
  const auto expect = [&](Exercise exercise, std::optional<Barrier> barrier, double truth) {
    expect_price({market, {0.5, 1}, Option{.strike = 95, .barrier = barrier, .exercise = exercise}, kByPde}, truth,
                 1e-6);
  };
  expect(Exercise::european, {}, mean_after_half_a_year(held));
  expect(Exercise::bermudan, {}, mean_after_half_a_year(held));
  expect(Exercise::american, {},
         mean_after_half_a_year([&](double price) { return std::max(held(price), price - 95); }));
  // The barrier sees the price after its fall, and on the last date it lies below the strike.
  expect(Exercise::european, Barrier{Knock::down_and_out, 90}, mean_after_half_a_year(held, 97));
  expect(Exercise::european, Barrier{Knock::down_and_in, 90},
         mean_after_half_a_year(held) - mean_after_half_a_year(held, 97));
  // A dividend that is larger than the price leaves nothing.
  expect_price(
      {{.spots = {36}, .volatilities = {0.2}, .rate = 0.06, .cash_dividends = {{{0.5}, {500}}}}, {1}, kAmericanPut},
      40 * std::exp(-0.03));
}

TEST(OneAssetPde, FollowsCurvesAndASurfaceInTime) {
  const Market market{.spots = {100},
                      .rate_curve = Curve{{0.5, 1, 3}, {0.01, 0.03, 0.05}},
                      .dividend_curves = {{{0, 4}, {0.04, 0}}},
                      .surfaces = {{{0.5, 1}, {50, 200}, {0.4, 0.4, 0.2, 0.2}}}};
  expect_price({market, {2}, Option{.strike = 110}, kByPde},
               std::exp(-0.08) * black_price(Right::call, 100 * std::exp(0.04), 110, 1, std::sqrt(0.08 + 0.06)));
}

/// A local volatility of 20 / price is Bachelier's model.
TEST(OneAssetPde, FollowsASurfaceInThePrice) {
  Surface surface{{1}, {}, {}};
  for (int node = -2000; node <= 2000; ++node) {
    surface.levels.push_back(100 * std::exp(node / 1000.0));
    surface.volatilities.push_back(20 / surface.levels.back());
  }
  expect_price({{.spots = {100}, .surfaces = {surface}}, {1}, Option{.right = Right::put, .strike = 80}, kByPde},
               20 * (std::exp(-0.5) / std::sqrt(2 * std::numbers::pi) - std::erfc(1 / std::numbers::sqrt2) / 2), 1e-6);
}

TEST(OneAssetPde, TakesWeightsQuantitiesAndToday) {
  const auto price = [](const std::vector<double>& dates, const Option& option) {
    return value_of({kPutMarket, dates, option, kByPde}).price.value;
  };
  const double put = price({1}, kAmericanPut);
  constexpr auto kAmerican = Exercise::american;
  EXPECT_NEAR(price({1}, {.right = Right::put, .strike = 80, .weights = {2}, .quantity = -3, .exercise = kAmerican}),
              -6 * put, 1e-12);
  EXPECT_NEAR(price({1}, {.strike = -40, .weights = {-1}, .exercise = kAmerican}), put, 1e-12);
  EXPECT_NEAR(price({0, 1}, {.right = Right::put, .strike = 40, .exercise = Exercise::bermudan}), 4, 1e-12);
  Option knocked = kAmericanPut;
  knocked.barrier = {Knock::down_and_out, 37, false};
  EXPECT_EQ(price({0, 1}, knocked), 0);
  knocked.barrier = {Knock::down_and_in, 37, false};
  EXPECT_EQ(price({0, 1}, knocked), put);
}

/// This put is exercised at once below 32.9, so a knock-in there pays what an exercise just before a knock-out does.
TEST(OneAssetPde, ExercisesAtBarriers) {
  Trade trade{kPutMarket, {1}, kAmericanPut};
  const double put = value_of(trade).price.value;
  option_of(trade).barrier = {Knock::down_and_out, 30, {}, Monitoring::continuously};
  expect_price(trade, put, 2e-5);
  // A barrier at the maturity alone costs nothing either, since the holder exercises just before it.
  option_of(trade).barrier = {Knock::down_and_out, 35};
  expect_price(trade, put, 2e-5);
  option_of(trade).barrier = {Knock::down_and_in, 30, {}, Monitoring::continuously};
  // The discounted probability of the touch, by Reiner and Rubinstein's formula, in which the exponents are 3 and -1.
  const double distance = std::log(30.0 / 36);
  const auto part = [&](double power, double shift) {
    return std::exp(power * distance) * std::erfc(-(distance / 0.2 + shift) / std::numbers::sqrt2) / 2;
  };
  expect_price(trade, 10 * (part(3, 0.4) + part(-1, -0.4)));
}

TEST(OneAssetPde, AgreesWithMonteCarloOnBarriersOnDatesAndLeavesThemToIt) {
  for (const Knock knock : {Knock::down_and_out, Knock::down_and_in, Knock::up_and_out, Knock::up_and_in}) {
    Trade trade{kOneAsset, even_dates(12),
                Option{.strike = 95, .barrier = Barrier{knock, knock < Knock::up_and_out ? 97.0 : 120.0}}};
    const Valuation simulated = value_of(trade);
    EXPECT_EQ(simulated.method, Method::monte_carlo);
    trade.sampling = kByPde;
    expect_price(trade, simulated.price.value, 4 * simulated.error);
  }
}

TEST(OneAssetPde, MeetsAToleranceOrSaysWhyNot) {
  const Valuation close = value_of({kPutMarket, {1}, kAmericanPut, {.tolerance = 2e-6}});
  EXPECT_TRUE(close.meets_tolerance && close.error <= 2e-6);
  EXPECT_NEAR(close.price.value, 4.486674, 1e-6);
  const Valuation missed = value_of({kPutMarket, {1}, kAmericanPut, {.tolerance = 1e-14}});
  EXPECT_FALSE(missed.meets_tolerance);
  EXPECT_EQ(missed.warnings.size(), 1U);
  // Without volatility, the path ends just past the barrier.
  const Barrier barrier{Knock::up_and_out, 36 * std::exp(0.05999), {}, Monitoring::continuously};
  EXPECT_THROW(
      value_of(
          {{.spots = {36}, .volatilities = {0}, .rate = 0.06}, {1}, Option{.strike = 30, .barrier = barrier}, kByPde}),
      Error);
  EXPECT_THROW(value_of({kThreeAssets, {1}, kAmericanPut, kByPde}), InvalidArgument);
}

TEST(OneAssetPde, GivesTheGreeksOfAEuropeanCall) {
  const Valuation found = value_of({kOneAsset, {1}, Option{.strike = 105}, {.greeks = true, .method = Method::pde}});
  const auto price = [](double spot, double volatility, double rate, double maturity) {
    return std::exp(-rate * maturity) *
           black_price(Right::call, spot * std::exp((rate - 0.02) * maturity), 105, maturity, volatility);
  };
  const auto expect = [](std::optional<Estimate> greek, double truth) {
    const Estimate estimate = greek.value_or(Estimate{});
    EXPECT_NEAR(estimate.value, truth, estimate.standard_error);
    EXPECT_LT(estimate.standard_error, 1e-3 * std::abs(truth));
  };
  const double up = price(100.01, 0.25, 0.05, 1);
  const double down = price(99.99, 0.25, 0.05, 1);
  expect(found.deltas.at(0), (up - down) / 0.02);
  expect(found.gammas.at(0), (up + down - 2 * price(100, 0.25, 0.05, 1)) / 1e-4);
  expect(found.vegas.at(0), (price(100, 0.25001, 0.05, 1) - price(100, 0.24999, 0.05, 1)) / 2e-5);
  expect(found.rho, (price(100, 0.25, 0.05001, 1) - price(100, 0.25, 0.04999, 1)) / 2e-5);
  expect(found.theta, (price(100, 0.25, 0.05, 0.9999) - price(100, 0.25, 0.05, 1.0001)) / 2e-4);
}

/// It matches projected Gauss-Seidel, with the obstacle touched at either end or in the middle.
TEST(OneAssetPde, ScansSolveTheComplementarityProblem) {
  namespace pde = pricing::one_asset;
  constexpr std::size_t kRows = 4, kSize = kRows * pde::kLanes;
  const auto place = [](std::size_t node) { return node % kRows * pde::kLanes + node / kRows; };
  OptionMaker maker(1);
  for (const double centre : {0.0, 0.5, 1.0}) {
    std::vector<double> lower(kSize), outflow(kSize), upper(kSize), z(kSize), rhs(kSize), expected(kSize);
    for (std::size_t node = 0; node < kSize; ++node) {
      const std::size_t at = place(node);
      z[at] = static_cast<double>(node) / kSize;
      lower[at] = node > 0 ? maker.uniform(20, 21) : 0;
      upper[at] = node + 1 < kSize ? maker.uniform(20, 21) : 0;
      outflow[at] = lower[at] + upper[at];
      rhs[at] = z[at] + 3 * std::abs(z[at] - centre) - 0.5;
    }
    for (std::size_t visit = 0; visit < 1000 * kSize; ++visit) {
      const std::size_t node = visit % kSize, at = place(node);
      const double sum = rhs[at] + lower[at] * expected[place((node + kSize - 1) % kSize)] +
                         upper[at] * expected[place((node + 1) % kSize)];
      expected[at] = std::max(sum / (1 + outflow[at]), z[at]);
    }
    std::vector<double> reciprocals(kSize), work(kSize), exchange(pde::kExchangeSize), found(kSize);
    const pde::HostTeam team(Device::cpu().isa());
    for (const int direction : {1, -1}) {
      const pde::Sweep sweep{
          lower.data(), outflow.data(), upper.data(), z.data(), reciprocals.data(), work.data(), exchange.data(), 1,
          kRows,        direction};
      team.factor(sweep);
      team.solve(sweep, {rhs.data(), {0, 1}, found.data(), direction < 0});
    }
    for (std::size_t at = 0; at < kSize; ++at) {
      ASSERT_NEAR(found[at], expected[at], 1e-12) << centre;
    }
  }
}

/// The errors of a sweep's prices, as shares of the spot and of their estimates.
class Sweep {
 public:
  Sweep(const char* name, int jobs) : name_(name) {
    const char* const scale = std::getenv("WARPDICE_SWEEP_SCALE");
    jobs_ = jobs * (scale != nullptr ? std::stoi(scale) : 1);
  }

  /// truth_of(trade) gives a reference with its own error.
  template <class Make, class Truth>
  void run(const Make& make, const Truth& truth_of, double max_share_refused = 0) {
    for (int job = 0; job < jobs_; ++job) {
      OptionMaker maker(static_cast<std::uint64_t>(job));
      Trade trade = make(maker);
      try {
        const auto start = std::chrono::steady_clock::now();
        const Valuation found = value_of(trade);
        seconds_.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        add(job, found, truth_of(trade), trade.market.spots[0]);
      } catch (const InvalidArgument&) {
        // The maker may hit on what looks like a typing error.
        continue;
      } catch (const Error& error) {
        fmt::print("job {}: {}\n", job, error.what());
        ++refused_;
      }
    }
    std::ranges::sort(seconds_);
    fmt::print(
        "{}: {} priced, {} refused, {} beyond their error; at worst {:.2g} of the spot; median {:.2g} s, at most "
        "{:.2g} s\n",
        name_, seconds_.size(), refused_, beyond_, worst_, seconds_.at(seconds_.size() / 2), seconds_.back());
    EXPECT_LE(refused_, max_share_refused * jobs_);
    EXPECT_LE(beyond_, jobs_ / 100);
  }

 private:
  void add(int job, const Valuation& found, Estimate truth, double spot) {
    const double error = std::abs(found.price.value - truth.value);
    EXPECT_LE(error, 5e-6 * spot + truth.standard_error) << "job " << job;
    beyond_ += error > found.error + truth.standard_error ? 1 : 0;
    worst_ = std::max(worst_, error / spot);
  }

  const char* name_;
  int jobs_, refused_ = 0, beyond_ = 0;
  double worst_ = 0;
  std::vector<double> seconds_;
};

Estimate on_finer_grids(Trade trade, double accuracy) {
  trade.sampling.tolerance = accuracy * trade.market.spots[0];
  return value_of(trade).price;
}

TEST(OneAssetSweep, MixedTermsAreWithinTheirErrors) {
  Sweep("mixed", 40)
      .run([](OptionMaker& maker) { return maker.mixed(); },
           [](const Trade& trade) { return on_finer_grids(trade, 3e-7); }, 0.01);
}

/// Each adjoint Greek is compared with a difference of accurate prices, whose bias two steps show.
TEST(OneAssetSweep, AdjointsMatchDifferences) {
  int compared = 0;
  for (std::uint64_t job = 0; job < 30; ++job) {
    OptionMaker maker(job);
    Trade trade = maker.mixed();
    const Inputs inputs(trade.market);
    trade.sampling.greeks = true;
    const Valuation found = value_of(trade);
    trade.sampling.greeks = false;
    const double spot = trade.market.spots[0];
    // One input of each kind, in turn.
    const std::size_t places[]{inputs.model(0, trade.market.surfaces.empty() ? 0 : 10), inputs.rate(0),
                               inputs.yield(0, 0), inputs.size() - 1};
    const std::size_t place = places[job % 4];
    const auto named = std::ranges::find(found.sensitivities, inputs.name_of(place), &Sensitivity::input);
    const Estimate greek = named != found.sensitivities.end() ? named->derivative : found.vegas.at(0);
    const double step = place >= inputs.cash(0, 0) ? 2e-4 * spot : 5e-4;
    const auto moved = [&](double change) {
      return on_finer_grids({inputs.changed(place, change), trade.dates, trade.contract, trade.sampling}, 1e-6).value;
    };
    const double near = (moved(step) - moved(-step)) / (2 * step);
    const double far = (moved(2 * step) - moved(-2 * step)) / (4 * step);
    EXPECT_NEAR(greek.value, near, greek.standard_error + 2 * std::abs(far - near) + 2e-8 * spot / step)
        << "job " << job << ", " << inputs.name_of(place);
    compared += greek.standard_error < 0.01 * std::abs(near) ? 1 : 0;
  }
  EXPECT_GE(compared, 20);
}

TEST(OneAssetPde, HestonWithoutRandomVarianceIsBlackAndScholes) {
  const Barrier on_dates{Knock::up_and_in, 39};
  const Barrier always{Knock::up_and_out, 42, {}, Monitoring::continuously};
  for (const std::optional<Barrier>& barrier : {std::optional<Barrier>(), {on_dates}, {always}}) {
    Trade trade{kPutMarket, {0.25, 0.5}, kAmericanPut, {.tolerance = 1e-3, .greeks = !barrier}};
    trade.market.cash_dividends = {{{0.25}, {0.5}}};
    option_of(trade).barrier = barrier;
    const Valuation expected = value_of(trade);
    trade.market.volatilities = {};
    trade.market.heston = {{0.04, 1, 0.04, 0, 0}};
    const Valuation found = value_of(trade);
    const auto expect = [](std::optional<Estimate> a, std::optional<Estimate> b) {
      ASSERT_TRUE(a && b);
      EXPECT_NEAR(a->value, b->value, std::min(a->standard_error + b->standard_error, 0.01 * std::abs(b->value)));
    };
    expect(found.price, expected.price);
    if (!barrier) {
      expect(found.deltas.at(0), expected.deltas.at(0));
      expect(found.gammas.at(0), expected.gammas.at(0));
      expect(found.vegas.at(0), expected.vegas.at(0));
      expect(found.theta, expected.theta);
      expect(found.sensitivities.back().derivative, expected.sensitivities.back().derivative);
    }
  }
}

#if defined(WARPDICE_HAS_QUANTLIB)

quantlib::Vanilla vanilla_of(const Trade& trade) {
  const Market& market = trade.market;
  const auto& option = std::get<Option>(trade.contract);
  return {option.right == Right::call,
          market.spots[0],
          option.strike,
          market.heston.empty() ? market.volatilities[0] : 0,
          market.rate,
          market.dividends.at(0),
          static_cast<int>(std::lround(360 * trade.dates.back()))};
}

quantlib::Variance variance_of(const Trade& trade) {
  const Heston& model = trade.market.heston.at(0);
  return {model.v0, model.kappa, model.theta, model.xi, model.rho};
}

TEST(OneAssetSweep, AmericanOptionsMatchQuantLib) {
  Sweep("American", 30)
      .run([](OptionMaker& maker) { return maker.american(); },
           [](const Trade& trade) {
             // Its integral is off by up to this much where the option is exercised at once.
             const quantlib::Vanilla option = vanilla_of(trade);
             const double value = quantlib::american_by_integral(option);
             const double premium = value - std::abs(option.spot - option.strike);
             return Estimate{value,
                             (std::abs(premium) < 1e-5 * value ? 1e-6 : 1e-8) * std::max(option.spot, option.strike)};
           });
}

TEST(OneAssetSweep, ContinuousBarriersMatchQuantLib) {
  const auto make = [](OptionMaker& maker) {
    Trade trade = maker.american();
    // The formula overflows at smaller volatilities.
    trade.market.volatilities[0] = std::max(trade.market.volatilities[0], 0.02);
    option_of(trade).exercise = Exercise::european;
    maker.add_barrier(trade, Monitoring::continuously);
    return trade;
  };
  Sweep("barriers", 60).run(make, [](const Trade& trade) {
    const Barrier barrier = std::get<Option>(trade.contract).barrier.value_or(Barrier{});
    const bool knocks_in = barrier.knock == Knock::down_and_in || barrier.knock == Knock::up_and_in;
    return Estimate{quantlib::with_barrier(vanilla_of(trade), barrier.level, knocks_in), 0};
  });
}

/// A call on an asset without a yield is never exercised early, so the Fourier integral prices it.
TEST(OneAssetSweep, HestonMatchesQuantLibsIntegral) {
  const auto make = [](OptionMaker& maker) {
    Trade trade = maker.heston();
    option_of(trade).right = Right::call;
    trade.market.dividends = {0};
    return trade;
  };
  Sweep("Heston", 3)
      .run(
          make,
          [](const Trade& trade) {
            return Estimate{quantlib::european_in_heston(vanilla_of(trade), variance_of(trade)), 0};
          },
          0.05);
}

/// Its error is of first order in the time step, so two grids are extrapolated.
TEST(OneAssetPde, MatchesQuantLibsDifferences) {
  Trade trade{kOneAsset, {1}, Option{.right = Right::put, .strike = 105, .exercise = Exercise::american}};
  trade.market.cash_dividends = {{{0.25, 0.75}, {2, 3}}};
  const auto with_cash = [&](std::size_t steps) {
    return quantlib::american_by_differences(vanilla_of(trade), steps, 1600, {{90, 2}, {270, 3}});
  };
  expect_price(trade, 2 * with_cash(1600) - with_cash(800), 1e-4);
  trade.market = {.spots = {100}, .rate = 0.05, .dividends = {0.02}, .heston = {{0.04, 2, 0.06, 0.4, -0.7}}};
  const auto in_heston = [&](std::size_t steps) {
    return quantlib::american_in_heston(vanilla_of(trade), variance_of(trade), steps, 160);
  };
  expect_price(trade, 2 * in_heston(200) - in_heston(100), 2e-3);
}

#endif

}  // namespace
}  // namespace warpdice::testing::one_asset
