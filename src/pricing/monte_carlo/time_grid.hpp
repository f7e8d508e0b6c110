// The time steps of a model, which are separate from the dates of a contract.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "warpdice/pricing/market.hpp"

namespace warpdice::pricing {

/// Every date, cash dividend and row of a surface ends a step. A cash dividend is a step of its own, of length 0, so
/// that a contract can see the price before it and after it.
class TimeGrid {
 public:
  /// A step to each date, even one that is today.
  explicit TimeGrid(std::span<const double> dates);

  /// The steps are at most `max_length` long, and each is then halved `level` times. The dates may be in any order.
  TimeGrid(const Market& market, std::vector<double> dates, double max_length, std::uint32_t level);

  /// Today, and the end of each step.
  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  [[nodiscard]] std::uint32_t steps() const { return static_cast<std::uint32_t>(times_.size() - 1); }

  /// The places in times() that level 0 has too.
  [[nodiscard]] const std::vector<std::uint32_t>& coarse_places() const { return coarse_places_; }
  /// The number of steps until each time that has cash dividends, with them.
  [[nodiscard]] const std::vector<std::uint32_t>& dividend_places() const { return dividend_places_; }

  /// Whether the time is at or before the last date.
  [[nodiscard]] bool includes(double time) const;

  /// The number of steps until a date or a cash dividend, with any dividends of that time.
  [[nodiscard]] std::uint32_t place_of(double time) const;

  /// The first date or other fixed time after today, or 0 if there is none.
  [[nodiscard]] double first_fixed_time() const;

  /// Moves today by less than that time. The steps before it shrink or stretch, and all later ones stay.
  void move_today(double change);

 private:
  std::vector<double> times_{0};
  std::vector<std::uint32_t> coarse_places_{0}, dividend_places_;
  std::vector<double> fixed_times_{0};
  std::vector<std::uint32_t> fixed_places_{0};
};

}  // namespace warpdice::pricing
