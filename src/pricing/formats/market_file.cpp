#include "pricing/formats/market_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/input.hpp"
#include "pricing/market/validation.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace market_keys {
namespace {

using pricing::CashDividends;
using pricing::Curve;
using pricing::Heston;
using pricing::Surface;
using Rate = MarketKeys::Rate;

constexpr std::uint64_t kModelVersion = 1;
constexpr std::string_view kIfPastDividend = "leave out a dividend that the spot no longer includes";

/// With a calendar, people write "dates" for "times".
Json either_key(const Json& object, std::string_view key, std::string_view other_name) {
  const std::optional<Json> other = object.find(other_name);
  if (other && object.find(key)) {
    other->refuse(fmt::format("is another name for {}; give only one of them", key));
  }
  return other ? *other : object.at(key);
}

Rate rate_of(const Json& value, Times& times) {
  if (value.is_list()) {
    value.refuse(R"(must be a number, or a curve as {"times": [...], "rates": [...]}, got a list)");
  }
  if (!value.is_object()) {
    return value.real();
  }
  value.allow_only({"times", "dates", "rates"});
  return Curve{times.all_of(either_key(value, "times", "dates"), "leave out the nodes that are past"),
               reals_of(value.at("rates"))};
}

bool is_one_payment(const Json& value) { return value.is_object() && (value.find("amount") || value.find("time")); }

CashDividends cash_of_asset(const Json& value, Times& times) {
  CashDividends cash;
  if (value.is_null()) {
    return cash;
  }
  if (value.is_list() || is_one_payment(value)) {
    std::vector<Json> dates;
    for (const Json& payment : items_of(value)) {
      if (!payment.is_object()) {
        payment.refuse(R"(must be a dividend, as {"time": ..., "amount": ...})");
      }
      payment.allow_only({"time", "date", "amount"});
      dates.push_back(either_key(payment, "time", "date"));
      cash.amounts.push_back(payment.at("amount").real());
    }
    cash.times = times.all_of(dates, kIfPastDividend);
    return cash;
  }
  if (!value.is_object()) {
    value.refuse(R"(must be {"times": [...], "amounts": [...]})");
  }
  value.allow_only({"times", "dates", "amounts"});
  cash.times = times.all_of(either_key(value, "times", "dates"), kIfPastDividend);
  cash.amounts = reals_per_asset(value.at("amounts")).expanded(cash.times.size());
  return cash;
}

std::vector<CashDividends> cash_of(const Json& value, Times& times) {
  const std::vector<Json> items = items_of(value);
  if (std::ranges::any_of(items, is_one_payment)) {
    return {cash_of_asset(value, times)};
  }
  std::vector<CashDividends> all;
  all.reserve(items.size());
  for (const Json& item : items) {
    all.push_back(cash_of_asset(item, times));
  }
  return all;
}

std::vector<std::vector<double>> rows_of(const Json& value, std::size_t columns, std::string_view counted) {
  std::vector<std::vector<double>> rows;
  for (const Json& row : value.items()) {
    if (row.items().size() != columns) {
      row.refuse(fmt::format("must have a number for each of the {} {}, got {}", columns, counted, row.items().size()));
    }
    rows.push_back(reals_of(row));
  }
  return rows;
}

std::vector<double> joined(const std::vector<std::vector<double>>& rows) {
  std::vector<double> all;
  for (const std::vector<double>& row : rows) {
    all.insert(all.end(), row.begin(), row.end());
  }
  return all;
}

void read_parameters(const Json& value, Times& /*times*/, Heston& model) {
  value.allow_only({"v0", "kappa", "theta", "xi", "rho"});
  model = {value.at("v0").real(), value.at("kappa").real(), value.at("theta").real(), value.at("xi").real(),
           value.at("rho").real()};
}

void read_parameters(const Json& value, Times& times, Surface& surface) {
  value.require_version(kModelVersion);
  value.allow_only({"version", "times", "dates", "levels", "volatilities"});
  surface.times = times.all_of(either_key(value, "times", "dates"), "leave out the rows that are past");
  surface.levels = reals_of(value.at("levels"));
  surface.volatilities = joined(rows_of(value.at("volatilities"), surface.levels.size(), "levels"));
}

bool is_nothing(const Json& value) {
  if (value.is_list()) {
    return std::ranges::all_of(value.items(), is_nothing);
  }
  return value.is_null() || (!value.is_object() && value.real() == 0);
}

/// Reads "heston" or "surface", which may be the model itself, a calibrated market, or the name of a file with either.
template <class Model>
class ModelReader {
 public:
  ModelReader(MarketKeys& keys, NamedFiles& files) : keys_(keys), files_(files) { keys.calibrated_with.clear(); }

