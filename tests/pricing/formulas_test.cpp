// The closed forms and their Greeks, against published values, plain references and QuantLib.
#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <numbers>

#include "bench/pricing/quantlib.hpp"
#include "bench/pricing/quantlib_formulas.hpp"
#include "pricing/market/inputs.hpp"
#include "tests/pricing/smiles.hpp"
#include "warpdice/pricing/black.hpp"

namespace warpdice::formula_tests {
namespace {

using namespace pricing;
using formulas::normal_cdf;
using formulas::normal_density;
using testing::SweepDraws;

Valuation by_formula(const Market& market, const std::vector<double>& dates, const Option& option,
                     bool greeks = false) {
  return Pricer(Device::cpu()).price(market, dates, option, {.greeks = greeks, .method = Method::closed_form});
}

double formula_price(const Market& market, const std::vector<double>& dates, const Option& option) {
  return by_formula(market, dates, option).price.value;
}

Barrier continuous(Knock knock, double level) { return {knock, level, {}, Monitoring::continuously}; }

const Market kPlain{.spots = {100}, .volatilities = {0.25}, .rate = 0.05, .dividends = {0.02}};
const Curve kRates{{0.3, 0.8, 3}, {0.02, 0.035, 0.03}}, kYields{{0.5, 2}, {0.03, 0.01}};

TEST(BlackOverArrays, IsAccurateWhereItsTermsCancel) {
  // These are from mpmath, with 40 digits.
  EXPECT_NEAR(black_price(Right::call, 1, 1.0001, 1, 1e-4) / 8.33275691239095772e-6, 1, 1e-14);
  EXPECT_NEAR(black_price(Right::call, 1, 3, 1, 0.05) / 1.04141182565138512e-109, 1, 1e-12);
  EXPECT_NEAR(black_price(Right::call, 1, 1e6, 1, 6) / 0.700141303761500042, 1, 1e-15);
  EXPECT_NEAR(black_price(Right::put, 1, 1, 1, 1e-9) / 3.98942280401432703e-10, 1, 1e-15);
}

TEST(BlackOverArrays, InvertsToRoundingOverTheWholeRange) {
  SweepDraws draw(1);
  for (int round = 0; round < 20'000; ++round) {
    const double deviation = draw.scale(1e-9, 10);
    const Right right = round % 2 == 0 ? Right::call : Right::put;
    const double strike = round % 9 == 0 ? 1 : std::exp(formulas::sign_of(right) * deviation * draw.scale(1e-6, 30));
    const double price = black_price(right, 1, strike, 1, deviation);
    const double sensitivity = std::max(deviation, price / formulas::deviation_vega(1, strike, deviation));
    ASSERT_NEAR(implied_volatility(right, 1, strike, 1, price), deviation, 5e-15 * sensitivity) << strike;
  }
}

TEST(BlackOverArrays, BroadcastsDiscountsAndChecksFirst) {
  const std::vector rights{Right::call, Right::put, Right::put};
  const std::vector<double> one{1};
  const std::vector<double> forward{100};
  const std::vector<double> strikes{90, 100, 120};
  const std::vector<double> discount{0.9};
  const BlackOptions options{rights, forward, strikes, one, discount};
  std::vector<double> prices(3);
  black_price(options, std::vector{0.2}, prices);
  EXPECT_EQ(prices[2], 0.9 * black_price(Right::put, 100, 120, 1, 0.2));
  const std::vector<double> before = prices;
  EXPECT_THROW(black_price(options, std::vector{0.3, 0.3, -0.3}, prices), InvalidArgument);
  EXPECT_THROW(black_price(options, std::vector{0.3, 0.3}, prices), InvalidArgument);
  EXPECT_EQ(prices, before);
  prices[1] = 90;
  implied_volatility(options, prices, prices);
  EXPECT_NEAR(prices[0], 0.2, 1e-15);
  EXPECT_TRUE(std::isnan(prices[1]));
}

TEST(ClosedForms, EuropeanGreeksAreWithinTheirErrors) {
  SweepDraws draw(2);
  for (int round = 0; round < 300; ++round) {
    const double spot = draw.scale(0.01, 1e4);
    const double volatility = draw.scale(1e-3, 4);
    const double maturity = draw.scale(1e-3, 30);
    const double rate = draw.even(-0.03, 0.1);
    const double deviation = volatility * std::sqrt(maturity);
    const double d2 = draw.even(-3, 3);
    const double d1 = d2 + deviation;
    const double paid = spot * std::exp(-d2 * deviation - deviation * deviation / 2);
    const Valuation call = by_formula({.spots = {spot}, .volatilities = {volatility}, .rate = rate}, {maturity},
                                      {.strike = paid * std::exp(rate * maturity)}, true);
    const double vega = spot * normal_density(d1) * std::sqrt(maturity);
    const auto check = [&](const std::optional<Estimate>& greek, double truth, double size) {
      const auto [value, error] = greek.value_or(Estimate{NAN, NAN});
      EXPECT_NEAR(value, truth, error) << "round " << round;
      EXPECT_LT(error, 1e-7 * size) << "round " << round;
    };
    check(call.price, spot * normal_cdf(d1) - paid * normal_cdf(d2), 1e-5 * spot);
    check(call.deltas.at(0), normal_cdf(d1), 1);
    check(call.gammas.at(0), normal_density(d1) / (spot * deviation), 100 / (spot * std::min(deviation, 1.0)));
    check(call.vegas.at(0), vega, spot);
    check(call.rho, maturity * paid * normal_cdf(d2), spot);
    check(call.theta, -vega * volatility / (2 * maturity) - rate * paid * normal_cdf(d2), spot);
  }
}

TEST(ClosedForms, HoldAtTheEdges) {
  const double forward = 100 * std::exp(-0.02);
  const double paid = 90 * std::exp(-0.05);
  Market still = kPlain;
  still.volatilities = {0};
  EXPECT_NEAR(formula_price(still, {1}, {.strike = 90}), forward - paid, 1e-12);
  EXPECT_NEAR(formula_price(kPlain, {1}, {.strike = 0}), forward, 1e-12);
  EXPECT_EQ(formula_price(kPlain, {0}, {.right = Right::put, .strike = 110, .quantity = -2}), -20);
  EXPECT_NEAR(formula_price({.spots = {100}, .volatilities = {4.9}}, {100}, {.strike = 90}), 100, 1e-12);
  EXPECT_NEAR(formula_price(kPlain, {1}, {.strike = -90, .weights = {-1}}),
              formula_price(kPlain, {1}, {.right = Right::put, .strike = 90}), 1e-12);
  for (const double volatility : {0.0, 1e-200, 1e-9}) {
    still.volatilities = {volatility};
    EXPECT_EQ(formula_price(still, {1}, {.strike = 90, .barrier = continuous(Knock::up_and_out, 103)}), 0);
    EXPECT_NEAR(formula_price(still, {1}, {.strike = 90, .barrier = continuous(Knock::up_and_out, 103.1)}),
                forward - paid, 1e-12);
  }
  EXPECT_NEAR(formula_price(kPlain, {1}, {.strike = 90, .barrier = continuous(Knock::down_and_in, 0)}), 0, 1e-12);
  const Valuation none =
      by_formula(kPlain, {0.5, 1}, {.strike = 90, .average = Average::arithmetic, .quantity = 0}, true);
  EXPECT_EQ(none.price.value, 0);
  EXPECT_EQ(none.gammas.at(0).value, 0);
  const Valuation strict = Pricer(Device::cpu()).price(kPlain, {1}, Option{.strike = 90}, {.tolerance = 1e-20});
  EXPECT_FALSE(strict.meets_tolerance);
}

/// By Simpson's rule on the density of the paths that survive, in the logarithm of the price.
double knock_out_by_density(const Option& option, const Barrier& barrier) {
  const double drift = 0.03 - 0.25 * 0.25 / 2;
  const double level = std::log(barrier.level / 100);
  const double reflection = barrier.watch == Monitoring::continuously ? std::exp(2 * drift * level / 0.0625) : 0;
  constexpr int kPoints = 40'000;
  const double step = (barrier.knock == Knock::down_and_out ? 3.0 : -3.0) / kPoints;
  double sum = 0;
  for (int k = 0; k <= kPoints; ++k) {
    const double x = level + k * step;
    const double density =
        normal_density((x - drift) / 0.25) - reflection * normal_density((x - 2 * level - drift) / 0.25);
    const double payoff = std::max(formulas::sign_of(option.right) * (100 * std::exp(x) - option.strike), 0.0);
    sum += (k % kPoints == 0 ? 1 : 2 + 2 * (k % 2)) * density / 0.25 * payoff;
  }
  return std::exp(-0.05) * sum * std::abs(step) / 3;
}

TEST(ClosedForms, BarriersMatchTheDensityOfSurvivors) {
  for (int kind = 0; kind < 24; ++kind) {
    const bool is_down = kind % 2 == 0;
    Barrier barrier{is_down ? Knock::down_and_out : Knock::up_and_out,
                    is_down ? 90.0 : 115.0,
                    {},
                    kind / 2 % 2 == 0 ? Monitoring::continuously : Monitoring::on_dates};
    Option option{.right = kind / 4 % 2 == 0 ? Right::call : Right::put, .strike = 80.0 + 22 * (kind >> 3)};
    const double plain = formula_price(kPlain, {1}, option);
    const double out = knock_out_by_density(option, barrier);
    option.barrier = barrier;
    EXPECT_NEAR(formula_price(kPlain, {1}, option), out, 1e-6) << kind;
    barrier.knock = is_down ? Knock::down_and_in : Knock::up_and_in;
    option.barrier = barrier;
    EXPECT_NEAR(formula_price(kPlain, {1}, option), plain - out, 1e-6) << kind;
  }
}

/// On a square grid of two independent normal variables.
double pair_by_grid(const Market& market, const Option& option) {
  constexpr int kReach = 500;
  constexpr double kStep = 7.5 / kReach;
  const double rho = market.correlations[1];
  const auto part = [&](std::size_t asset, double z) {
    const double volatility = market.volatilities[asset];
    return option.weights[asset] * market.spots[asset] * std::exp(volatility * (z - volatility / 2));
  };
  double sum = 0;
  for (int row = -kReach; row <= kReach; ++row) {
    const double first = part(0, row * kStep);
    for (int column = -kReach; column <= kReach; column += 3) {
      const double second = part(1, kStep * (rho * row + std::sqrt(1 - rho * rho) * column));
      const double extreme =
          option.underlying == Underlying::best_of ? std::max(first, second) : std::min(first, second);
      const double level = option.underlying == Underlying::basket ? first + second : extreme;
      sum += std::max(formulas::sign_of(option.right) * (level - option.strike), 0.0) *
             std::exp(-kStep * kStep * (row * row + column * column) / 2);
    }
  }
  return sum * 3 * kStep * kStep / (2 * std::numbers::pi);
}

TEST(ClosedForms, TwoAssetsMatchAPlainGrid) {
  SweepDraws draw(3);
  for (int round = 0; round < 30; ++round) {
    const double rho = round % 5 == 0 ? (round % 2 == 0 ? 1 : -1) : draw.even(-0.99, 0.99);
    const Market market{.spots = {100, draw.even(70, 130)},
                        .volatilities = {round == 7 ? 0 : draw.even(0.1, 0.6), draw.even(0.1, 0.6)},
                        .correlations = {1, rho, rho, 1}};
    const bool is_spread = round % 4 == 0;
    const Option option{.right = round / 3 % 2 == 0 ? Right::call : Right::put,
                        .strike = round == 12 ? 0 : (is_spread ? draw.even(-20, 20) : draw.even(80, 170)),
                        .underlying = static_cast<Underlying>(round % 3),
                        .weights = {1, is_spread ? -1 : 0.9}};
    const Valuation valuation = by_formula(market, {1}, option);
    EXPECT_NEAR(valuation.price.value, pair_by_grid(market, option), 4e-3) << round;
    EXPECT_LT(valuation.error, 1e-9) << round;
  }
}

TEST(ClosedForms, BestAndWorstAddUpToTwoCalls) {
  for (const double rho : {-1.0, -0.999999, 0.3, 0.9999, 1.0}) {
    const Market market{.spots = {100, 93}, .volatilities = {0.2, 1.5}, .correlations = {1, rho, rho, 1}};
    const Valuation best = by_formula(market, {4}, {.strike = 97, .underlying = Underlying::best_of});
    const Valuation worst = by_formula(market, {4}, {.strike = 97, .underlying = Underlying::worst_of});
    EXPECT_NEAR(best.price.value + worst.price.value,
                black_price(Right::call, 100, 97, 4, 0.2) + black_price(Right::call, 93, 97, 4, 1.5),
                best.error + worst.error);
    // Margrabe's formula takes over at a strike of 0.
    EXPECT_NEAR(formula_price(market, {4}, {.strike = 1e-12, .weights = {1, -1}}),
                formula_price(market, {4}, {.weights = {1, -1}}), 1e-10);
  }
}

TEST(HestonFormula, GivesAndersensHardCalls) {
  const Market first{.spots = {100}, .heston = {{0.04, 0.5, 0.04, 1, -0.9}}};
  const Market second{.spots = {100}, .heston = {{0.04, 0.3, 0.04, 0.9, -0.5}}};
  for (const auto [strike, ten_years, fifteen_years] :
       {std::array{70.0, 35.849770, 37.169665}, {100, 13.084670, 16.649223}, {140, 0.295774, 5.138190}}) {
    EXPECT_NEAR(formula_price(first, {10}, {.strike = strike}), ten_years, 6e-7);
    EXPECT_NEAR(formula_price(second, {15}, {.strike = strike}), fifteen_years, 6e-7);
  }
}

/// Lewis's integral on a straight line, by the trapezoidal rule, for a forward of 1.
double heston_call_by_lewis(const Heston& model, double maturity, double strike) {
  const auto [v0, kappa, theta, xi, rho] = model;
  constexpr double kStep = 0.1;
  double sum = 0;
  double size = 1;
  for (int k = 0; size > 1e-14; ++k) {
    const std::complex<double> p(0.5, k * kStep);
    const auto beta = kappa - rho * xi * p;
    const auto d = std::sqrt(beta * beta - xi * xi * p * (p - 1.0));
    const auto g = (beta - d) / (beta + d);
    const auto decay = std::exp(-d * maturity);
    const auto exponent = kappa * theta * ((beta - d) * maturity - 2.0 * std::log((1.0 - g * decay) / (1.0 - g))) +
                          v0 * (beta - d) * (1.0 - decay) / (1.0 - g * decay);
    const auto term = std::exp(exponent / (xi * xi) + (1.0 - p) * std::log(strike)) / (p * (p - 1.0));
    sum += (k == 0 ? 0.5 : 1) * term.real();
    size = std::abs(term);
  }
  return 1 + sum * kStep / std::numbers::pi;
}

TEST(HestonFormula, MatchesAPlainIntegralOnHardCases) {
  const Heston usual{0.04, 1.5, 0.05, 0.6, -0.7};
  for (const auto& [model, maturity] : {std::pair{usual, 1 / 365.0},
                                        {usual, 40},
                                        {{0, 2, 0.09, 0.4, -0.5}, 0.5},
                                        {{0.09, 0, 0.04, 0.5, 0.3}, 2},
                                        {{0.2, 1, 0.2, 0.3, 1}, 1},
                                        {{0.2, 1, 0.2, 0.3, -1}, 1},
                                        {{0.3, 0.2, 0.5, 2, 0.8}, 10},
                                        {{2, 20, 1, 5, -0.3}, 3}}) {
    for (const double strike : {0.05, 0.97, 1.0, 1.02, 1.6, 20.0}) {
      const Valuation call = by_formula({.spots = {1}, .heston = {model}}, {maturity}, {.strike = strike});
      EXPECT_NEAR(call.price.value, heston_call_by_lewis(model, maturity, strike), 1e-10) << maturity << " " << strike;
    }
  }
  for (const double xi : {0.0, 1e-12}) {
    const double variance = 0.09 + (0.04 - 0.09) * (1 - std::exp(-2.0)) / 2;
    EXPECT_NEAR(formula_price({.spots = {1}, .heston = {{0.04, 2, 0.09, xi, -0.5}}}, {1}, {.strike = 1.1}),
                black_price(Right::call, 1, 1.1, 1, std::sqrt(variance)), 1e-12);
  }
  EXPECT_EQ(formula_price({.spots = {1}, .heston = {{0, 0, 0.04, 0.5, 0}}}, {1}, {.strike = 0.75}), 0.25);
}

TEST(HestonFormula, ReachesItsAccuracyEverywhere) {
  SweepDraws draw(4);
  const auto or_zero = [&](double value) { return draw.even(0, 1) < 0.07 ? 0 : value; };
  for (int round = 0; round < 3000; ++round) {
    const Heston model{or_zero(draw.scale(1e-4, 2)), or_zero(draw.scale(1e-3, 30)), or_zero(draw.scale(1e-4, 2)),
                       or_zero(draw.scale(1e-3, 5)), std::clamp(draw.even(-1.2, 1.2), -1.0, 1.0)};
    const double maturity = draw.scale(1e-4, 50);
    const double strike = round % 2 == 0 ? draw.scale(0.01, 100) : draw.scale(0.95, 1.05);
    ASSERT_LT(formulas::heston_time_value(model, maturity, strike, 1e-11).standard_error, 1e-9) << round;
  }
}

/// The market after `time`, with the forward rates where they were. Each new curve has a
/// node on each date.
Market market_after(const Market& market, std::span<const double> dates, double time) {
  const auto moved = [&](const ZeroRates& curve) {
    Curve result;
    for (const double date : dates.subspan(dates.front() == 0 ? 1 : 0)) {
      result.times.push_back(date - time);
      result.rates.push_back((curve.until(date) - curve.until(time)) / (date - time));
    }
    return result;
  };
  Market later = market;
  if (market.rate_curve) {
    later.rate_curve = moved(rates_of(market));
  }
  for (std::size_t asset = 0; asset < market.dividend_curves.size(); ++asset) {
    later.dividend_curves[asset] = moved(yields_of(market, asset));
  }
  return later;
}

void check_greeks_by_bumps(const Market& market, const std::vector<double>& dates, const Option& option) {
  const Valuation valuation = by_formula(market, dates, option, true);
  const Inputs inputs(market);
  const auto bumped = [&](std::size_t place, double by) {
    return formula_price(inputs.changed(place, by), dates, option);
  };
  Inputs::Gradient gradient(inputs.size());
  for (std::size_t place = 0; place < inputs.size(); ++place) {
    gradient[place] = (bumped(place, 1e-6) - bumped(place, -1e-6)) / 2e-6;
  }
  Valuation plain;
  inputs.report({&gradient, 1}, [](std::span<const double> one) { return Estimate{one[0]}; }, plain);
  ASSERT_EQ(valuation.sensitivities.size(), plain.sensitivities.size());
  for (std::size_t k = 0; k < plain.sensitivities.size(); ++k) {
    EXPECT_NEAR(valuation.sensitivities[k].derivative.value, plain.sensitivities[k].derivative.value, 1e-6)
        << plain.sensitivities[k].input;
  }
  for (std::size_t asset = 0; asset < market.spots.size(); ++asset) {
    EXPECT_NEAR(valuation.deltas.at(asset).value, plain.deltas[asset].value, 1e-6);
    EXPECT_NEAR(valuation.vegas.at(asset).value, plain.vegas[asset].value, 1e-6);
    EXPECT_NEAR(valuation.gammas.at(asset).value,
                (bumped(asset, 0.005) - 2 * valuation.price.value + bumped(asset, -0.005)) / 25e-6, 1e-7);
  }
  const auto price_after = [&](double time) {
    std::vector<double> left = dates;
    std::ranges::for_each(left, [&](double& date) { date -= date > 0 ? time : 0; });
    return formula_price(market_after(market, dates, time), left, option);
  };
  EXPECT_NEAR(valuation.theta.value_or(Estimate{}).value, (price_after(1e-5) - price_after(-1e-5)) / 2e-5, 1e-6);
}

TEST(ClosedForms, GreeksMatchBumpsOfEveryInput) {
  const Market curved{.spots = {100}, .volatilities = {0.3}, .rate_curve = kRates, .dividend_curves = {kYields}};
  check_greeks_by_bumps(curved, {1.2}, {.right = Right::put, .strike = 95, .quantity = -2});
  check_greeks_by_bumps(curved, {0, 0.4, 0.7, 1.5}, {.strike = 98, .weights = {1.1}, .average = Average::geometric});
  check_greeks_by_bumps(kPlain, {1}, {.strike = 95, .barrier = continuous(Knock::down_and_out, 99.9)});
  check_greeks_by_bumps(kPlain, {1},
                        {.right = Right::put, .strike = 105, .barrier = continuous(Knock::up_and_in, 115)});
  check_greeks_by_bumps({.spots = {100}, .rate_curve = kRates, .heston = {{0.04, 1.5, 0.05, 0.6, -0.7}}}, {1.2},
                        {.strike = 105});
  const Market pair{.spots = {100, 93},
                    .volatilities = {0.2, 0.35},
                    .correlations = {1, 0.4, 0.4, 1},
                    .rate_curve = kRates,
                    .dividend_curves = {kYields, kRates}};
  check_greeks_by_bumps(pair, {1.2}, {.strike = 5, .weights = {1, -1}});
  check_greeks_by_bumps(pair, {1.2}, {.right = Right::put, .strike = 97, .underlying = Underlying::worst_of});
}

TEST(ClosedForms, ApplyOnlyWhereTheyAreRight) {
  const Option american{.strike = 100, .exercise = Exercise::american};
  Market market{.spots = {100}, .volatilities = {0.25}, .rate = 0.05};
  EXPECT_EQ(formula_price(market, {1}, american), formula_price(market, {1}, {.strike = 100}));
  EXPECT_THROW(by_formula(market, {1}, {.right = Right::put, .strike = 100, .exercise = Exercise::american}),
               InvalidArgument);
  EXPECT_THROW(by_formula(kPlain, {1}, american), InvalidArgument);
  EXPECT_THROW(by_formula(market, {0.5, 1}, {.strike = 100, .average = Average::arithmetic}), InvalidArgument);
  EXPECT_THROW(by_formula(market, {0.5, 1}, {.strike = 100, .barrier = Barrier{Knock::up_and_out, 120}}),
               InvalidArgument);
  market.cash_dividends = {{{1}, {2}}};
  EXPECT_THROW(by_formula(market, {1}, {.strike = 100}), InvalidArgument);
  EXPECT_NO_THROW(by_formula(market, {0.9}, american));
  // The zero rates are positive, and the forward rate turns negative after 1.125 years.
  market = {.spots = {100}, .volatilities = {0.25}, .rate_curve = Curve{{1, 2}, {0.05, 0.01}}};
  EXPECT_NO_THROW(by_formula(market, {1.1}, american));
  EXPECT_THROW(by_formula(market, {1.2}, american), InvalidArgument);
  EXPECT_THROW(by_formula(market, {1.5}, {.strike = 100, .barrier = continuous(Knock::up_and_out, 120)}),
               InvalidArgument);
}

TEST(ClosedForms, MatchQuantLib) {
#if defined(WARPDICE_HAS_QUANTLIB)
  SweepDraws draw(5);
  for (int round = 0; round < 100; ++round) {
    const quantlib::Call call{100,
                              draw.scale(60, 160),
                              draw.even(0.05, 0.8),
                              draw.even(-0.02, 0.1),
                              draw.even(0, 0.06),
                              1 + round % 12,
                              static_cast<int>(draw.even(20, 200))};
    std::vector<double> dates;
    for (int date = 1; date <= call.dates; ++date) {
      dates.push_back(date * call.days_apart / 360.0);
    }
    Market market{.spots = {100}, .volatilities = {call.volatility}, .rate = call.rate, .dividends = {call.dividend}};
    const double level = draw.even(50, 99);
    EXPECT_NEAR(formula_price(market, dates, {.strike = call.strike}), quantlib::european(call), 1e-10);
    EXPECT_NEAR(formula_price(market, dates, {.strike = call.strike, .average = Average::geometric}),
                quantlib::geometric_asian(call), 1e-10);
    EXPECT_NEAR(
        formula_price(market, dates, {.strike = call.strike, .barrier = continuous(Knock::down_and_out, level)}),
        quantlib::down_and_out(call, level), 1e-9);
    const quantlib::HestonParameters model{draw.scale(0.02, 0.3), draw.scale(0.5, 5), draw.scale(0.02, 0.3),
                                           draw.scale(0.1, 0.8), draw.even(-0.8, 0.5)};
    market.volatilities.clear();
    market.heston = {{model[0], model[1], model[2], model[3], model[4]}};
    EXPECT_NEAR(
        formula_price(market, dates, {.strike = call.strike}),
        quantlib::heston_call({100, call.rate, call.dividend}, model, call.dates * call.days_apart, call.strike)(),
        1e-6);
    const double rho = draw.even(-0.95, 0.95);
    const Market pair{{100, 100}, {call.volatility, 0.3}, {1, rho, rho, 1}, call.rate, {call.dividend, call.dividend}};
    const Underlying underlying = round % 2 == 0 ? Underlying::worst_of : Underlying::best_of;
    EXPECT_NEAR(formula_price(pair, dates, {.strike = call.strike, .underlying = underlying}),
                quantlib::rainbow(call, 0.3, rho, round % 2 == 0), 1e-9);
  }
#else
  GTEST_SKIP() << "QuantLib is not installed";
#endif
}

}  // namespace
}  // namespace warpdice::formula_tests
