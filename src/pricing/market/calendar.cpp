// The day counts, as section 4.16 of the 2006 ISDA Definitions has them.
#include <algorithm>
#include <chrono>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "pricing/checks.hpp"
#include "runtime/fail.hpp"
#include "warpdice/pricing/market.hpp"

namespace warpdice::pricing {
namespace {

using Day = std::chrono::year_month_day;

Day day_named(std::string_view text) {
  const auto fits = [](char given, char form) { return form == '-' ? given == '-' : given >= '0' && given <= '9'; };
  if (!std::ranges::equal(text, std::string_view("YYYY-MM-DD"), fits)) {
    fail("a date must be written as YYYY-MM-DD, got '{}'", io::excerpt(text));
  }
  const auto part = [&](std::size_t first, std::size_t count) {
    return static_cast<int>(io::parse_unsigned(text.substr(first, count), "a date"));
  };
  const Day day = std::chrono::year(part(0, 4)) / part(5, 2) / part(8, 2);
  if (!day.ok()) {
    fail("the calendar has no date {}", text);
  }
  return day;
}

double days_between(Day first, Day last) {
  return static_cast<double>((std::chrono::sys_days(last) - std::chrono::sys_days(first)).count());
}

double part_of_year(Day day) { return days_between(day.year() / 1 / 1, day) / (day.year().is_leap() ? 366 : 365); }

double years_of_360_days(Day first, Day last) {
  const auto months = (last.year() / last.month() - first.year() / first.month()).count();
  const unsigned start = std::min(unsigned{first.day()}, 30U);
  const unsigned end = std::min(unsigned{last.day()}, start == 30 ? 30U : 31U);
  return (30 * static_cast<double>(months) + end - start) / 360;
}

}  // namespace

double Calendar::time_of(std::string_view date) const {
  check_choice("day_count", day_count, DayCount::actual_actual);
  const Day first = day_named(today);
  const Day last = day_named(date);
  if (day_count == DayCount::thirty_360) {
    return years_of_360_days(first, last);
  }
  if (day_count == DayCount::actual_actual) {
    return static_cast<double>((last.year() - first.year()).count()) + (part_of_year(last) - part_of_year(first));
  }
  return days_between(first, last) / (day_count == DayCount::actual_360 ? 360 : 365);
}

}  // namespace warpdice::pricing
