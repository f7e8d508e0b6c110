// Calibration. The quotes are the table that the command reads, and the market is JSON.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "io/parse_file.hpp"
#include "pricing/formats/calibrated_market.hpp"
#include "pricing/formats/quote_file.hpp"

namespace warpdice::python {
namespace calibration {
namespace {

std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

nb::dict dict_of(std::span<const pricing::OptionQuote> quotes, const pricing::Calibration& fit) {
  std::vector<double> rows;
  for (std::size_t k = 0; k < quotes.size(); ++k) {
    const pricing::FittedQuote& quote = fit.quotes[k];
    rows.insert(rows.end(), {quotes[k].maturity, quotes[k].strike, quote.quoted_volatility, quote.volatility,
                             quote.error, quote.quoted_price, quote.price, quote.is_fitted ? 1.0 : 0.0});
  }
  nb::list found;
  for (const auto& [kind, indices, message] : fit.arbitrage) {
    found.append(nb::make_tuple(io::name_of(kind, io::kArbitrageKinds), indices, message));
  }
  nb::dict result;
  result["rows"] = nb::bytes(rows.data(), rows.size() * sizeof(double));
  result["arbitrage"] = found;
  result["errors"] = nb::make_tuple(fit.rms_error, fit.max_error, fit.solver_error);
  result["warnings"] = fit.warnings;
  return result;
}

nb::dict calibrate(const nb::bytes& source, bool is_path, const nb::object& market_path, const nb::bytes& market_keys,
                   std::string_view model_name, std::string_view decimal_mark) {
  const auto model = io::choice_named<pricing::SmileModel>(model_name, io::kSmileModels, "model");
  const std::string text = string_of(source);
  const std::string keys = string_of(market_keys);
  const auto path = market_path.is_none() ? std::nullopt : std::optional(string_of(nb::cast<nb::bytes>(market_path)));
  const char decimal = decimal_mark.empty() ? '\0' : decimal_mark.front();
  io::QuotedMarket given;
  std::vector<pricing::OptionQuote> quotes;
  const pricing::Calibration fit = without_gil([&] {
    given = io::read_quoted_market(path, keys);
    const auto parse = [&](std::string_view table) { return io::parse_quotes(table, given, decimal); };
    quotes = is_path ? io::parse_text_file(text, parse) : parse(text);
    // The caller's columns have no lines, so messages name the quotes by their places.
    for (pricing::OptionQuote& quote : quotes) {
      quote.line = is_path ? quote.line : 0;
    }
    return pricing::calibrate(given.market, quotes, model);
  });
  nb::dict result = dict_of(quotes, fit);
  result["market"] = io::market_text(fit.market, given.times.calendar());
  return result;
}

}  // namespace
}  // namespace calibration

void bind_calibration(nb::module_& module) {
  module.def("calibrate", calibration::calibrate, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
}

}  // namespace warpdice::python
