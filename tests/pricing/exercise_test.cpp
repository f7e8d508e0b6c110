// Early exercise by regression, against published values and the PDE.
#include "pricing/monte_carlo/valuation.hpp"
#include "tests/pricing/cases.hpp"
#include "tests/support/thread_team.hpp"

namespace warpdice::testing {
namespace {

using namespace pricing;

class PricingExercise : public OnEveryDevice {};
WARPDICE_RUN_WHERE_PRICING_DOES(PricingExercise);

/// Not above the truth by more than its noise, and within its whole error of it.
::testing::AssertionResult bounds(const Valuation& got, double truth) {
  if (got.is_lower_bound && got.price.value <= truth + 4 * got.price.standard_error &&
      got.price.value >= truth - 3 * got.error && got.error < 0.006 * truth) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << got.price.value << " +- " << got.error << " for " << truth;
}

/// Longstaff and Schwartz's (2001) puts, with values by convolution.
TEST(PricingRegression, GivesTheBermudanPuts) {
  for (const auto& [spot, volatility, years, truth] : {std::tuple{36.0, 0.2, 1, 4.4778}, {40, 0.4, 2, 6.9171}}) {
    const Market market{.spots = {spot}, .volatilities = {volatility}, .rate = 0.06};
    const Valuation got =
        Pricer(Device::cpu())
            .price(market, Script{"every 0.02 to " + std::to_string(years) + ": exercise max(40 - S, 0)"},
                   {.paths = 1 << 16});
    EXPECT_TRUE(bounds(got, truth));
    EXPECT_NE(got.warnings.at(0).find("lower bound"), std::string::npos);
  }
}

/// Andersen and Broadie's (2004) intervals.
TEST(PricingRegression, GivesTheCallsOnTheBestOfSeveral) {
  for (const auto& [assets, spot, low, high] : {std::tuple{2U, 90.0, 8.053, 8.082}, {5U, 100, 26.109, 26.292}}) {
    const Market market{.spots = std::vector(assets, spot),
                        .volatilities = std::vector(assets, 0.2),
                        .rate = 0.05,
                        .dividends = std::vector(assets, 0.1)};
    const Option call{.strike = 100, .underlying = Underlying::best_of, .exercise = Exercise::bermudan};
    const Estimate got = Pricer(Device::cpu()).price(market, even_dates(9, 3), call, {.paths = 1 << 18}).price;
    EXPECT_GT(got.value, low - 2 * got.standard_error);
    EXPECT_LT(got.value, high + 2 * got.standard_error);
  }
}

TEST(PricingRegression, AgreesWithThePde) {
  const Market plain{.spots = {100}, .volatilities = {0.25}, .rate = 0.04};
  Market paying = plain;
  paying.cash_dividends = {{{0.7}, {6}}};
  const Market ruinous{.spots = {100},
                       .volatilities = {0.9},
                       .rate = 0.2,
                       .cash_dividends = {{{0.2, 0.45, 0.7, 0.95}, {12, 12, 12, 12}}}};
  const Market heston{.spots = {100}, .rate = 0.06, .heston = {{0.06, 2, 0.05, 0.5, -0.6}}};
  const Option put{.right = Right::put, .strike = 105, .exercise = Exercise::bermudan};
  Option knocked_in = put;
  knocked_in.barrier = Barrier{Knock::down_and_in, 85};
  const std::vector<std::pair<Market, Option>> jobs{
      {paying, {.strike = 90, .exercise = Exercise::american}},
      {plain, {.right = Right::put, .strike = 160, .exercise = Exercise::american}},
      {plain, knocked_in},
      {ruinous, put},
      {heston, put}};
  Pricer pricer(Device::cpu());
  for (const auto& [market, option] : jobs) {
    const double truth =
        pricer.price(market, even_dates(8), option, {.tolerance = 2e-3, .method = Method::pde}).price.value;
    EXPECT_TRUE(bounds(pricer.price(market, even_dates(8), option, by_monte_carlo({.paths = 1 << 16})), truth));
  }
}

TEST(PricingRegression, LetsAnAmericanHolderExerciseJustBeforeAKnockOut) {
  Market market{.spots = {100}, .volatilities = {0.3}, .rate = 0.03};
  Pricer pricer(Device::cpu());
  for (const bool pays : {false, true}) {
    market.cash_dividends = {{{pays ? 0.4 : 2}, {8}}};
    for (const Monitoring watch : {Monitoring::on_dates, Monitoring::continuously}) {
      const Option put{.right = Right::put,
                       .strike = 100,
                       .barrier = Barrier{Knock::down_and_out, 90, {}, watch},
                       .exercise = Exercise::american};
      if (pays && watch == Monitoring::continuously) {
        EXPECT_THROW(pricer.price(market, even_dates(4), put, by_monte_carlo({})), Error);
        continue;
      }
      const double truth = pricer.price(market, even_dates(4), put, {.method = Method::pde}).price.value;
      const Valuation got = pricer.price(market, even_dates(4), put, by_monte_carlo({.paths = 1 << 15}));
      EXPECT_NEAR(got.price.value, truth, 3 * got.error);
      EXPECT_LT(got.error, 0.01 * truth);
    }
  }
}

/// The holder pays for the asset's fall, and cancels to stop that. So waiting is worth less than the 0 of cancelling.
TEST(PricingRegression, ExercisesForNothingToAvoidALoss) {
  const Market market{.spots = {100}, .volatilities = {0.2}};
  const Valuation got =
      Pricer(Device::cpu())
          .price(market, Script{"at 0.5: pay 1\nat 1: exercise 0\nat 2: pay S - 100"}, {.paths = 1 << 15});
  EXPECT_TRUE(bounds(got, 1 + black_price(Right::call, 100, 100, 1, 0.2)));
}

/// The ratio of two assets is lognormal, and here has no drift.
TEST(PricingRegression, LearnsFromWhatAScriptPays) {
  Pricer pricer(Device::cpu());
  const Market pair{
      .spots = {100, 100}, .volatilities = {0.3, 0.3}, .correlations = {1, 0.9, 0.9, 1}, .dividends = {0.009, 0}};
  const Market ratio{.spots = {1}, .volatilities = {std::sqrt(0.018)}};
  const double truth =
      pricer.price(ratio, Script{"every 0.25 to 3: pay 100 * S - 102; exercise 0"}, {.paths = 1 << 17}).price.value;
  EXPECT_NEAR(pricer.price(pair, Script{"every 0.25 to 3: pay 100 * S[0] / S[1] - 102; exercise 0"}, {.paths = 1 << 17})
                  .price.value,
              truth, 0.006 * truth);
  // This value is by convolution.
  const Market one{.spots = {100}, .volatilities = {0.25}, .rate = 0.03};
  for (const char* const text : {"every 1/12 to 2: exercise abs(S - 100)",
                                 "every 1/12 to 2: x = S - 100; if x < 0 then x = -x end; exercise x"}) {
    EXPECT_TRUE(bounds(pricer.price(one, Script{text}, {.paths = 1 << 17}), 28.080)) << text;
  }
}

TEST(PricingRegression, LeavesTheDecisionsOfAShortPositionToItsHolder) {
  const auto price = [](double quantity) {
    const Option put{.right = Right::put,
                     .strike = 100,
                     .average = Average::arithmetic,
                     .quantity = quantity,
                     .exercise = Exercise::bermudan};
    return Pricer(Device::cpu()).price(kThreeAssets, even_dates(4), put, {.paths = 4096}).price.value;
  };
  EXPECT_EQ(price(-2), -2 * price(1));
}

TEST_P(PricingExercise, HasTheSameBitsOnEveryDeviceAndTeam) {
  Market market = kThreeAssets;
  market.volatilities.clear();
  market.heston.assign(3, {0.05, 2, 0.04, 0.6, -0.5});
  const Option put{
      .right = Right::put, .strike = 100, .underlying = Underlying::worst_of, .exercise = Exercise::bermudan};
  // The larger job is compiled on a GPU.
  const Sampling sampling{
      .paths = device().backend() == Backend::cuda ? 60'000 : 3000, .replicas = 3, .greeks = true, .steps = 4};
  const std::vector<double> dates = even_dates(4);
  const std::vector<double> alone = numbers_in(Pricer(Device::cpu({.threads = 3})).price(market, dates, put, sampling));
  ThreadTeam::run(2, [&](runtime::Team& team) {
    Workspace workspace(device(), Precision::f64);
    workspace.team = &team;
    EXPECT_TRUE(
        same_bits(numbers_in(price_by_monte_carlo(workspace, checked_job(market, dates, put, sampling))), alone));
  });
}

}  // namespace
}  // namespace warpdice::testing
