// The forward solve against the plain backward one, and against closed forms.
#include "pricing/pde/douglas.hpp"
#include "pricing/pde/variance.hpp"
#include "pricing/reference.hpp"
#include "tests/pricing/cases.hpp"

namespace warpdice::testing {
namespace {

using namespace pricing;

class PricingPde : public OnEveryDevice {};
WARPDICE_RUN_WHERE_PRICING_DOES(PricingPde);

void expect_reference_prices(const Device& device, const Mesh& mesh) {
  const double spot = mesh.model.spot;
  const std::vector strikes{0.0, 0.61 * spot, spot, 1.37 * spot, mesh.x(mesh.columns - 1) - mesh.dx / 3, 50 * spot};
  for (const Right right : {Right::call, Right::put}) {
    std::vector<double> expected(strikes.size());
    std::ranges::transform(strikes, expected.begin(), [&](double strike) {
      return std::max(reference::roll_back<double>(mesh, strike, right), 0.0);
    });
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      Workspace workspace(device, precision);
      const std::vector<double> prices = solve(workspace, mesh, strikes, right);
      for (std::size_t k = 0; k < strikes.size(); ++k) {
        EXPECT_NEAR(prices[k], expected[k], spot * (precision == Precision::f32 ? 3e-5 : 1e-10))
            << mesh.columns << " x " << mesh.rows << ", strike " << k;
      }
    }
  }
}

/// On CUDA these take one block, a cluster, a whole grid, and the stages.
TEST_P(PricingPde, MatchesTheReferenceOnAnyGrid) {
  for (const Grid& grid : {Grid{3, 1, 2}, Grid{9, 2, 5}, Grid{16, 3, 9}, Grid{17, 33, 30}, Grid{32, 256, 7},
                           Grid{101, 70, 9}, Grid{256, 255, 4}, Grid{257, 5, 6}, Grid{40, 700, 3}, Grid{3000, 1, 12}}) {
    expect_reference_prices(device(), finpar_mesh({0.03, 5, 0.2, 0.6, 0.5}, grid));
  }
}

TEST_P(PricingPde, MatchesItForAnyModel) {
  for (const LocalVolatility& model :
       {LocalVolatility{100, 0.01, 0.2, 0, 1}, {1e-4, 2, 0.3, 0.9, 1}, {1, 1, 0.15, 0.3, 0}, {2, 1, 0.1, 0.2, 2}}) {
    expect_reference_prices(device(), mesh_of(model, {50, 21, 40}));
  }
}

/// On CUDA, so many steps take several launches.
TEST_P(PricingPde, MatchesItOverManySteps) {
  const Mesh mesh = mesh_of({1, 1, 0.2, 0.3, 1}, {20, 5, 9000});
  Workspace workspace(device(), Precision::f64);
  EXPECT_NEAR(solve(workspace, mesh, std::vector{1.1}, Right::call)[0],
              reference::roll_back<double>(mesh, 1.1, Right::call), 1e-10);
}

TEST_P(PricingPde, GivesAGridOfTheUsersItsTrueError) {
  const LocalVolatility model{100, 5, 1, 0, 1};
  const std::vector strikes{100.0};
  const Smile smile = Pricer(device()).price(model, strikes, Right::call, Grid{.y = 1});
  EXPECT_NEAR(smile[0], reference::roll_back<double>(mesh_of(model, {.y = 1}), 100, Right::call), 1e-9);
  const double error = std::abs(smile[0] - black_price(Right::call, 100, 100, 5, 1));
  EXPECT_GT(error, 1);
  EXPECT_NEAR(smile.errors[0], 1.005 * error, 0.005 * error);
  EXPECT_NE(smile.warnings.at(0).find("the given grid leaves an error"), std::string::npos);
}

/// The mean of exp(2 Z - t) is exp(t).
TEST(PricingPdeTruth, TheVarianceHasItsKnownMean) {
  for (const double spread : {1e-3, 0.3, 1.0}) {
    double mean = 0;
    for (const VarianceNode& node : variance_distribution(spread, 32)) {
      mean += node.ratio * node.probability;
    }
    EXPECT_NEAR(mean * spread * spread / std::expm1(spread * spread), 1, 2e-4);
  }
}

TEST(PricingPdeTruth, AFittedGridGivesAFlatSmileFarOut) {
  for (const double maturity : {1.0 / 365, 1.0, 30.0}) {
    const double deviation = 0.3 * std::sqrt(maturity);
    const std::vector strikes{4e4 * std::exp(-4 * deviation), 4e4, 4e4 * std::exp(4 * deviation)};
    const Smile smile = Pricer(Device::cpu()).price({4e4, maturity, 0.3, 0, 1}, strikes, Right::put);
    for (std::size_t k = 0; k < strikes.size(); ++k) {
      EXPECT_NEAR(smile[k], black_price(Right::put, 4e4, strikes[k], maturity, 0.3), smile.errors[k]);
      EXPECT_NEAR(smile.implied_volatilities[k], 0.3, 3e-4);
    }
    EXPECT_TRUE(smile.warnings.empty());
  }
}

TEST(PricingPdeTruth, BecomesBlackAndBachelier) {
  Pricer pricer(Device::cpu());
  const std::vector strikes{80.0, 100.0, 123.4};
  const std::vector<double> lognormal = pricer.price({100, 2, 0.2, 0, 1}, strikes, Right::put, {2000, 1, 2000});
  for (std::size_t k = 0; k < strikes.size(); ++k) {
    EXPECT_NEAR(implied_volatility(Right::put, 100, strikes[k], 2, lognormal[k]), 0.2, 1e-5);
  }
  EXPECT_NEAR(pricer.price({100, 1, 10, 0, 0}, strikes, Right::call, {1000, 1, 2000, 200})[1], 10 / std::sqrt(2 * M_PI),
              1e-3);
}

/// With beta = 1 and no correlation, a price is Black's at the mean variance of each path of y (Hull and White 1987).
TEST(PricingPdeTruth, AgreesWithMixingOverTheVolatility) {
  constexpr std::size_t kPaths = 1 << 13, kSteps = 64;
  constexpr double kNu = 0.4;
  std::vector<double> normals(kPaths * kSteps);
  Generator(Seed{1}).fill(Span<double>(normals), Normal{});
  double sum = 0;
  for (std::size_t path = 0; path < 2 * kPaths; ++path) {
    double y = 0;
    double variance = 0.5;
    for (std::size_t step = 1; step <= kSteps; ++step) {
      y += (path % 2 == 0 ? kNu : -kNu) * normals[path / 2 * kSteps + step - 1] / std::sqrt(kSteps);
      variance += std::exp(2 * y - kNu * kNu * static_cast<double>(step) / kSteps) * (step == kSteps ? 0.5 : 1);
    }
    sum += black_price(Right::call, 100, 120, 1, 0.2 * std::sqrt(variance / kSteps));
  }
  EXPECT_NEAR(Pricer(Device::cpu()).price({100, 1, 0.2, kNu, 1}, std::vector{120.0})[0], sum / (2 * kPaths), 0.03);
}

TEST(PricingPdeErrors, NameTheField) {
  const auto solving = [](LocalVolatility model, Grid grid = {}, double strike = 1) {
    return [=] { Pricer(Device::cpu()).price(model, std::vector{strike}, Right::call, grid); };
  };
  const LocalVolatility model{1, 1, 0.2, 0.3, 1};
  EXPECT_TRUE(refuses(solving({1, -1, 0.2, 0.3, 1}), "maturity must not be negative"));
  EXPECT_TRUE(refuses(solving({1, 1, 0.2, -1, 1}), "nu must not be negative"));
  EXPECT_TRUE(refuses(solving({1, 1, 0.2, 0.3, NAN}), "beta must be from 0 to 2"));
  EXPECT_TRUE(refuses(solving(model, {.x = 2}), "grid.x must be from 3"));
  EXPECT_TRUE(refuses(solving(model, {1 << 20, 1 << 20}), "grid.x times grid.y"));
  EXPECT_TRUE(refuses(solving(model, {.width = 1000}), "lower grid.width"));
  EXPECT_TRUE(refuses(solving(model, {}, -1), "strikes[0] must not be negative"));
}

}  // namespace
}  // namespace warpdice::testing
