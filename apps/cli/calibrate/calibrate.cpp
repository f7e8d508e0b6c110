// `warpdice calibrate`.
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>

#include "cli/calibrate/options.hpp"
#include "cli/calibrate/reports.hpp"
#include "cli/common/files/result_files.hpp"
#include "io/parse_file.hpp"
#include "io/paths.hpp"
#include "pricing/formats/calibrated_market.hpp"
#include "pricing/formats/quote_file.hpp"

namespace warpdice::cli {
namespace calibration {
namespace {

std::string market_keys_of(const CalibrateOptions& options) {
  Record keys;
  const auto add = [&](const char* key, const auto& value) {
    if (value) {
      keys.push_back({key, *value});
    }
  };
  add("spots", options.spot);
  add("rate", options.rate);
  add("dividends", options.dividends);
  add("today", options.today);
  add("day_count", options.day_count);
  return to_json(keys);
}

/// A Record cannot hold a surface's list of lists, so the market's text goes in as the first key.
std::string json_with_market(const Record& record, std::string_view market) {
  return fmt::format("{{\n  \"market\": {},{}\n", fmt::join(io::split_list(market, '\n'), "\n  "),
                     to_json(record).substr(1));
}

}  // namespace
}  // namespace calibration

void run_calibrate(const CalibrateOptions& options) {
  if (!options.spot && !options.market) {
    fail("--spot must be given, or --market with a file that has the spot");
  }
  // This command prints its own JSON.
  FileOptions names = options.files;
  names.json = false;
  ResultFiles files(names, {});
  io::QuotedMarket given = io::read_quoted_market(options.market, calibration::market_keys_of(options));
  const std::vector<pricing::OptionQuote> quotes = io::parse_text_file(
      names.file, [&](std::string_view text) { return io::parse_quotes(text, given, options.decimal); });
  const pricing::Calibration fit = calibrate(given.market, quotes, options.model);
  const calibration::FitReport report{quotes, fit};
  const std::string market = io::market_text(fit.market, given.times.calendar());
  const std::string details =
      options.files.json ? calibration::json_with_market(report.record(), market) : report.table();
  if (files.wants_plot()) {
    files.plot(io::to_svg(report.smiles()));
  }
  const bool is_file = !io::is_standard_output(names.output.value_or("-"));
  files.write_text(options.files.json && !is_file ? details : market + "\n", {}, Device::cpu());
  if (is_file) {
    io::Output("-").write(details);
  } else if (!options.files.json) {
    std::fputs(details.c_str(), stderr);
  }
  std::ranges::for_each(report.messages(), say);
}

}  // namespace warpdice::cli
