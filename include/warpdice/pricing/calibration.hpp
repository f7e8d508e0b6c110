// Fits a local-volatility surface, or Heston's model, to the quotes of European options on one asset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warpdice/pricing/contracts.hpp"
#include "warpdice/pricing/market.hpp"

namespace warpdice::pricing {

/// The first of these that it has counts: a bid and an ask, a price, bid and ask volatilities, or a volatility.
struct OptionQuote {
  double maturity, strike;
  /// Black's implied volatility.
  std::optional<double> volatility = {};
  /// Today's price of the option. Prices count only with a right.
  std::optional<double> price = {};
  std::optional<Right> right = {};
  std::optional<double> bid = {}, ask = {};
  std::optional<double> bid_volatility = {}, ask_volatility = {};
  /// The weight of its squared error. With 0, the quote is reported and not fitted.
  double weight = 1;
  /// Its line in a file, by which messages name it. With 0, they name its place in the list, from 0.
  std::size_t line = 0;
};

enum class SmileModel : std::uint8_t { local_volatility, heston };

/// A quote beside the fitted model. A number is NaN where there is none.
struct FittedQuote {
  /// The quote's implied volatility, the model's, and the model's less the quote's.
  double quoted_volatility, volatility, error;
  /// Today's prices of the quote's right, or of a call if it has none.
  double quoted_price, price;
  /// False if the quote was left out of the fit.
  bool is_fitted;
};

enum class ArbitrageKind : std::uint8_t { bounds, parity, call_spread, butterfly, calendar_spread };

/// Quotes that offer a profit without risk, even if one buys at the asks and sells at the bids.
struct Arbitrage {
  ArbitrageKind kind;
  /// Their places in the list of quotes.
  std::vector<std::size_t> quotes;
  std::string message;
};

struct Calibration {
  /// The given market with the fitted model, ready for the pricer.
  Market market;
  /// In the order of the given quotes.
  std::vector<FittedQuote> quotes = {};
  std::vector<Arbitrage> arbitrage = {};
  /// The root mean square and the largest of the fitted quotes' errors.
  double rms_error = 0, max_error = 0;
  /// An estimate of the largest numerical error in the model's implied volatilities.
  double solver_error = 0;
  std::vector<std::string> warnings = {};
};

/// The market gives one spot, and the rate and the dividend yield. Any model that it has is replaced.
/// Quotes that admit arbitrage are no error: they are listed, and the fit goes on without those that it cannot meet.
Calibration calibrate(const Market& market, std::span<const OptionQuote> quotes,
                      SmileModel model = SmileModel::local_volatility);

}  // namespace warpdice::pricing
