// Contracts. Times are in years from today.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "warpdice/pricing/market.hpp"

namespace warpdice::pricing {

enum class Right : std::uint8_t { call, put };

/// The sum, the least or the greatest of weight * price.
enum class Underlying : std::uint8_t { basket, worst_of, best_of };

/// Over all the dates. With `none`, the last date counts alone.
enum class Average : std::uint8_t { none, arithmetic, geometric };

enum class Knock : std::uint8_t { down_and_out, down_and_in, up_and_out, up_and_in };

enum class Monitoring : std::uint8_t { on_dates, continuously };

/// To touch a barrier is to cross it.
struct Barrier {
  Knock knock;
  double level;
  /// Whether it was crossed before today. This must be given if today's prices are already past the level.
  std::optional<bool> already_hit = {};
  Monitoring watch = Monitoring::on_dates;
};

/// When the holder may take the payoff: on the last date, on any of the dates, or at any time from today to the last.
enum class Exercise : std::uint8_t { european, bermudan, american };

/// European, Asian, barrier, basket and rainbow options, in any combination. Early exercise pays at once, on
/// the average over the dates so far, and only if the barrier allows a payment by then.
struct Option {
  Right right = Right::call;
  /// It must be given, except for a spread (a negative weight), where it is 0 by default.
  double strike = std::numeric_limits<double>::quiet_NaN();
  Underlying underlying = Underlying::basket;
  /// Empty for 1 / assets in a basket, and otherwise for 1.
  std::vector<double> weights = {};
  Average average = Average::none;
  std::optional<Barrier> barrier = {};
  double quantity = 1;
  Exercise exercise = Exercise::european;
};

/// On `date`, a performance of at least `trigger` ends the note, which pays notional * (1 + coupon).
struct Call {
  double date;
  double trigger;
  double coupon;
};

enum class Watch : std::uint8_t { at_maturity, on_every_date };

/// A note on the worst performance, price / reference. If it is never called, it pays notional * (1 + final_coupon),
/// less notional * (1 - performance) where that is positive and the barrier was touched.
struct Autocallable {
  double notional = 1;
  /// Empty for the spots.
  std::vector<double> references = {};
  std::vector<Call> calls = {};
  /// A performance. 0 protects the capital in full.
  double barrier = 0;
  Watch watch = Watch::at_maturity;
  double final_coupon = 0;
  /// Whether a barrier that is watched on every date was touched before today. This must be given if today's
  /// performance is at the barrier or below it.
  std::optional<bool> already_hit = {};
};

/// A payoff in the language of docs/reference/pricing-scripts.md. It has its own dates.
struct Script {
  std::string text;
  /// With this, the script may write its times as dates.
  std::optional<Calendar> calendar = {};
};

}  // namespace warpdice::pricing