  PerAsset<Model> of_value(const Json& value) {
    if (!value.is_list()) {
      return of_entry(value);
    }
    PerAsset<Model> all;
    for (const Json& item : value.items()) {
      PerAsset<Model> one = of_entry(item);
      if (one.entries.size() != 1) {
        item.refuse(fmt::format("must be the model of one asset, got {}", one.entries.size()));
      }
      all.entries.push_back(std::move(one.entries.front()));
    }
    return all;
  }

  PerAsset<Model> of_file(std::string_view name) {
    try {
      return of_object(files_.open(name));
    } catch (const InvalidArgument& error) {
      fail("{} names the file '{}': {}", kKey, excerpt(name), error.what());
    }
  }

 private:
  static constexpr bool kIsHeston = std::is_same_v<Model, Heston>;
  static constexpr std::string_view kKey = kIsHeston ? "heston" : "surface";
  static constexpr std::string_view kOtherKey = kIsHeston ? "surface" : "heston";

  PerAsset<Model> of_entry(const Json& value) { return value.is_text() ? of_file(value.text()) : of_object(value); }

  PerAsset<Model> of_object(const Json& object) {
    if (const auto nested = object.find("market")) {
      refuse_nested_market(*nested);
    }
    const std::optional<Json> inner = object.find(kKey);
    if (!inner && object.find(kOtherKey)) {
      object.refuse(fmt::format(R"(has "{0}" and no "{1}"; give it as "{0}")", kOtherKey, kKey));
    }
    if (inner) {
      object.require_version(kModelVersion);
      note_calibration(object);
    }
    const std::vector<Json> entries = items_of(inner.value_or(object));
    PerAsset<Model> models{std::vector<Model>(entries.size()), entries.size() == 1};
    for (std::size_t asset = 0; asset < entries.size(); ++asset) {
      read_parameters(entries[asset], keys_.times, models.entries[asset]);
    }
    return models;
  }

  void note_calibration(const Json& market) {
    // Heston's parameters have no times, so they hold on any day.
    if constexpr (!kIsHeston) {
      keys_.times.adopt_calendar(market);
    }
    for (const std::string_view key : {"rate", "dividends", "cash_dividends"}) {
      if (const auto value = market.find(key); value && !is_nothing(*value)) {
        keys_.calibrated_with.push_back(key);
      }
    }
  }

  MarketKeys& keys_;
  NamedFiles& files_;
};

void read_model(MarketKeys& keys, const Json& object, NamedFiles& files) {
  const std::optional<Json> volatilities = object.find("volatilities");
  const std::optional<Json> heston = object.find("heston");
  const std::optional<Json> surface = object.find("surface");
  if (heston && (volatilities || surface)) {
    heston->refuse(fmt::format("takes the place of {}; give only one of them", surface ? "surface" : "volatilities"));
  }
  if (surface && volatilities) {
    surface->refuse("takes the place of volatilities; give only one of them");
  }
  if (volatilities) {
    keys.model = reals_per_asset(*volatilities);
    keys.calibrated_with.clear();
  } else if (heston) {
    keys.model = ModelReader<Heston>(keys, files).of_value(*heston);
  } else if (surface) {
    keys.model = ModelReader<Surface>(keys, files).of_value(*surface);
  }
}

std::vector<double> correlations_of(const MarketKeys& keys, std::size_t assets) {
  if (const auto* const rows = std::get_if<std::vector<std::vector<double>>>(&keys.correlations)) {
    for (std::size_t row = 0; row < rows->size(); ++row) {
      if ((*rows)[row].size() != assets) {
        fail("correlations[{}] must have a number for each of the {} spots, got {}", row, assets, (*rows)[row].size());
      }
    }
    return joined(*rows);
  }
  std::vector<double> all;
  if (const auto* const correlation = std::get_if<double>(&keys.correlations)) {
    for (std::size_t cell = 0; cell < assets * assets; ++cell) {
      all.push_back(cell % (assets + 1) == 0 ? 1 : *correlation);
    }
  }
  return all;
}

bool is_curve(const Rate& rate) { return std::holds_alternative<Curve>(rate); }

bool has_times(const MarketKeys& keys) {
  const auto pays = [](const CashDividends& cash) { return !cash.times.empty(); };
  return std::holds_alternative<PerAsset<Surface>>(keys.model) || (keys.rate && is_curve(*keys.rate)) ||
         (keys.dividends && std::ranges::any_of(keys.dividends->entries, is_curve)) ||
         (keys.cash_dividends && std::ranges::any_of(*keys.cash_dividends, pays));
}

void set_dividends(pricing::Market& market, const std::vector<Rate>& yields) {
  const bool has_curve = std::ranges::any_of(yields, is_curve);
  for (const Rate& yield : yields) {
    if (const auto* const curve = std::get_if<Curve>(&yield)) {
      market.dividend_curves.push_back(*curve);
    } else if (has_curve) {
      market.dividend_curves.push_back({{0}, {std::get<double>(yield)}});
    } else {
      market.dividends.push_back(std::get<double>(yield));
    }
  }
}

void check_calibration(const MarketKeys& keys) {
  for (const std::string_view key : keys.calibrated_with) {
    if (!(key == "rate" ? keys.rate.has_value()
                        : (key == "dividends" ? keys.dividends.has_value() : keys.cash_dividends.has_value()))) {
      fail(R"(the model was calibrated with "{}", which the job leaves out; copy it, or give {} for none)", key,
           key == "cash_dividends" ? "[]" : "0");
    }
  }
}

}  // namespace
}  // namespace market_keys

