#include "pricing/monte_carlo/time_grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pricing/checks.hpp"
#include "pricing/market/validation.hpp"

namespace warpdice::pricing {
namespace {

/// Times that differ by less than this share are one, so that 125 steps of 0.004 arrive at 0.5.
constexpr double kSameTime = 1e-9;

bool is_same_time(double earlier, double later) { return later - earlier <= kSameTime * later; }

void add_until(std::span<const double> times, double end, std::vector<double>& all) {
  std::ranges::copy_if(times, std::back_inserter(all), [end](double time) { return is_same_time(end, time); });
}

}  // namespace

TimeGrid::TimeGrid(std::span<const double> dates) {
  for (const double date : dates) {
    times_.push_back(date);
    coarse_places_.push_back(steps());
  }
  fixed_times_ = times_;
  fixed_places_ = coarse_places_;
}

TimeGrid::TimeGrid(const Market& market, std::vector<double> dates, double max_length, std::uint32_t level) {
  const double maturity = std::ranges::max(dates);
  std::vector<double> dividends;
  for (const CashDividends& cash : market.cash_dividends) {
    add_until(cash.times, maturity, dividends);
  }
  for (const Surface& surface : market.surfaces) {
    add_until(std::span(surface.times).first(surface.times.size() - 1), maturity, dates);
  }
  dates.insert(dates.end(), dividends.begin(), dividends.end());
  std::ranges::sort(dates);
  std::ranges::sort(dividends);
  auto next_dividend = dividends.begin();
  for (const double end : dates) {
    const double start = fixed_times_.back();
    if (is_same_time(start, end)) {
      continue;
    }
    const double pieces =
        std::ldexp(std::max(std::ceil((end - start) / max_length - 1e-6), 1.0), static_cast<int>(level));
    const auto count = static_cast<std::uint64_t>(std::min(pieces, 1e15));
    check_count("the number of time steps", steps() + count, 1, kMaxDates);
    check_count("the number of spots times that of time steps", market.spots.size() * (steps() + count), 1, kMaxDims);
    for (std::uint64_t k = 1; k <= count; ++k) {
      times_.push_back(k == count ? end : start + (end - start) * static_cast<double>(k) / pieces);
      if (k % (std::uint64_t{1} << level) == 0) {
        coarse_places_.push_back(steps());
      }
    }
    const auto later =
        std::find_if(next_dividend, dividends.end(), [&](double time) { return !is_same_time(end, time); });
    if (std::exchange(next_dividend, later) != later) {
      times_.push_back(end);
      coarse_places_.push_back(steps());
      dividend_places_.push_back(steps());
    }
    fixed_times_.push_back(end);
    fixed_places_.push_back(steps());
  }
}

bool TimeGrid::includes(double time) const { return is_same_time(fixed_times_.back(), time); }

std::uint32_t TimeGrid::place_of(double time) const {
  const auto later = std::ranges::upper_bound(fixed_times_, time);
  return fixed_places_[static_cast<std::size_t>(later - fixed_times_.begin()) - 1];
}

double TimeGrid::first_fixed_time() const {
  const auto first = std::ranges::upper_bound(fixed_times_, 0.0);
  return first == fixed_times_.end() ? 0 : *first;
}

void TimeGrid::move_today(double change) {
  const double first = first_fixed_time();
  for (std::size_t k = 0; times_[k] < first; ++k) {
    times_[k] += change * (1 - times_[k] / first);
  }
}

}  // namespace warpdice::pricing
