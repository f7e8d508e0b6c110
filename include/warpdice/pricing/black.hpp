// Black's formula and its inverse, over arrays in the host's memory. pricing.hpp has them for single options.
#pragma once

#include <span>

#include "warpdice/pricing/contracts.hpp"

namespace warpdice::pricing {

/// European options. Each span has an entry for each option, or one entry for all.
struct BlackOptions {
  std::span<const Right> rights;
  std::span<const double> forwards, strikes, maturities;
  /// The discount factors until the maturities. Empty for none.
  std::span<const double> discounts = {};
};

/// Writes a price for each option. If an element is invalid, it throws before it writes anything.
void black_price(const BlackOptions& options, std::span<const double> volatilities, std::span<double> prices);

/// Its inverse, which writes NaN where no positive volatility gives the price.
void implied_volatility(const BlackOptions& options, std::span<const double> prices, std::span<double> volatilities);

}  // namespace warpdice::pricing
