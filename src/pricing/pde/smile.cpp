#include "pricing/pde/smile.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pricing/checks.hpp"
#include "pricing/pde/douglas.hpp"
#include "pricing/pde/fitted.hpp"
#include "pricing/typing_errors.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

/// A given grid gets a warning where its error passes this many times the fitted grid's accuracy.
constexpr double kGivenGridAllowance = 4;

void check_strikes(std::span<const double> strikes, double spot) {
  check_count("the number of strikes", strikes.size(), 1, kMaxStrikes);
  check_numbers("strikes", strikes, Sign::not_negative);
  for (std::size_t k = 0; k < strikes.size(); ++k) {
    if (strikes[k] > 1e60 * spot || (strikes[k] > 0 && strikes[k] < 1e-60 * spot)) {
      fail("price: strikes[{}] must be 0, or within a factor of 1e60 of the spot, got {}", k, strikes[k]);
    }
  }
}

/// NaN unless the time value's error leaves the volatility certain to 2% of itself.
double volatility_of(const LocalVolatility& model, double strike, TimeValue time_value) {
  if (time_value.value <= time_value.error) {
    return NAN;
  }
  const Right outside = strike < model.spot ? Right::put : Right::call;
  const double volatility = implied_volatility(outside, model.spot, strike, model.maturity, time_value.value);
  const double deviation = volatility * std::sqrt(model.maturity);
  const double d = std::log(model.spot / strike) / deviation + deviation / 2;
  const double vega = model.spot * deviation * std::exp(-d * d / 2) / std::sqrt(2 * std::numbers::pi);
  return time_value.error <= 0.02 * vega ? volatility : NAN;
}

void warn_of_low_alpha(const LocalVolatility& model, Smile& smile) {
  const double unit = std::pow(model.spot, 1 - model.beta);
  if (model.alpha / unit < 0.005 && model.alpha >= 0.03 && model.alpha <= 2) {
    smile.warnings.push_back(
        fmt::format("alpha spot^(beta - 1) is the volatility, which is only {:.2g}% a year; for {:g}% write {:.6g}",
                    100 * model.alpha / unit, 100 * model.alpha, model.alpha * unit));
  }
}

}  // namespace

Smile smile_of(Workspace& workspace, const LocalVolatility& model, std::span<const double> strikes, Right right,
               const std::optional<Grid>& grid) {
  check_choice("right", right, Right::put);
  check_model(model, Sign::not_negative);
  check_strikes(strikes, model.spot);
  refuse_typing_errors(model);
  const std::optional<Mesh> mesh = grid && model.maturity > 0 ? std::optional(mesh_of(model, *grid)) : std::nullopt;
  const FittedValues fitted = fitted_values(model, strikes);
  const std::vector<double> on_mesh = mesh ? solve(workspace, *mesh, strikes, right) : std::vector<double>();
  if (!mesh) {
    // A fitted grid takes nothing from the arena.
    workspace.last_plan.emplace(plan::Program());
  }

  Smile smile;
  for (std::size_t k = 0; k < strikes.size(); ++k) {
    TimeValue time_value = fitted.of_strikes[k];
    if (!mesh && !(time_value.error <= fitted.accuracy)) {
      fail<Error>("price: the finest grid leaves an error of {:.2g} at strikes[{}], where at most {:.2g} is allowed",
                  time_value.error, k, fitted.accuracy);
    }
    const double intrinsic = black_price(right, model.spot, strikes[k], 0, 0);
    const double price = intrinsic + time_value.value;
    smile.push_back(mesh ? on_mesh[k] : price);
    smile.errors.push_back(time_value.error + std::abs(smile.back() - price) + 0x1p-52 * price);
    if (mesh) {
      // This is the volatility of the grid's own price, unless rounding could explain its time value.
      const double rounding = (workspace.precision == Precision::f32 ? 1e-7 : 1e-14) * mesh->dx * mesh->columns;
      time_value = {on_mesh[k] - intrinsic, rounding};
    }
    smile.implied_volatilities.push_back(volatility_of(model, strikes[k], time_value));
    runtime::allow_interrupt();
  }
  warn_of_low_alpha(model, smile);
  const auto worst = std::ranges::max_element(smile.errors);
  if (mesh && *worst > kGivenGridAllowance * fitted.accuracy) {
    smile.warnings.push_back(
        fmt::format("the given grid leaves an error of {:.2g} at the strike {}; without a grid, the PDE fits its own",
                    *worst, strikes[static_cast<std::size_t>(worst - smile.errors.begin())]));
  }
  return smile;
}

}  // namespace warpdice::pricing
