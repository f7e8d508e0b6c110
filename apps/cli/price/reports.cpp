#include "cli/price/reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/tables/csv.hpp"

namespace warpdice::cli {
namespace {

using pricing::Estimate;

/// Spreadsheets and pandas both take an empty cell for a missing number.
std::string cell(double value) { return std::isnan(value) ? "" : fmt::to_string(value); }

void add_row(Quotes& quotes, std::string_view name, Estimate estimate) {
  quotes.table += fmt::format("{},{},{}\n", io::csv_field(name), cell(estimate.value), cell(estimate.standard_error));
}

void add_estimates(Quotes& quotes, std::string_view name, const std::vector<Estimate>& estimates) {
  std::vector<double> values;
  std::vector<double> errors;
  for (const Estimate& estimate : estimates) {
    add_row(quotes, fmt::format("{}[{}]", name, values.size()), estimate);
    values.push_back(estimate.value);
    errors.push_back(estimate.standard_error);
  }
  if (!estimates.empty()) {
    quotes.details.insert(quotes.details.end(),
                          {{fmt::format("{}s", name), values}, {fmt::format("{}_standard_errors", name), errors}});
  }
}

void add_estimate(Quotes& quotes, const std::string& name, const std::optional<Estimate>& estimate) {
  if (estimate) {
    add_row(quotes, name, *estimate);
    quotes.details.insert(quotes.details.end(),
                          {{name, estimate->value}, {name + "_standard_error", estimate->standard_error}});
  }
}

void add_sensitivities(Quotes& quotes, const std::vector<pricing::Sensitivity>& sensitivities) {
  Record values;
  Record errors;
  for (const auto& [input, derivative] : sensitivities) {
    add_row(quotes, "sensitivities." + input, derivative);
    values.push_back({input, derivative.value});
    errors.push_back({input, derivative.standard_error});
  }
  quotes.details.push_back({"sensitivities", std::move(values)});
  quotes.details.push_back({"sensitivity_standard_errors", std::move(errors)});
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

Quotes quotes_of(const pricing::Sampling& sampling, const pricing::Valuation& valuation) {
  Quotes quotes{.prices = {valuation.price.value},
                .table = "quantity,value,standard_error\n",
                .details = {{"errors", std::vector{valuation.error}},
                            {"standard_errors", std::vector{valuation.price.standard_error}}},
                .charts = {convergence_chart(valuation)},
                .warnings = valuation.warnings,
                .meets_tolerance = valuation.meets_tolerance,
                .has_paths = valuation.method == pricing::Method::monte_carlo};
  add_row(quotes, "price", valuation.price);
  add_estimates(quotes, "delta", valuation.deltas);
  add_estimates(quotes, "vega", valuation.vegas);
  if (sampling.tolerance) {
    quotes.table += fmt::format("paths,{},\n", valuation.paths);
  }
  add_estimates(quotes, "gamma", valuation.gammas);
  add_estimate(quotes, "theta", valuation.theta);
  add_estimate(quotes, "rho", valuation.rho);
  if (sampling.greeks) {
    add_sensitivities(quotes, valuation.sensitivities);
  }
  if (valuation.is_lower_bound) {
    quotes.table += fmt::format("is_lower_bound,1,\nerror,{},\n", cell(valuation.error));
  }
  quotes.details.insert(quotes.details.end(), {{"method", std::string(io::name_of(valuation.method, io::kMethods))},
                                               {"is_lower_bound", valuation.is_lower_bound},
                                               {"paths", valuation.paths},
                                               {"steps", valuation.steps},
                                               {"replicas", std::uint64_t{sampling.replicas}},
                                               {"points", std::string(io::name_of(sampling.points, io::kPoints))},
                                               {"seed", sampling.seed.value},
                                               {"stream", sampling.stream.value}});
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
