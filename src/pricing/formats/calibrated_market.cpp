#include "pricing/formats/calibrated_market.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/parse_file.hpp"
#include "pricing/formats/job_keys.hpp"
#include "pricing/market/market.hpp"

namespace warpdice::io {
namespace calibrated_market {
namespace {

/// A misspelt key would leave a rate at 0.
void read_keys(MarketKeys& keys, const Json& object) {
  object.require_version(1);
  for (const Json& member : object.members()) {
    if (!is_job_key(member.key())) {
      refuse_unknown_key(member);
    }
  }
  refuse_gaps(object);
  NamedFiles files;
  keys.read(object, files);
}

std::string list_text(std::span<const double> values) { return fmt::format("[{}]", fmt::join(values, ", ")); }

std::string rate_text(const pricing::ZeroRates& curve) {
  return curve.times().empty()
             ? fmt::to_string(curve.rates().front())
             : fmt::format(R"({{"times": {}, "rates": {}}})", list_text(curve.times()), list_text(curve.rates()));
}

std::string surface_text(const pricing::Surface& surface) {
  std::vector<std::string> rows;
  for (std::size_t first = 0; first < surface.volatilities.size(); first += surface.levels.size()) {
    rows.push_back(list_text(std::span(surface.volatilities).subspan(first, surface.levels.size())));
  }
  return fmt::format(
      "{{\n    \"version\": 1,\n    \"times\": {},\n    \"levels\": {},\n    \"volatilities\": [\n      {}\n    ]\n  "
      "}}",
      list_text(surface.times), list_text(surface.levels), fmt::join(rows, ",\n      "));
}

}  // namespace
}  // namespace calibrated_market

QuotedMarket read_quoted_market(const std::optional<std::string>& path, std::string_view changes) {
  MarketKeys keys;
  keys.reads_model = false;
  const JsonDocument changed(changes);
  if (path) {
    // The file's dates may count from a day that only the changes give.
    keys.times.read_calendar(changed.root());
    parse_text_file(*path,
                    [&](std::string_view text) { calibrated_market::read_keys(keys, JsonDocument(text).root()); });
  }
  calibrated_market::read_keys(keys, changed.root());
  if (!keys.spots) {
    fail(R"(calibrate: the spot must be given, by itself or as "spots" in a market)");
  }
  return {keys.market(), keys.times};
}

std::string market_text(const pricing::Market& market, const std::optional<pricing::Calendar>& calendar) {
  using calibrated_market::list_text;
  std::vector<std::string> keys;
  const auto add = [&](std::string_view key, std::string_view value) {
    keys.push_back(fmt::format("  \"{}\": {}", key, value));
  };
  add("version", "1");
  if (calendar) {
    add("today", fmt::format("\"{}\"", calendar->today));
    add("day_count", fmt::format("\"{}\"", name_of(calendar->day_count, kDayCounts)));
  }
  add("spots", list_text(market.spots));
  add("rate", calibrated_market::rate_text(rates_of(market)));
  add("dividends", calibrated_market::rate_text(yields_of(market, 0)));
  if (!market.cash_dividends.empty() && !market.cash_dividends[0].times.empty()) {
    const auto& [times, amounts] = market.cash_dividends[0];
    add("cash_dividends", fmt::format(R"({{"times": {}, "amounts": {}}})", list_text(times), list_text(amounts)));
  }
  if (market.surfaces.empty()) {
    const auto [v0, kappa, theta, xi, rho] = market.heston.at(0);
    add("heston",
        fmt::format(R"({{"v0": {}, "kappa": {}, "theta": {}, "xi": {}, "rho": {}}})", v0, kappa, theta, xi, rho));
  } else {
    add("surface", calibrated_market::surface_text(market.surfaces[0]));
  }
  return fmt::format("{{\n{}\n}}", fmt::join(keys, ",\n"));
}

}  // namespace warpdice::io
