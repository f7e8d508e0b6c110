// Markets, and the models of their assets. Times are in years from today, and rates are continuous and per year.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpdice::pricing {

/// Zero rates at rising times. The zero rate is linear between those times, and flat before and after them.
struct Curve {
  std::vector<double> times, rates;
};

/// At each of the rising times, the asset's price falls by the amount, though not below 0. A contract that observes the
/// price at such a time sees it after the fall.
struct CashDividends {
  std::vector<double> times, amounts;
};

/// Heston's model (1993) of an asset's variance: dv = kappa (theta - v) dt + xi sqrt(v) dZ, from v = v0. The motion Z
/// has the correlation rho with that of the asset's price.
struct Heston {
  double v0, kappa, theta, xi, rho;
};

/// An asset's local volatility, by the time and the asset's price.
struct Surface {
  /// Row k holds from times[k - 1] until times[k], and the last row holds after its time too.
  std::vector<double> times;
  /// Rising prices. The volatility is linear in the logarithm of the price between them, and flat beyond them.
  std::vector<double> levels;
  /// Row after row, with a row for each time and a column for each level.
  std::vector<double> volatilities;
};

/// Correlated assets. Exactly one of `volatilities`, `heston` and `surfaces` gives their model, with an entry for each.
struct Market {
  std::vector<double> spots;
  /// For Black and Scholes's model.
  std::vector<double> volatilities = {};
  /// Of the motions of the prices, row after row. Empty for independent assets.
  std::vector<double> correlations = {};
  double rate = 0;
  /// Yields. Empty for none.
  std::vector<double> dividends = {};
  /// These take the places of `rate` and `dividends`.
  std::optional<Curve> rate_curve = {};
  std::vector<Curve> dividend_curves = {};
  /// One for each asset, or empty for none.
  std::vector<CashDividends> cash_dividends = {};
  std::vector<Heston> heston = {};
  std::vector<Surface> surfaces = {};
};

/// Actual/365 (Fixed), Actual/360, 30/360 (bond basis) and Actual/Actual (ISDA).
enum class DayCount : std::uint8_t { actual_365, actual_360, thirty_360, actual_actual };

/// Turns dates such as "2027-06-30" into times.
struct Calendar {
  std::string today;
  DayCount day_count = DayCount::actual_365;

  /// The years from today until the date, which are negative if it is past. Throws if either is not a date.
  [[nodiscard]] double time_of(std::string_view date) const;
};

}  // namespace warpdice::pricing
