#include "cli/price/reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace warpdice::cli {
namespace {

using pricing::Estimate;

/// Spreadsheets and pandas both take an empty cell for a missing number.
std::string cell(double value) { return std::isnan(value) ? "" : fmt::to_string(value); }

void add_estimates(Quotes& quotes, std::string_view name, const std::vector<Estimate>& estimates) {
  std::vector<double> values;
  std::vector<double> errors;
  for (const Estimate& estimate : estimates) {
    quotes.table += fmt::format("{}[{}],{},{}\n", name, values.size(), estimate.value, cell(estimate.standard_error));
    values.push_back(estimate.value);
    errors.push_back(estimate.standard_error);
  }
  quotes.details.insert(quotes.details.end(),
                        {{fmt::format("{}s", name), values}, {fmt::format("{}_standard_errors", name), errors}});
}

io::LineChart convergence_chart(const pricing::Valuation& valuation) {
  io::Series errors{"standard error", {}};
  io::Series distances{"distance from the last price", {}};
  io::Series slope{"1 / square root of paths", {}};
  for (const auto& [count, price] : valuation.convergence) {
    const auto paths = static_cast<double>(count);
    if (price.standard_error > 0) {
      errors.points.emplace_back(paths, price.standard_error);
      slope.points.emplace_back(paths, errors.points[0].second * std::sqrt(errors.points[0].first / paths));
    }
    if (price.value != valuation.price.value) {
      distances.points.emplace_back(paths, std::abs(price.value - valuation.price.value));
    }
  }
  return {.title = "Convergence",
          .subtitle =
              fmt::format("price {:.8g}, standard error {:.2g}", valuation.price.value, valuation.price.standard_error),
          .x_name = "paths",
          .y_name = "error",
          .is_logarithmic = true,
          .series = {errors, distances, slope}};
}

io::LineChart chart_over_strikes(const io::GridJob& job, const std::string& title, const std::string& y_name,
                                 const std::vector<double>& values, double unit) {
  io::Series series{job.right == pricing::Right::call ? "calls" : "puts", {}};
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!std::isnan(values[k])) {
      series.points.emplace_back(100 * job.strikes[k] / job.model.spot, 100 * values[k] / unit);
    }
  }
  std::ranges::sort(series.points);
  return {.title = title,
          .subtitle = fmt::format("spot {}, maturity {}", job.model.spot, job.model.maturity),
          .x_name = "strike, % of the spot",
          .y_name = y_name,
          .series = {series}};
}

}  // namespace

Quotes quotes_of(std::vector<double> prices) {
  std::string table = fmt::format("{}\n", fmt::join(prices, "\n"));
  return {.prices = std::move(prices), .table = std::move(table)};
}

Quotes quotes_of(const io::PathJob& job, const pricing::Valuation& valuation) {
  const pricing::Sampling& sampling = job.sampling;
  const Estimate price = valuation.price;
  Quotes quotes{
      .prices = {price.value},
      .table = fmt::format("quantity,value,standard_error\nprice,{},{}\n", price.value, cell(price.standard_error)),
      .details = {{"errors", std::vector{price.standard_error}},
                  {"standard_errors", std::vector{price.standard_error}}},
      .warnings = valuation.warnings,
      .meets_tolerance = valuation.meets_tolerance};
  if (sampling.greeks) {
    add_estimates(quotes, "delta", valuation.deltas);
    add_estimates(quotes, "vega", valuation.vegas);
  }
  quotes.details.insert(quotes.details.end(),
                        {{"method", std::string("monte_carlo")},
                         {"paths", valuation.paths},
                         {"replicas", std::uint64_t{sampling.replicas}},
                         {"points", std::string(sampling.points == pricing::Points::sobol ? "sobol" : "pseudo_random")},
                         {"seed", sampling.seed.value},
                         {"stream", sampling.stream.value}});
  quotes.charts = {convergence_chart(valuation)};
  if (sampling.tolerance) {
    quotes.table += fmt::format("paths,{},\n", valuation.paths);
  }
  return quotes;
}

Quotes quotes_of(const io::GridJob& job, pricing::Smile smile) {
  const std::vector<double>& prices = smile;
  const std::vector<double>& volatilities = smile.implied_volatilities;
  std::string table = "strike,price,implied_volatility,error\n";
  for (std::size_t k = 0; k < prices.size(); ++k) {
    table += fmt::format("{},{},{},{}\n", job.strikes[k], prices[k], cell(volatilities[k]), cell(smile.errors[k]));
  }
  return {.prices = prices,
          .table = std::move(table),
          .details = {{"errors", smile.errors},
                      {"strikes", job.strikes},
                      {"implied_volatilities", volatilities},
                      {"method", std::string("pde")}},
          .charts = {chart_over_strikes(job, "Prices", "% of the spot", prices, job.model.spot),
                     chart_over_strikes(job, "Implied volatilities", "% a year", volatilities, 1)},
          .warnings = std::move(smile.warnings)};
}

}  // namespace warpdice::cli
