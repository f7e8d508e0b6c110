#include "cli/calibrate/reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "pricing/formats/calibrated_market.hpp"

namespace warpdice::cli::calibration {
namespace {

constexpr std::size_t kMaxArbitrageMessages = 20;

/// Spreadsheets and pandas both take an empty cell for a missing number.
std::string rounded(double value, int digits) { return std::isnan(value) ? "" : fmt::format("{:.{}g}", value, digits); }

std::string_view model_of(const pricing::Calibration& fit) {
  using enum pricing::SmileModel;
  return io::name_of(fit.market.heston.empty() ? local_volatility : heston, io::kSmileModels);
}

/// For each quote, the kind of the first arbitrage that it is part of, if any.
std::vector<std::string_view> arbitrage_by_quote(const pricing::Calibration& fit) {
  std::vector<std::string_view> kinds(fit.quotes.size());
  for (const pricing::Arbitrage& arbitrage : fit.arbitrage) {
    for (const std::size_t index : arbitrage.quotes) {
      kinds[index] = kinds[index].empty() ? io::name_of(arbitrage.kind, io::kArbitrageKinds) : kinds[index];
    }
  }
  return kinds;
}

}  // namespace

std::string FitReport::table() const {
  const std::vector<std::string_view> kinds = arbitrage_by_quote(fit);
  std::string text = "line,maturity,strike,quoted_volatility,volatility,error,is_fitted,arbitrage\n";
  for (std::size_t k = 0; k < quotes.size(); ++k) {
    const pricing::FittedQuote& quote = fit.quotes[k];
    text += fmt::format("{},{},{},{},{},{},{},{}\n", quotes[k].line, rounded(quotes[k].maturity, 8),
                        rounded(quotes[k].strike, 15), rounded(quote.quoted_volatility, 8),
                        rounded(quote.volatility, 8), rounded(quote.error, 3), quote.is_fitted, kinds[k]);
  }
  return text;
}

std::vector<std::string> FitReport::messages() const {
  std::vector<std::string> lines = fit.warnings;
  for (std::size_t k = 0; k < std::min(fit.arbitrage.size(), kMaxArbitrageMessages); ++k) {
    lines.push_back("arbitrage in " + fit.arbitrage[k].message);
  }
  if (fit.arbitrage.size() > kMaxArbitrageMessages) {
    lines.push_back(
        fmt::format("there are {} more arbitrages, which --json lists", fit.arbitrage.size() - kMaxArbitrageMessages));
  }
  const auto worst = std::ranges::find_if(fit.quotes, [&](const pricing::FittedQuote& quote) {
    return quote.is_fitted && std::abs(quote.error) == fit.max_error;
  });
  lines.push_back(fmt::format(
      "fitted {} of {} quotes; the errors in implied volatility have a root mean square of {:.2g}, and the largest is "
      "{:.2g}, on line {}",
      std::ranges::count_if(fit.quotes, &pricing::FittedQuote::is_fitted), quotes.size(), fit.rms_error, fit.max_error,
      quotes[static_cast<std::size_t>(worst - fit.quotes.begin())].line));
  return lines;
}

Record FitReport::record() const {
  std::vector<Record> rows;
  for (std::size_t k = 0; k < quotes.size(); ++k) {
    const pricing::FittedQuote& quote = fit.quotes[k];
    rows.push_back({{"line", std::uint64_t{quotes[k].line}},
                    {"maturity", quotes[k].maturity},
                    {"strike", quotes[k].strike},
                    {"quoted_volatility", quote.quoted_volatility},
                    {"volatility", quote.volatility},
                    {"error", quote.error},
                    {"quoted_price", quote.quoted_price},
                    {"price", quote.price},
                    {"is_fitted", quote.is_fitted}});
  }
  std::vector<Record> found;
  for (const pricing::Arbitrage& arbitrage : fit.arbitrage) {
    std::vector<std::uint64_t> lines;
    std::ranges::transform(arbitrage.quotes, std::back_inserter(lines), [&](std::size_t k) { return quotes[k].line; });
    found.push_back({{"kind", std::string(io::name_of(arbitrage.kind, io::kArbitrageKinds))},
                     {"lines", lines},
                     {"message", arbitrage.message}});
  }
  return {{"model", std::string(model_of(fit))},
          {"rms_error", fit.rms_error},
          {"max_error", fit.max_error},
          {"solver_error", fit.solver_error},
          {"quotes", std::move(rows)},
          {"arbitrage", std::move(found)},
          {"warnings", fit.warnings}};
}

std::vector<io::LineChart> FitReport::smiles() const {
  const std::vector<std::string_view> kinds = arbitrage_by_quote(fit);
  const std::vector<io::Series> empty{{"model", {}}, {"quotes", {}, false}, {"quotes in an arbitrage", {}, false}};
  std::map<double, std::vector<io::Series>> by_maturity;
  for (std::size_t k = 0; k < quotes.size(); ++k) {
    if (std::isnan(fit.quotes[k].volatility) && std::isnan(fit.quotes[k].quoted_volatility)) {
      continue;
    }
    std::vector<io::Series>& series = by_maturity.try_emplace(quotes[k].maturity, empty).first->second;
    const auto add = [&](io::Series& to, double volatility) {
      if (!std::isnan(volatility)) {
        to.points.emplace_back(100 * quotes[k].strike / fit.market.spots[0], 100 * volatility);
      }
    };
    add(series[0], fit.quotes[k].volatility);
    add(series[kinds[k].empty() ? 1 : 2], fit.quotes[k].quoted_volatility);
  }
  std::vector<io::LineChart> charts;
  for (auto& [maturity, series] : by_maturity) {
    std::ranges::sort(series[0].points);
    series.resize(series[2].points.empty() ? 2 : 3);
    charts.push_back({.title = fmt::format("Implied volatilities at a maturity of {:.4g}", maturity),
                      .subtitle = fit.market.heston.empty() ? "local volatility" : "Heston's model",
                      .x_name = "strike, % of the spot",
                      .y_name = "% a year",
                      .series = std::move(series)});
  }
  return charts;
}

}  // namespace warpdice::cli::calibration
