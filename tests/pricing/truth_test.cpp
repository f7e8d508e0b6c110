// Prices against closed forms and QuantLib, and what is refused.
#include <numeric>

#include "bench/pricing/quantlib.hpp"
#include "tests/pricing/cases.hpp"

namespace warpdice::testing {
namespace {

using namespace pricing;

Valuation value_of(const Market& market, const std::vector<double>& dates, const Contract& contract,
                   const Sampling& sampling = {.paths = 1 << 17}) {
  return Pricer(Device::cpu()).price(market, dates, contract, by_monte_carlo(sampling));
}

double black_scholes(Right right, double strike, double spot = 100, double volatility = 0.25) {
  return std::exp(-0.05) * black_price(right, spot * std::exp(0.03), strike, 1, volatility);
}

/// Of kOneAsset. The logarithm of the mean is normal.
double geometric_asian_call(const std::vector<double>& dates, double strike) {
  const auto count = static_cast<double>(dates.size());
  double variance = 0;
  for (const double one : dates) {
    for (const double other : dates) {
      variance += 0.25 * 0.25 * std::min(one, other) / (count * count);
    }
  }
  const double mean = (0.03 - 0.25 * 0.25 / 2) * std::accumulate(dates.begin(), dates.end(), 0.0) / count;
  return std::exp(-0.05 * dates.back()) *
         black_price(Right::call, 100 * std::exp(mean + variance / 2), strike, 1, std::sqrt(variance));
}

TEST(BlackFormula, HasTheTextbookValueAndAnInverse) {
  EXPECT_NEAR(std::exp(-0.05) * black_price(Right::call, 100 * std::exp(0.05), 100, 1, 0.2), 10.450583572185565, 1e-12);
  for (const double strike : {20.0, 99.0, 100.0, 400.0}) {
    for (const double volatility : {0.1, 0.5, 3.0}) {
      const Right outside = strike < 100 ? Right::put : Right::call;
      EXPECT_NEAR(implied_volatility(outside, 100, strike, 2, black_price(outside, 100, strike, 2, volatility)),
                  volatility, 1e-10);
    }
  }
  EXPECT_NEAR(implied_volatility(Right::call, 100, 90, 2, black_price(Right::call, 100, 90, 2, 0.3)), 0.3, 1e-12);
  for (const double price : {9.0, 10.0, 100.0, std::nan("")}) {
    EXPECT_TRUE(std::isnan(implied_volatility(Right::call, 100, 90, 1, price)));
  }
}

TEST(PricingTruth, EuropeanOptionsAndTheirGreeks) {
  for (const Right right : {Right::call, Right::put}) {
    const Valuation got = value_of(kOneAsset, {0.3, 1}, Option{right, 105}, {.paths = 1 << 18, .greeks = true});
    EXPECT_TRUE(covers(got.price, black_scholes(right, 105), 1e-3));
    EXPECT_TRUE(covers(got.deltas.at(0),
                       (black_scholes(right, 105, 100.001) - black_scholes(right, 105, 99.999)) / 0.002, 1e-4));
    EXPECT_TRUE(covers(got.vegas.at(0),
                       (black_scholes(right, 105, 100, 0.25001) - black_scholes(right, 105, 100, 0.24999)) / 2e-5,
                       1e-2));
  }
}

TEST(PricingTruth, GeometricAsianOnUnevenDates) {
  const std::vector dates{0.05, 0.1, 0.4, 0.45, 0.5, 1.2, 1.5};
  const Option option{.strike = 98, .average = Average::geometric};
  EXPECT_TRUE(covers(value_of(kOneAsset, dates, option).price, geometric_asian_call(dates, 98), 2e-3));
  EXPECT_TRUE(covers(value_of(kOneAsset, dates, option, {.points = Points::pseudo_random}).price,
                     geometric_asian_call(dates, 98), 2e-2));
}

TEST(PricingTruth, ParityOfPutsAndCallsAndOfKnocks) {
  const auto price = [](const Option& option) { return value_of(kThreeAssets, even_dates(4), option).price.value; };
  const double forward = (100 + 90 * std::exp(-0.01) + 110 * std::exp(-0.04)) / 3;
  EXPECT_NEAR(price({Right::call, 97}) - price({Right::put, 97}), forward - 97 * std::exp(-0.03), 3e-3);
  const double out = price({.strike = 97, .barrier = Barrier{Knock::up_and_out, 120}});
  EXPECT_GT(out, 1);
  EXPECT_NEAR(out + price({.strike = 97, .barrier = Barrier{Knock::up_and_in, 120}}), price({Right::call, 97}), 1e-12);
}

/// By Margrabe's formula (1978), for each pair: so every correlation counts.
TEST(PricingTruth, ExchangeOptions) {
  const Market& market = kThreeAssets;
  for (std::size_t a = 0; a < 3; ++a) {
    const std::size_t b = (a + 1) % 3;
    Option option{.weights = {0, 0, 0}};
    option.weights[a] = 1;
    option.weights[b] = -1;
    const double first = market.volatilities[a];
    const double second = market.volatilities[b];
    const double volatility =
        std::sqrt(first * first + second * second - 2 * market.correlations[3 * a + b] * first * second);
    const auto held = [&](std::size_t k) { return market.spots[k] * std::exp(-market.dividends[k]); };
    EXPECT_TRUE(
        covers(value_of(market, {1}, option).price, black_price(Right::call, held(a), held(b), 1, volatility), 5e-3));
  }
}

TEST(PricingTruth, TwinAssetsAndCertainOnes) {
  const Market twins{{100, 100}, {0.25, 0.25}, {1, 1, 1, 1}, 0.05, {0.02, 0.02}};
  EXPECT_TRUE(covers(value_of(twins, {1}, Option{.strike = 90, .underlying = Underlying::worst_of}).price,
                     black_scholes(Right::call, 90), 2e-3));
  const Market still{.spots = {50, 70}, .volatilities = {0, 0}};
  const Autocallable note{.notional = 10, .calls = {{1.0 / 3, 1.01, 0.1}, {0.6667, 1, 0.25}}};
  const Estimate called = value_of(still, even_dates(3), note).price;
  EXPECT_EQ(called.value, 12.5);
  EXPECT_EQ(called.standard_error, 0);
  EXPECT_NEAR(
      value_of(still, {1}, Autocallable{.references = {100, 100}, .barrier = 0.5, .final_coupon = 0.1}).price.value,
      0.6, 1e-15);
}

/// The bounds are 3.7 deviations of the count. With Sobol points the weight of one path makes the error a little wide.
TEST(PricingTruth, TheStandardErrorCoversAsOftenAsItShould) {
  const std::vector<double> dates = even_dates(4);
  const double truth = geometric_asian_call(dates, 100);
  Pricer pricer(Device::cpu({.threads = 1}));
  for (const Points points : {Points::sobol, Points::pseudo_random}) {
    int covered = 0;
    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
      const Estimate got =
          pricer
              .price(
                  kOneAsset, dates, Option{.strike = 100, .average = Average::geometric},
                  by_monte_carlo({.paths = 4096, .seed = Seed{seed / 2}, .stream = Stream{seed % 2}, .points = points}))
              .price;
      covered += std::abs(got.value - truth) <= 1.96 * got.standard_error ? 1 : 0;
    }
    EXPECT_GE(covered, 925);
    EXPECT_LE(covered, points == Points::sobol ? 995 : 975);
  }
}

TEST(PricingTruth, PathsDoubleUntilTheToleranceIsMet) {
  const Valuation met = value_of(kOneAsset, {1}, Option{.strike = 100}, {.tolerance = 2e-4, .convergence = true});
  EXPECT_TRUE(covers(met.price, black_scholes(Right::call, 100), 2e-4));
  EXPECT_GT(met.convergence.rbegin()[1].price.standard_error, 2e-4);
  EXPECT_EQ(met.paths, 2 * met.convergence.rbegin()[1].paths);
  EXPECT_TRUE(met.meets_tolerance && met.warnings.empty());
  const Valuation missed = value_of(kOneAsset, {1}, Option{.strike = 100}, {.paths = 99'990, .tolerance = 1e-9});
  EXPECT_EQ(missed.paths, 100'000U);
  EXPECT_FALSE(missed.meets_tolerance);
  EXPECT_NE(missed.warnings.back().find("above the tolerance"), std::string::npos);
}

TEST(PricingTruth, AgreesWithQuantLib) {
#if defined(WARPDICE_HAS_QUANTLIB)
  const quantlib::Call call{100, 102, 0.25, 0.05, 0.02, 12, 30};
  const std::vector<double> dates = even_dates(12);
  EXPECT_NEAR(black_scholes(Right::call, 102), quantlib::european(call), 1e-11);
  EXPECT_NEAR(geometric_asian_call(dates, 102), quantlib::geometric_asian(call), 1e-11);
  const quantlib::Estimate asian = quantlib::arithmetic_asian(call, 100'000, true);
  EXPECT_NEAR(value_of(kOneAsset, dates, Option{.strike = 102, .average = Average::arithmetic}).price.value,
              asian.value, 6 * asian.standard_error);
  // Broadie, Glasserman and Kou (1997) move the barrier to allow for the gaps between the dates.
  EXPECT_NEAR(value_of(kOneAsset, even_dates(50), Option{.strike = 102, .barrier = Barrier{Knock::down_and_out, 88}})
                  .price.value,
              quantlib::down_and_out(call, 88 * std::exp(-0.5826 * 0.25 / std::sqrt(50))), 0.03);
  // Its engine for two assets takes no dividends.
  const Market pair{{100, 100}, {0.25, 0.4}, {1, -0.3, -0.3, 1}, 0.05};
  for (const Underlying underlying : {Underlying::worst_of, Underlying::best_of}) {
    EXPECT_TRUE(covers(
        value_of(pair, {1}, Option{.strike = 102, .underlying = underlying}).price,
        quantlib::rainbow({100, 102, 0.25, 0.05, 0, 12, 30}, 0.4, -0.3, underlying == Underlying::worst_of), 5e-3));
  }
#else
  GTEST_SKIP() << "QuantLib is not installed";
#endif
}

TEST(PricingErrors, NameTheField) {
  const auto with = [](auto field, const auto& value) {
    Market market = kThreeAssets;
    market.*field = value;
    return [market] { value_of(market, {1}, Option{.strike = 1}); };
  };
  using List = std::vector<double>;
  EXPECT_TRUE(refuses(with(&Market::spots, List{}), "the number of spots must be from 1 to 1024"));
  EXPECT_TRUE(refuses(with(&Market::spots, List{1, 0, 1}), "spots[1] must be positive"));
  EXPECT_TRUE(refuses(with(&Market::volatilities, List{0.1, 0.1, -0.1}), "volatilities[2] must not be negative"));
  EXPECT_TRUE(refuses(with(&Market::dividends, List{0}), "dividends must have a number for each of the 3"));
  EXPECT_TRUE(refuses(with(&Market::rate, HUGE_VAL), "rate must be finite"));
  EXPECT_TRUE(refuses(with(&Market::correlations, List{1, 0.9, -0.9, 0.9, 1, 0.9, -0.9, 0.9, 1}), "semi-definite"));
  EXPECT_TRUE(refuses(with(&Market::correlations, List{1, 0.5, 0, 0.4, 1, 0, 0, 0, 1}), "symmetric"));
  EXPECT_TRUE(refuses(with(&Market::correlations, List{1, NAN, 0, 0, 1, 0, 0, 0, 1}), "symmetric"));
  EXPECT_TRUE(refuses(with(&Market::correlations, List{1, 0, 0, 0, 2, 0, 0, 0, 1}), "correlations[1][1] must be 1"));
  EXPECT_TRUE(refuses(with(&Market::spots, List{1e308, 1e308, 1e308}), "not finite"));
  EXPECT_TRUE(refuses([] { value_of(kOneAsset, {1, 1}, Option{.strike = 1}); }, "dates must rise, got dates[1]"));
  EXPECT_TRUE(
      refuses([] { value_of(kOneAsset, {1}, Autocallable{.calls = {{0.5, 1, 0}}}); }, "contract.calls[0].date"));
  EXPECT_TRUE(refuses([] { value_of(kOneAsset, {1}, Option{}); }, "contract.strike must be given"));
  EXPECT_TRUE(refuses([] { value_of(kOneAsset, {1}, Option{.strike = -1}); }, "contract.strike"));
  EXPECT_TRUE(refuses([] { value_of(kOneAsset, {1}, Option{.strike = 1}, {.paths = 0}); }, "paths must be from 1"));
  EXPECT_TRUE(refuses([] { value_of(kOneAsset, {1}, Option{.strike = 1}, {.replicas = 1, .tolerance = 1}); },
                      "replicas must be from 2"));
}

}  // namespace
}  // namespace warpdice::testing
