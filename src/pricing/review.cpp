#include "pricing/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warpdice::pricing {

std::vector<std::string> doubts_about(const Market& market, std::span<const double> dates) {
  const std::vector<double>& volatilities = market.volatilities;
  const auto highest = std::ranges::max_element(volatilities);
  // Rare, huge paths then carry the price, and the standard error does not see them.
  if (*highest * std::sqrt(dates.back()) > 3) {
    return {fmt::format("volatilities[{}] is {:g}% a year, too much to trust the standard error; 0.2 means 20%",
                        highest - volatilities.begin(), 100 * *highest)};
  }
  return {};
}

std::vector<std::string> doubts_about(const Mesh& mesh) {
  const LocalVolatility& model = mesh.model;
  const double deviation = model.alpha * std::pow(model.spot, model.beta) * std::sqrt(model.maturity);
  if (const double reach = (mesh.x(mesh.columns - 1) - model.spot) / deviation; reach < 4) {
    return {fmt::format("the grid ends {:.2g} standard deviations above the spot; raise grid.width for better prices",
                        reach)};
  }
  if (mesh.dx > deviation / 4) {
    return {fmt::format(
        "a step of the grid is {:.2g} standard deviations; raise grid.x or lower grid.width for better prices",
        mesh.dx / deviation)};
  }
  return {};
}

std::optional<std::string> shortfall_of(const Valuation& valuation, const Sampling& sampling) {
  if (!sampling.tolerance || valuation.price.standard_error <= *sampling.tolerance) {
    return std::nullopt;
  }
  return fmt::format("the standard error is {:.3g} after {} paths, above the tolerance of {}",
                     valuation.price.standard_error, valuation.paths, *sampling.tolerance);
}

std::vector<double> implied_volatilities(const Mesh& mesh, Right right, std::span<const double> strikes,
                                         std::span<const double> prices, Precision precision) {
  const double noise = (precision == Precision::f32 ? 1e-6 : 1e-13) * mesh.dx * mesh.columns;
  const LocalVolatility& model = mesh.model;
  std::vector<double> volatilities;
  for (std::size_t k = 0; k < prices.size(); ++k) {
    const bool has_time_value = prices[k] > black_price(right, model.spot, strikes[k], model.maturity, 0) + noise;
    volatilities.push_back(has_time_value ? implied_volatility(right, model.spot, strikes[k], model.maturity, prices[k])
                                          : NAN);
  }
  return volatilities;
}

}  // namespace warpdice::pricing