void MarketKeys::read(const Json& object, NamedFiles& files) {
  times.read_calendar(object);
  if (const auto value = object.find("spots")) {
    spots = reals_of(*value);
  }
  if (reads_model) {
    market_keys::read_model(*this, object, files);
  }
  if (const auto value = object.find("correlations"); value && value->is_list()) {
    auto& rows = correlations.emplace<std::vector<std::vector<double>>>();
    for (const Json& row : value->items()) {
      std::ranges::transform(row.items(), std::back_inserter(rows.emplace_back()), &Json::real);
    }
  } else if (value) {
    correlations = value->real();
  }
  if (const auto value = object.find("rate")) {
    rate = market_keys::rate_of(*value, times);
  }
  if (const auto value = object.find("dividends")) {
    PerAsset<Rate> yields{.is_for_all = !value->is_list()};
    for (const Json& item : items_of(*value)) {
      yields.entries.push_back(market_keys::rate_of(item, times));
    }
    dividends = std::move(yields);
  }
  if (const auto value = object.find("cash_dividends")) {
    cash_dividends = market_keys::cash_of(*value, times);
  }
  if (market_keys::has_times(*this)) {
    times.bind();
  }
}

void MarketKeys::read_model_file(std::string_view key, std::string_view name, NamedFiles& files) {
  if (key == "heston") {
    model = market_keys::ModelReader<pricing::Heston>(*this, files).of_file(name);
  } else {
    model = market_keys::ModelReader<pricing::Surface>(*this, files).of_file(name);
  }
}

pricing::Market MarketKeys::market() const {
  if (!spots) {
    fail(R"(the job needs "spots")");
  }
  const std::size_t assets = spots->size();
  pricing::check_shape(assets, 1);
  market_keys::check_calibration(*this);
  pricing::Market market{.spots = *spots, .correlations = market_keys::correlations_of(*this, assets)};
  if (const auto* const volatilities = std::get_if<PerAsset<double>>(&model)) {
    market.volatilities = volatilities->expanded(assets);
  } else if (const auto* const heston = std::get_if<PerAsset<pricing::Heston>>(&model)) {
    market.heston = heston->expanded(assets);
  } else if (const auto* const surfaces = std::get_if<PerAsset<pricing::Surface>>(&model)) {
    market.surfaces = surfaces->expanded(assets);
  }
  if (rate && std::holds_alternative<double>(*rate)) {
    market.rate = std::get<double>(*rate);
  } else if (rate) {
    market.rate_curve = std::get<pricing::Curve>(*rate);
  }
  if (dividends) {
    market_keys::set_dividends(market, dividends->expanded(assets));
  }
  if (cash_dividends) {
    if (cash_dividends->size() == 1 && assets > 1) {
      fail(
          "cash_dividends must say which asset pays: give a list with an entry for each of the {} spots, and null "
          "for one that pays none",
          assets);
    }
    market.cash_dividends = *cash_dividends;
  }
  return market;
}

void refuse_nested_market(const Json& member) {
  member.refuse(
      "is not known. If this is the report of `warpdice calibrate --json`, write the market alone with "
      "`warpdice calibrate -o FILE`, and give that file");
}

pricing::Market market_of(const Json& file, NamedFiles files) {
  MarketKeys keys;
  keys.read(file, files);
  return keys.market();
}

}  // namespace warpdice::io
