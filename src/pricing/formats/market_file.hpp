// The keys of a job that describe its market.
#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "io/json.hpp"
#include "pricing/formats/job_values.hpp"
#include "pricing/formats/named_files.hpp"
#include "warpdice/pricing/market.hpp"

namespace warpdice::io {

/// A market as far as it has been given. A book reads the keys that its trades share, and each trade's over a copy.
struct MarketKeys {
  using Rate = std::variant<double, pricing::Curve>;
  using Model = std::variant<std::monostate, PerAsset<double>, PerAsset<pricing::Heston>, PerAsset<pricing::Surface>>;

  Times times;
  std::optional<std::vector<double>> spots;
  Model model;
  /// One number for all pairs, or rows.
  std::variant<std::monostate, double, std::vector<std::vector<double>>> correlations;
  std::optional<Rate> rate;
  std::optional<PerAsset<Rate>> dividends;
  std::optional<std::vector<pricing::CashDividends>> cash_dividends;
  /// The keys that the model was calibrated with. Their defaults would silently give another market.
  std::vector<std::string_view> calibrated_with;
  /// A calibration replaces the model, whose file may not exist yet.
  bool reads_model = true;

  /// Takes those of the market's keys that the object has, and leaves its other keys to the caller.
  void read(const Json& object, NamedFiles& files);
  /// Takes "heston" or "surface" from a file, such as one that `warpdice calibrate` wrote.
  void read_model_file(std::string_view key, std::string_view name, NamedFiles& files);

  /// It needs the spots, but no model. The values are left to the pricer to check.
  [[nodiscard]] pricing::Market market() const;
};

/// For the key "market", under which `warpdice calibrate --json` prints one.
[[noreturn]] void refuse_nested_market(const Json& member);

/// Reads spots, volatilities, heston, surface, correlations, rate, dividends, cash_dividends, today and day_count.
pricing::Market market_of(const Json& file, NamedFiles files = NamedFiles());

}  // namespace warpdice::io
