// Calibration: fits are priced again by other methods, and bad quotes are named.
#include <gtest/gtest.h>

#include <algorithm>

#include "pricing/market/validation.hpp"
#include "tests/pricing/smiles.hpp"

namespace warpdice::calibration_tests {
namespace {

using namespace pricing;
using testing::forward_of;
using testing::heston_smile;
using testing::quotes_from;
using testing::repriced_volatility;
using testing::ssvi_smile;
using testing::SweepDraws;
using Quotes = std::vector<OptionQuote>;

const Market kRates{.spots = {100}, .rate = 0.03, .dividends = {0.01}};
const std::vector<double> kMaturities{1.0 / 12, 1.0 / 6, 0.25, 0.5, 0.75, 1, 1.5, 2};

Quotes index_quotes(int strikes = 9) { return quotes_from(kRates, kMaturities, strikes, 2, ssvi_smile(0.2, 1, -0.6)); }

Heston realistic_heston(SweepDraws& draw) {
  return {draw.scale(0.01, 0.3), draw.scale(0.2, 8), draw.scale(0.01, 0.3), draw.scale(0.1, 1.5), draw.even(-0.9, 0.5)};
}

OptionQuote as_price(OptionQuote quote, Right right) {
  quote.right = right;
  quote.price = std::exp(-0.03 * quote.maturity) * black_price(right, forward_of(kRates, quote.maturity), quote.strike,
                                                               quote.maturity, quote.volatility.value_or(0));
  quote.volatility.reset();
  return quote;
}

void shift(OptionQuote& quote, double by) { quote.volatility = quote.volatility.value_or(0) + by; }

TEST(SurfaceFit, IsPricedAgainByAnotherSolver) {
  const Market carry{.spots = {30}, .dividends = {0.02}, .rate_curve = Curve{{0.25, 1, 2}, {0.35, 0.3, 0.22}}};
  const std::vector<double> days_to_decades{1 / 365.0, 7 / 365.0, 0.25, 2, 30};
  for (const auto& [market, quotes] :
       {std::pair{kRates, quotes_from(kRates, kMaturities, 9, 3, heston_smile({0.04, 1.5, 0.05, 0.6, -0.7}))},
        {carry, quotes_from(carry, kMaturities, 5, 1.3, ssvi_smile(0.15, 0.8, 0.5))},
        {kRates, quotes_from(kRates, days_to_decades, 11, 2.5, ssvi_smile(0.2, 1, -0.6))},
        {kRates, quotes_from(kRates, {0.1, 1}, 41, 2, ssvi_smile(1.2, 1, 0.1))},
        {kRates, quotes_from(kRates, {1}, 1, 0, ssvi_smile(0.01, 0, 0))}}) {
    const Calibration fit = calibrate(market, quotes);
    EXPECT_LT(fit.max_error, 3e-5);
    EXPECT_TRUE(fit.arbitrage.empty());
    EXPECT_LE(fit.market.surfaces.at(0).volatilities.size(), 4000);
    for (std::size_t k = 0; k < quotes.size(); k += 1 + quotes.size() / 6) {
      EXPECT_NEAR(repriced_volatility(fit.market, quotes[k]), fit.quotes[k].volatility,
                  std::clamp(fit.solver_error, 1e-5, 4e-5))
          << k << " of " << quotes.size();
    }
  }
}

TEST(SurfaceFit, IsPricedAgainByMonteCarlo) {
  const Quotes quotes = quotes_from(kRates, {0.25, 0.5, 1}, 7, 2, ssvi_smile(0.2, 1, -0.6));
  const Calibration fit = calibrate(kRates, quotes);
  Pricer pricer(Device::cpu());
  for (const std::size_t k : {3U, 8U, 19U}) {
    const Valuation call = pricer.price(fit.market, {quotes[k].maturity}, Option{.strike = quotes[k].strike},
                                        {.paths = 1 << 16, .seed = Seed{1}, .method = Method::monte_carlo});
    EXPECT_NEAR(call.price.value, fit.quotes[k].quoted_price, 4 * call.error) << k;
    EXPECT_LT(call.error, 0.01 * call.price.value) << k;
  }
}

TEST(SurfaceFit, MeetsRealisticSmilesWithBoundedRows) {
  SweepDraws draw(1);
  for (int round = 0; round < 40; ++round) {
    const Market market{.spots = {draw.scale(1, 5000)}, .rate = draw.even(-0.01, 0.08), .dividends = {0.02}};
    const Heston model = realistic_heston(draw);
    const Quotes quotes = quotes_from(market, kMaturities, 9, draw.even(1.5, 3), heston_smile(model));
    const Calibration fit = calibrate(market, quotes);
    EXPECT_LT(fit.max_error, 3e-5) << round;
    const double largest = std::ranges::max(fit.quotes, {}, &FittedQuote::volatility).volatility;
    EXPECT_LT(std::ranges::max(fit.market.surfaces.at(0).volatilities), 3 * largest) << round;
  }
}

TEST(SurfaceFit, AFlatSmileGivesAFlatSurface) {
  const Calibration fit = calibrate(kRates, quotes_from(kRates, kMaturities, 9, 2, ssvi_smile(0.2, 0, 0)));
  const auto [least, most] = std::ranges::minmax(fit.market.surfaces.at(0).volatilities);
  EXPECT_NEAR(least, 0.2, 1e-3);
  EXPECT_NEAR(most, 0.2, 1e-3);
}

TEST(SurfaceFit, ANarrowExpiryDoesNotSpoilAWideOneJustAfterIt) {
  Quotes quotes = quotes_from(kRates, {0.24, 0.99}, 3, 0.5, ssvi_smile(0.2, 1, -0.6));
  std::ranges::copy(quotes_from(kRates, {0.25, 1}, 15, 3, ssvi_smile(0.2, 1, -0.6)), std::back_inserter(quotes));
  const Calibration fit = calibrate(kRates, quotes);
  EXPECT_LT(fit.max_error, 3e-5);
  EXPECT_LT(std::ranges::max(fit.market.surfaces.at(0).volatilities), 1.2);
}

TEST(SurfaceFit, SmoothsNoise) {
  const Quotes truth = index_quotes(41);
  Quotes noisy = truth;
  SweepDraws draw(2);
  std::ranges::for_each(noisy, [&](OptionQuote& quote) { shift(quote, draw.even(-0.004, 0.004)); });
  const Calibration fit = calibrate(kRates, noisy);
  double squares = 0;
  for (std::size_t k = 0; k < truth.size(); ++k) {
    squares += std::pow(fit.quotes[k].volatility - truth[k].volatility.value_or(0), 2);
  }
  // The noise's own root mean square is 0.0023.
  EXPECT_LT(std::sqrt(squares / static_cast<double>(truth.size())), 0.0013);
  EXPECT_GT(std::ranges::min(fit.market.surfaces.at(0).volatilities), 0.08);
  EXPECT_LT(std::ranges::max(fit.market.surfaces.at(0).volatilities), 1);
  EXPECT_NEAR(repriced_volatility(fit.market, noisy[300]), fit.quotes[300].volatility, 3e-5);
}

OptionQuote with_spread(OptionQuote quote, double half_spread) {
  quote.bid_volatility = quote.volatility.value_or(0) - half_spread;
  quote.ask_volatility = quote.volatility.value_or(0) + half_spread;
  return quote;
}

TEST(SurfaceFit, AWideSpreadGivesWayToANarrowOne) {
  for (const auto& [early, late] :
       {std::pair{with_spread({28 / 365.0, 100, 0.22}, 0.04), with_spread({30 / 365.0, 100, 0.2}, 0.001)},
        {with_spread({28 / 365.0, 100, 0.22}, 0.001), with_spread({30 / 365.0, 100, 0.2}, 0.04)}}) {
    const Calibration fit = calibrate(kRates, Quotes{early, late});
    EXPECT_LE(std::abs(fit.quotes[0].error), early.ask_volatility.value_or(0) - 0.22);
    EXPECT_LE(std::abs(fit.quotes[1].error), late.ask_volatility.value_or(0) - 0.2);
    EXPECT_TRUE(fit.warnings.empty());
  }
}

TEST(SurfaceFit, StaysWithinTheSpreadsOfLiquidAndIlliquidExpiries) {
  SweepDraws draw(5);
  for (int round = 0; round < 30; ++round) {
    Quotes quotes;
    for (const double days : {21, 28, 30, 35, 58, 60}) {
      const double half_spread = days == 30 || days == 60 ? 0.001 : draw.scale(0.005, 0.04);
      const double bias = draw.even(-0.6, 0.6);
      const int strikes = static_cast<int>(draw.even(3, 14));
      for (OptionQuote quote : quotes_from(kRates, {days / 365}, strikes, draw.even(1, 2), ssvi_smile(0.2, 1, -0.6))) {
        shift(quote, half_spread * (bias + draw.even(-0.2, 0.2)));
        quotes.push_back(with_spread(quote, half_spread));
      }
    }
    const Calibration fit = calibrate(kRates, quotes);
    EXPECT_TRUE(fit.arbitrage.empty()) << round;
    EXPECT_EQ(fit.warnings, std::vector<std::string>{}) << round;
  }
}

TEST(SurfaceFit, StaysWithinTheSpreadsOfAChainWhoseWingsHaveNoBids) {
  SweepDraws draw(6);
  Quotes quotes =
      quotes_from(kRates, {1 / 365.0, 2 / 365.0, 7 / 365.0, 8 / 365.0, 0.25}, 41, 3, ssvi_smile(0.15, 1.1, -0.75));
  for (OptionQuote& quote : quotes) {
    quote = as_price(quote, quote.strike < 100 ? Right::put : Right::call);
    const double price = quote.price.value_or(0);
    quote.bid = std::max(price - (0.005 + 0.05 * price) * draw.even(0.3, 1), 0.0);
    quote.ask = price + (0.005 + 0.05 * price) * draw.even(0.3, 1);
  }
  EXPECT_EQ(calibrate(kRates, quotes).warnings, std::vector<std::string>{});
}

TEST(SurfaceFit, WeightsDecideBetweenMaturitiesAndTheMissIsNamed) {
  for (const std::size_t light : {0U, 1U}) {
    Quotes quotes{{0.5, 100, 0.4}, {1, 100, 0.2}};
    quotes[light].weight = 0.001;
    const Calibration fit = calibrate({.spots = {100}}, quotes);
    EXPECT_NEAR(fit.quotes[1 - light].error, 0, 3e-5);
    ASSERT_EQ(fit.warnings.size(), 1);
    EXPECT_TRUE(fit.warnings[0].starts_with("the fit misses quote " + std::to_string(light))) << fit.warnings[0];
  }
}

TEST(SurfaceFit, ASmileThatIsOffAsAWholeSpoilsNoOther) {
  for (const double by : {0.15, -0.07}) {
    Quotes quotes = index_quotes();
    for (std::size_t k = 36; k < 45; ++k) {
      shift(quotes[k], by);
    }
    const Calibration fit = calibrate(kRates, quotes);
    for (std::size_t k = 0; k < quotes.size(); ++k) {
      EXPECT_TRUE(k / 9 == 4 || std::abs(fit.quotes[k].error) < 2e-3)
          << k << " by " << by << ": " << fit.quotes[k].error;
    }
  }
}

TEST(SurfaceFit, PredictsQuotesWithoutWeight) {
  Quotes quotes = index_quotes();
  for (std::size_t k = 0; k < quotes.size(); ++k) {
    quotes[k].weight = k == 4 || k / 9 == 4 ? 0 : 1;
  }
  const Calibration fit = calibrate(kRates, quotes);
  EXPECT_EQ(fit.market.surfaces.at(0).times.size(), 7);
  for (const std::size_t k : {4U, 37U, 42U}) {
    EXPECT_FALSE(fit.quotes[k].is_fitted);
    EXPECT_LT(std::abs(fit.quotes[k].error), 0.004);
    EXPECT_NEAR(repriced_volatility(fit.market, quotes[k]), fit.quotes[k].volatility, 3e-5);
  }
}

TEST(HestonFit, FindsTheParameters) {
  SweepDraws draw(3);
  for (int round = 0; round < 40; ++round) {
    const Heston truth = realistic_heston(draw);
    const Quotes quotes = quotes_from(kRates, kMaturities, 5, 2, heston_smile(truth));
    const Heston found = calibrate(kRates, quotes, SmileModel::heston).market.heston.at(0);
    for (const auto member : {&Heston::v0, &Heston::kappa, &Heston::theta, &Heston::xi, &Heston::rho}) {
      EXPECT_NEAR(found.*member, truth.*member, 1e-5) << round;
    }
  }
}

TEST(QuoteArbitrage, OneBadQuoteIsNamedAndTheRestAreMet) {
  for (const SmileModel model : {SmileModel::local_volatility, SmileModel::heston}) {
    for (const auto& [bad, by] : {std::pair{40U, 0.05}, {40U, -0.05}, {4U, 0.05}, {71U, 0.1}, {63U, -0.1}}) {
      Quotes quotes = quotes_from(kRates, kMaturities, 9, 2, heston_smile({0.04, 1.5, 0.05, 0.4, -0.6}));
      shift(quotes[bad], by);
      const Calibration fit = calibrate(kRates, quotes, model);
      ASSERT_FALSE(fit.arbitrage.empty()) << bad;
      for (const Arbitrage& arbitrage : fit.arbitrage) {
        EXPECT_EQ(std::ranges::count(arbitrage.quotes, bad), 1) << arbitrage.message;
        const std::string blame = "quote " + std::to_string(bad) + (by > 0 ? " is too high" : " is too low");
        // Quote 63 is in one butterfly alone, which any of the three could have caused.
        EXPECT_TRUE(bad == 63 || arbitrage.message.find(blame) != std::string::npos) << arbitrage.message;
      }
      for (std::size_t k = 0; k < quotes.size(); ++k) {
        EXPECT_NEAR(fit.quotes[k].error, k == bad ? -by : 0, k == bad ? 2e-3 : 3e-5) << k << " beside " << bad;
      }
    }
  }
}

TEST(QuoteArbitrage, ALowQuoteTakesTheBlameForItsNeighbours) {
  const Quotes quotes{{1, 80, 0.26},  {1, 90, 0.23},  {1, 95, 0.215}, {1, 100, 0.1},
                      {1, 105, 0.19}, {1, 110, 0.18}, {1, 120, 0.17}};
  const Calibration fit = calibrate({.spots = {100}}, quotes);
  ASSERT_EQ(fit.arbitrage.size(), 1);
  EXPECT_NE(fit.arbitrage[0].message.find("quote 3 is too low"), std::string::npos) << fit.arbitrage[0].message;
}

TEST(QuoteArbitrage, AQuoteThatIsLeftOutTakesTheBlameInATie) {
  const Calibration fit = calibrate({.spots = {100}}, Quotes{{1, 80, 0.026}, {1, 90, 0.23}, {1, 100, 0.15}});
  ASSERT_EQ(fit.arbitrage.size(), 1);
  EXPECT_NE(fit.arbitrage[0].message.find("quote 0 is too low"), std::string::npos) << fit.arbitrage[0].message;
}

TEST(QuoteArbitrage, PlaceholdersAreNoQuotes) {
  for (const double placeholder : {0.0, 1e-5}) {
    Quotes quotes = index_quotes();
    for (std::size_t k = 4; k < quotes.size(); k += 10) {
      quotes[k] = k % 4 == 0 ? as_price(quotes[k], Right::call) : quotes[k];
      (k % 4 == 0 ? quotes[k].price : quotes[k].volatility) = placeholder;
    }
    const Calibration fit = calibrate(kRates, quotes);
    EXPECT_TRUE(fit.arbitrage.empty());
    EXPECT_EQ(std::ranges::count(fit.quotes, false, &FittedQuote::is_fitted), 7);
    EXPECT_LT(fit.max_error, 3e-5);
  }
}

OptionQuote call_quote(double maturity, double strike, double price, double half_spread = 0) {
  return {.maturity = maturity,
          .strike = strike,
          .right = Right::call,
          .bid = price - half_spread,
          .ask = price + half_spread};
}

TEST(QuoteArbitrage, EachKindIsToldApart) {
  using enum ArbitrageKind;
  const OptionQuote sound = call_quote(1, 100, 8);
  const OptionQuote put{.maturity = 1, .strike = 100, .price = 7, .right = Right::put};
  for (const auto& [quotes, kind, count] :
       {std::tuple{Quotes{sound, call_quote(1, 80, 19)}, bounds, 1},
        {{sound, call_quote(1, 80, 101)}, bounds, 1},
        {{sound, call_quote(1, 110, 4, -0.1)}, bounds, 1},
        {{sound, put}, parity, 2},
        {{sound, call_quote(1, 110, 8.5)}, call_spread, 2},
        {{sound, call_quote(1, 90, 18.5)}, call_spread, 2},
        {{call_quote(1, 90, 12), sound, call_quote(1, 110, 3.5)}, butterfly, 3},
        {{sound, call_quote(2, 100, 7.5)}, calendar_spread, 2},
        {{sound, call_quote(2, 95, 10), call_quote(2, 105, 5)}, calendar_spread, 3}}) {
    const Calibration fit = calibrate({.spots = {100}}, quotes);
    ASSERT_EQ(fit.arbitrage.size(), 1) << quotes.back().strike;
    EXPECT_EQ(fit.arbitrage[0].kind, kind) << fit.arbitrage[0].message;
    EXPECT_EQ(fit.arbitrage[0].quotes.size(), count) << fit.arbitrage[0].message;
  }
  // The middles' butterfly costs more to trade than it gains.
  const Quotes wide{call_quote(1, 90, 12, 0.2), call_quote(1, 100, 8, 0.2), call_quote(1, 110, 3.5, 0.2)};
  EXPECT_TRUE(calibrate({.spots = {100}}, wide).arbitrage.empty());
}

TEST(QuoteChecks, PricesInAnyOrderGiveTheSameFit) {
  const Quotes volatilities = index_quotes();
  Quotes prices;
  for (std::size_t k = volatilities.size(); k-- > 0;) {
    prices.push_back(as_price(volatilities[k], k % 2 == 0 ? Right::call : Right::put));
  }
  const Calibration fit = calibrate(kRates, prices);
  for (std::size_t k = 0; k < prices.size(); ++k) {
    EXPECT_NEAR(fit.quotes[k].volatility, volatilities[prices.size() - 1 - k].volatility.value_or(0), 3e-5);
    EXPECT_NEAR(fit.quotes[k].price, prices[k].price.value_or(0), 1e-3);
  }
}

TEST(QuoteChecks, RefuseWhatCannotBeHonoured) {
  const OptionQuote sound{1, 100, 0.2};
  for (const OptionQuote& quote : {OptionQuote{1, 100, 20},
                                   {-1, 100, 0.2},
                                   {NAN, 100, 0.2},
                                   {365, 100, 0.2},
                                   {1, -1, 0.2},
                                   {1, 100, NAN},
                                   {1, 100, {}, 8},
                                   {.maturity = 1, .strike = 90, .volatility = 0.2, .weight = -1}}) {
    EXPECT_THROW(calibrate(kRates, Quotes{sound, quote}), InvalidArgument);
  }
  EXPECT_THROW(calibrate(kRates, {}), InvalidArgument);
  EXPECT_THROW(calibrate(kRates, Quotes{{1, 1.05, 0.2}}), InvalidArgument);
  EXPECT_THROW(calibrate({.spots = {100, 90}}, Quotes{sound}), InvalidArgument);
  EXPECT_THROW(calibrate({.spots = {100}, .rate = 3}, Quotes{sound}), InvalidArgument);
  EXPECT_THROW(calibrate({.spots = {100}, .cash_dividends = {{{0.5}, {1}}}}, Quotes{sound}), InvalidArgument);
  EXPECT_NO_THROW(calibrate({.spots = {100}, .cash_dividends = {{{1.5}, {1}}}}, Quotes{sound}));
}

TEST(QuoteChecks, WildQuotesStillGiveAMarketThatPrices) {
  SweepDraws draw(4);
  for (int round = 0; round < 30; ++round) {
    Quotes quotes{{1, 100, 0.2}};
    for (int k = 0; k < round % 10; ++k) {
      quotes.push_back({k % 2 == 0 ? 1 : draw.scale(1e-4, 50), draw.scale(50, 200), draw.scale(0.01, 2.9)});
    }
    const Calibration fit =
        calibrate(kRates, quotes, round % 4 == 0 ? SmileModel::heston : SmileModel::local_volatility);
    EXPECT_TRUE(std::isfinite(fit.max_error)) << round;
    EXPECT_NO_THROW(check_market(fit.market)) << round;
  }
}

}  // namespace
}  // namespace warpdice::calibration_tests
