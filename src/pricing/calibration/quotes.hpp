// Quotes in the form that the fits use: checked, grouped by maturity, and in units of the discounted forward.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "warpdice/pricing/calibration.hpp"

namespace warpdice::pricing::calibration {

inline constexpr std::size_t kMaxQuotes = 100'000;
inline constexpr std::size_t kMaxExpiries = 500;
/// A quote that is more standard deviations than this from the forward has a time value at the rounding error.
inline constexpr double kMaxDistance = 7.5;

struct Point {
  /// Its place among the given quotes.
  std::size_t index;
  /// The strike over the forward.
  double strike;
  /// Time values. The bid and the ask are the middle for a quote without a spread.
  double bid = 0, middle = 0, ask = 0;
  /// The middle's implied volatility, or NaN.
  double volatility = 0;
  /// The strike's distance from the forward, in standard deviations at that volatility.
  double distance = 0;
  /// Half of the spread, as a volatility.
  double half_spread = 0;
  /// Of its squared error in volatility, and about 1 for the best quotes. It is 0 if the quote is left out.
  double weight = 0;
  /// Whether it is part of an arbitrage.
  bool is_suspect = false;
  /// Whether it takes the blame for a calendar spread, and whether for an arbitrage within its expiry.
  bool breaks_calendar = false, breaks_smile = false;
  /// Whether it is no quote, but a guess at the smile's wing.
  bool is_guide = false;
};

struct Expiry {
  double maturity, forward, discount;
  /// By rising strike.
  std::vector<Point> points = {};

  [[nodiscard]] bool is_fitted() const;
  /// The median over the fitted points.
  [[nodiscard]] double typical_half_spread() const;
};

/// A model's implied volatility, and its derivative by the time value.
struct Implied {
  /// The time value may have underflowed, or reached its upper bound.
  Implied(const Point& point, double maturity, double time_value);

  double volatility, slope;
};

/// Checks the market, and returns it without its model.
Market market_without_model(Market market);

/// The logarithm of the forward over the spot.
double growth_until(const Market& market, double time);

/// Checks the quotes, and returns them by rising maturity. It says in the warnings which it leaves out of the fit.
std::vector<Expiry> expiries_of(const Market& market, std::span<const OptionQuote> quotes,
                                std::vector<std::string>& warnings);

/// Such as "line 7" or "lines 7, 8 and 9". A long list is cut short.
std::string names_of(std::span<const OptionQuote> quotes, std::span<const std::size_t> indices);

/// The volatility of the fitted quote nearest to a strike. The expiry must have one.
double nearest_volatility(const Expiry& expiry, double strike);

/// Whether a model's volatility is outside the point's spread, or well off a point that has none.
bool is_missed(const Point& point, double maturity, double volatility);

/// The share of its weight that a point keeps at this error, if `noise` is the typical error at a weight of 1.
/// Only a suspect loses any, so that the fit lets go of the quote that causes an arbitrage and keeps its neighbours.
double trust_in(const Point& point, double error, double noise);

/// Moves the points' volatilities so that the total variance rises with the maturity. They stay within their spreads,
/// unless they take the blame for a calendar spread. Without `uses_spreads`, only those move.
void settle_calendar(std::vector<Expiry>& expiries, bool uses_spreads);

/// Extends each smile as far as that of a close later expiry reaches. All expiries must have points to fit.
void add_guides(std::vector<Expiry>& expiries);

/// Finds the arbitrage among the points, and marks those that are part of it and those to blame.
std::vector<Arbitrage> find_arbitrage(std::span<const OptionQuote> quotes, std::vector<Expiry>& expiries);

}  // namespace warpdice::pricing::calibration
