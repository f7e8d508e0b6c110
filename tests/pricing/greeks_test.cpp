// Monte Carlo's adjoint Greeks, against the other methods and against differences of its own prices.
#include "pricing/market/inputs.hpp"
#include "tests/pricing/cases.hpp"

namespace warpdice::testing {
namespace {

using namespace pricing;

/// Every Greek must be there, within its error, and that error must be small beside the largest of its kind.
void expect_greeks_of(const Trade& trade, const Valuation& truth, double max_share) {
  Sampling sampling = by_monte_carlo(trade.sampling);
  sampling.paths = sampling.paths.value_or(1 << 15);
  sampling.greeks = true;
  const auto got = estimates_in(Pricer(Device::cpu()).price(trade.market, trade.dates, trade.contract, sampling));
  const auto wanted = estimates_in(truth);
  ASSERT_EQ(got.size(), wanted.size());
  for (const auto& [name, estimate] : wanted) {
    EXPECT_NEAR(got.at(name).value, estimate.value,
                4.5 * (got.at(name).standard_error + estimate.standard_error) + 1e-9)
        << name;
  }
  for (const char* const name : {"delta0", "vega0"}) {
    EXPECT_LT(got.at(name).standard_error, max_share * std::abs(wanted.at(name).value)) << name;
  }
}

void expect_greeks(const Trade& trade, double max_share) {
  const Valuation truth =
      Pricer(Device::cpu())
          .price(trade.market, trade.dates, trade.contract, {.greeks = true, .method = trade.sampling.method});
  ASSERT_NE(truth.method, Method::monte_carlo);
  expect_greeks_of(trade, truth, max_share);
}

TEST(AdjointGreeks, AgreeWithClosedFormsAndThePde) {
  const Market curved{.spots = {100},
                      .volatilities = {0.25},
                      .rate_curve = Curve{{0.3, 2}, {0.02, 0.05}},
                      .dividend_curves = {{{0.5, 0.9}, {0.03, 0.01}}}};
  Market paying = kOneAsset;
  paying.cash_dividends = {{{0.3, 0.8}, {2, 3}}};
  const Market pair{{100, 90}, {0.2, 0.3}, {1, 0.4, 0.4, 1}, 0.03, {0.01, 0.02}};
  const Option call{.strike = 105};
  expect_greeks({kOneAsset, {1}, call}, 0.003);
  expect_greeks({kOneAsset, {1}, Option{.strike = 300}}, 0.01);
  expect_greeks({{.spots = {100}, .volatilities = {2}}, {3}, call}, 0.02);
  expect_greeks({curved, even_dates(6), Option{.strike = 100, .average = Average::geometric}}, 0.005);
  expect_greeks({paying, {1}, call}, 0.005);
  expect_greeks({pair, {1}, Option{.strike = 100, .underlying = Underlying::best_of, .quantity = -3}}, 0.005);
  expect_greeks({kOneAsset,
                 even_dates(6),
                 Option{.strike = 100, .barrier = Barrier{Knock::down_and_out, 90}},
                 {.method = Method::pde}},
                0.05);
  expect_greeks(
      {kOneAsset, {1}, Option{.strike = 100, .barrier = Barrier{Knock::up_and_in, 125, {}, Monitoring::continuously}}},
      0.005);
  expect_greeks({{.spots = {100}, .rate = 0.02, .heston = {{0.04, 2, 0.06, 0.7, -0.7}}}, {1}, call}, 0.03);
  expect_greeks(
      {{.spots = {103}, .surfaces = {{{0.5, 1}, {70, 100, 130}, {0.35, 0.22, 0.18, 0.32, 0.24, 0.2}}}}, {1}, call},
      0.02);
  expect_greeks({kOneAsset, even_dates(8), Option{.right = Right::put, .strike = 110, .exercise = Exercise::bermudan}},
                0.03);
}

/// Each pays 1 above the strike, which is the slope of a call's price, by another route through its conditions.
TEST(AdjointGreeks, FollowAJumpThroughAnyLogic) {
  const auto calls = [](double strike, double quantity) {
    return Pricer(Device::cpu())
        .price(kOneAsset, {1.0}, Option{.strike = strike, .quantity = quantity}, {.greeks = true});
  };
  Valuation digital = calls(104.99, 50);
  const Valuation above = calls(105.01, 50);
  const auto lower = [](Estimate& own, Estimate other) {
    own = {own.value - other.value, 1e-5 * std::abs(own.value - other.value)};
  };
  lower(digital.price, above.price);
  lower(digital.deltas[0], above.deltas[0]);
  lower(digital.gammas[0], above.gammas[0]);
  lower(digital.vegas[0], above.vegas[0]);
  for (const auto greek : {&Valuation::rho, &Valuation::theta}) {
    Estimate own = (digital.*greek).value_or(Estimate{});
    lower(own, (above.*greek).value_or(Estimate{}));
    digital.*greek = own;
  }
  for (std::size_t k = 0; k < digital.sensitivities.size(); ++k) {
    lower(digital.sensitivities[k].derivative, above.sensitivities[k].derivative);
  }
  for (const char* const text :
       {"at 1: pay S > 105", "at 1: if S - 105 <= 0 then stop end; pay 1",
        "at 1: pay (S > 105) * (S / 105 >= 1) * (log(S) > log(105))",
        "at 1: n = 0; if S > 105 then n = n + 0.25 end; if n == 0.25 then pay 1 end",
        "at 1: n = 3 * (S > 105) + (S > 10); if not n < 3.5 then pay 1 end", "at 1: if max(S - 105, 0) then pay 1 end",
        "at 0.5: x = S\nat 1: pay S > 105 and x > 0"}) {
    SCOPED_TRACE(text);
    expect_greeks_of({kOneAsset, {}, Script{text}, {.paths = 1 << 16}}, digital,
                     std::string_view(text).starts_with("at 0.5") ? 0.5 : 0.2);
  }
}

/// The first delta has a closed form, and the others are by convolution.
TEST(AdjointGreeks, FollowConditionsAroundExercise) {
  const Market market{.spots = {100}, .volatilities = {0.25}, .rate = 0.03};
  for (const auto& [text, delta] : {std::pair{"at 0.9: if S > 115 then exercise 100 end\nat 1: pay 50", 0.6883},
                                    {"every 1/12 to 1: if S > 115 then exercise S - 100 end", 0.588},
                                    {"every 1/12 to 1: exercise (S > 115) * (S - 100)", 0.588}}) {
    const Valuation got =
        Pricer(Device::cpu()).price(market, Script{text}, {.paths = 1 << 16, .greeks = true, .gamma_and_theta = false});
    EXPECT_TRUE(covers(got.deltas.at(0), delta, 0.1)) << text;
  }
}

/// Early exercise gains this holder next to nothing, so a rule may do it at any time.
TEST(AdjointGreeks, KnowTheirErrorsWhereTheRateIsNearTheYield) {
  const Market market{.spots = {100}, .volatilities = {0.335}, .rate = 0.0046, .dividends = {0.0088}};
  const Option put{.right = Right::put, .strike = 109, .exercise = Exercise::american};
  Pricer pricer(Device::cpu());
  const Valuation truth = pricer.price(market, {0.237}, put, {.greeks = true, .method = Method::pde});
  const Valuation got = pricer.price(market, {0.237}, put, by_monte_carlo({.paths = 1 << 14, .greeks = true}));
  EXPECT_TRUE(covers(got.rho.value_or(Estimate{}), truth.rho.value_or(Estimate{-1, 0}).value, 2));
}

TEST(AdjointGreeks, KnowTheirErrorsBesideABoundary) {
  const Market market{.spots = {100}, .volatilities = {0.25}, .rate = 0.04};
  expect_greeks(
      {market, {1}, Option{.strike = 100, .barrier = Barrier{Knock::down_and_out, 99.5, {}, Monitoring::continuously}}},
      1);
  expect_greeks(
      {market, {1}, Option{.right = Right::put, .strike = 135, .exercise = Exercise::american}, {.paths = 1 << 13}}, 5);
  const Market even{.spots = {100}, .volatilities = {0.25}, .rate = 0.03};
  EXPECT_TRUE(
      covers(Pricer(Device::cpu())
                 .price(even, Script{"at 1: if S > 100 then pay log(S - 100) end"}, {.paths = 1 << 17, .greeks = true})
                 .deltas.at(0),
             0.0531, 0.05));
}

/// With steps so short that the variance stays far from 0, the price on the same points is smooth in every input.
TEST(AdjointGreeks, AreTheDerivativesOfThePriceByEveryInput) {
  Market heston{.spots = {100, 90},
                .correlations = {1, 0.5, 0.5, 1},
                .rate_curve = Curve{{0.1, 0.4}, {0.02, 0.04}},
                .dividend_curves = {{{0.2}, {0.01}}, {{0.1, 1}, {0.03, 0}}},
                .cash_dividends = {{{0.2}, {2}}, {{0.2, 0.4, 3}, {1, 3, 1}}}};
  Market local = heston;
  heston.heston = {{0.09, 2, 0.1, 0.2, -0.7}, {0.16, 0.5, 0.12, 0.1, 0.3}};
  local.surfaces = {{{0.3, 1}, {80, 125}, {0.35, 0.2, 0.3, 0.22}}, {{1}, {50}, {0.3}}};
  const Script script{
      "at 0: first = S[0]; sum = 0\nevery 0.125 to 0.5: sum = sum + S[0] / first * sqrt(S[1]); pay sum * exp(-S[1] / "
      "99)"};
  Pricer pricer(Device::cpu());
  for (const Market& market : {heston, local}) {
    const Sampling sampling{.paths = 1 << 12, .replicas = 8, .steps = 8};
    Sampling with_greeks = sampling;
    with_greeks.greeks = true;
    const auto got = estimates_in(pricer.price(market, script, with_greeks));
    const Inputs inputs(market);
    for (std::size_t place = 0; place < inputs.size(); ++place) {
      const auto price = [&](double change) {
        return pricer.price(inputs.changed(place, change), script, sampling).price.value;
      };
      const std::string name = place < 2 ? "delta" + std::to_string(place) : inputs.name_of(place);
      // A correlation's adjoint has the same mean as the difference, but not its noise.
      const double allowed = name.starts_with("corr") ? 6 * got.at(name).standard_error : 2e-5;
      EXPECT_NEAR(got.at(name).value, (price(1e-6) - price(-1e-6)) / 2e-6, allowed) << name;
    }
  }
}

TEST(AdjointGreeks, LeaveOutWhatIsNotWantedOrDoesNotExist) {
  Pricer pricer(Device::cpu());
  const Market twins{{100, 100}, {0.25, 0.25}, {1, 1, 1, 1}};
  const Valuation got = pricer.price(twins, even_dates(2), Option{.strike = 100, .average = Average::arithmetic},
                                     {.paths = 4096, .greeks = true, .gamma_and_theta = false});
  EXPECT_TRUE(got.gammas.empty() && !got.theta);
  EXPECT_FALSE(estimates_in(got).contains("correlations[1][0]"));
  EXPECT_NE(got.warnings.at(0).find("singular"), std::string::npos);
  EXPECT_EQ(got.deltas.at(0).value, got.deltas.at(1).value);
}

}  // namespace
}  // namespace warpdice::testing
