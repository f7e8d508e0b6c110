#include "cli/calibrate/options.hpp"

#include <cmath>

#include "io/input.hpp"
#include "pricing/formats/calibrated_market.hpp"
#include "pricing/formats/quote_file.hpp"

namespace warpdice::cli {
namespace calibration {
namespace {

double finite(double value, std::string_view text, std::string_view name) {
  if (!std::isfinite(value)) {
    fail("{} must be finite, got '{}'", name, io::excerpt(text));
  }
  return value;
}

double parse_spot(std::string_view text, std::string_view name) {
  return finite(io::parse_real(text, name), text, name);
}

double parse_rate(std::string_view text, std::string_view name) {
  const std::optional<double> share = io::percentage_in(text);
  return finite(share ? *share : io::parse_real(text, name), text, name);
}

pricing::SmileModel parse_model(std::string_view text, std::string_view name) {
  return io::choice_named<pricing::SmileModel>(text, io::kSmileModels, name);
}

}  // namespace
}  // namespace calibration

void add_calibrate(Command& app) {
  Command command = app.subcommand("calibrate", "Fit a local-volatility surface or Heston's model to option quotes");
  auto& options = command.keep<CalibrateOptions>();
  command
      .input_file("file", "FILE", options.files.file,
                  "A table with the columns maturity, strike, and implied_volatility or price and right")
      .required();
  command.value("--model", "M", options.model, calibration::parse_model, "local-volatility (default) or heston");
  command.value("--spot", "S", options.spot, calibration::parse_spot, "Today's price of the asset");
  command.value("--rate", "R", options.rate, calibration::parse_rate, "The interest rate, as 0.03 or 3% (default 0)");
  command.value("--dividends", "Q", options.dividends, calibration::parse_rate, "The dividend yield (default 0)");
  command.input_file("--market", "FILE", options.market, "JSON with a job's market keys, which these options overrule");
  command.text("--today", "DATE", options.today, "For maturities that are dates, as YYYY-MM-DD");
  command.text("--day-count", "D", options.day_count, "actual/365 (default), actual/360, 30/360 or actual/actual");
  command.value("--decimal", "MARK", options.decimal, parse_decimal_mark,
                "The table's decimal mark, . or , (default: as its numbers show)");
  command.output_file("-o,--output", "F.json", options.files.output,
                      "Write the market here, and print each quote's error on standard output");
  command.output_file("--plot", "F.svg", options.files.plot, "Draw the quoted and the fitted smiles");
  command.flag("--json", options.files.json, "Print JSON: the market, each quote's error, and the arbitrage");
  command.footer("Example:\n  warpdice calibrate examples/pricing/quotes.csv --spot 100 --rate 0.03 -o surface.json");
  command.on_run([&options] { run_calibrate(options); });
}

}  // namespace warpdice::cli
