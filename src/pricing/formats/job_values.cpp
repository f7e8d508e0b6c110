#include "pricing/formats/job_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

bool spells(std::string_view typed, std::string_view name) {
  const auto skip_marks = [](std::string_view& text) {
    while (!text.empty() && std::string_view(" -_/()").find(text.front()) != std::string_view::npos) {
      text.remove_prefix(1);
    }
  };
  for (;; typed.remove_prefix(1), name.remove_prefix(1)) {
    skip_marks(typed);
    skip_marks(name);
    if (typed.empty() || name.empty() || std::tolower(static_cast<unsigned char>(typed.front())) != name.front()) {
      return typed.empty() && name.empty();
    }
  }
}

/// pandas and spreadsheets write a date with its midnight, as in 2027-06-30 00:00:00.
std::string_view day_in(std::string_view text) {
  constexpr std::string_view kForm = "YYYY-MM-DD";
  const std::string_view day = text.substr(0, kForm.size());
  const std::string_view rest = text.substr(day.size());
  const auto fits = [](char given, char form) { return form == '-' ? given == '-' : given >= '0' && given <= '9'; };
  if (!std::ranges::equal(day, kForm, fits) || (!rest.empty() && rest[0] != 'T' && rest[0] != ' ')) {
    fail("must be written as YYYY-MM-DD if it is a date, got \"{}\"", excerpt(text));
  }
  if (rest.substr(0, rest.find_first_of("Z+-")).find_first_not_of("T 0:.") != std::string_view::npos) {
    fail("has a time of day, in \"{}\"; give the date alone, or a time in years", excerpt(text));
  }
  return day;
}

double years_until(const pricing::Calendar& calendar, std::string_view day) {
  try {
    return calendar.time_of(day);
  } catch (const InvalidArgument&) {
    fail("is {}, and the calendar has no such date", day);
  }
}

template <class Read>
auto complaining_at(const Json& value, const Read& read) {
  try {
    return read();
  } catch (const InvalidArgument& complaint) {
    value.refuse(complaint.what());
  }
}

}  // namespace

std::optional<std::size_t> place_among(std::string_view typed, ChoiceNames names) {
  for (std::size_t place = 0, start = 0, end = 0; end <= names.size(); ++end) {
    if (end == names.size() || names[end] == '|' || names[end] == ',') {
      if (spells(typed, names.substr(start, end - start))) {
        return place;
      }
      place += names.substr(end).starts_with(',') ? 1U : 0U;
      start = end + 1;
    }
  }
  return std::nullopt;
}

std::string_view first_name(ChoiceNames names, std::size_t place) {
  for (; place > 0; --place) {
    names.remove_prefix(names.find(',') + 1);
  }
  return names.substr(0, names.find_first_of("|,"));
}

std::string not_among(std::string_view typed, ChoiceNames names) {
  std::string list;
  for (const std::string_view all : split_list(names)) {
    list.append(first_name(all, 0)).append(", ");
  }
  return fmt::format("must be one of {}got \"{}\"", list, excerpt(typed));
}

std::optional<double> real_in(const Json& object, std::string_view key) {
  const std::optional<Json> value = object.find(key);
  return value ? std::optional(value->real()) : std::nullopt;
}

std::optional<std::uint64_t> count_in(const Json& object, std::string_view key) {
  const std::optional<Json> value = object.find(key);
  return value ? std::optional(value->count()) : std::nullopt;
}

std::optional<bool> flag_in(const Json& object, std::string_view key) {
  const std::optional<Json> value = object.find(key);
  return value ? std::optional(value->flag()) : std::nullopt;
}

std::uint64_t count_until(const Json& value, std::uint64_t most) {
  if (value.count() == 0 || value.count() > most) {
    value.refuse(fmt::format("must be from 1 to {}, got {}", most, value.count()));
  }
  return value.count();
}

std::vector<Json> items_of(const Json& value) { return value.is_list() ? value.items() : std::vector{value}; }

std::vector<double> reals_of(const Json& value) {
  std::vector<double> reals;
  std::ranges::transform(items_of(value), std::back_inserter(reals), &Json::real);
  return reals;
}

PerAsset<double> reals_per_asset(const Json& value) { return {reals_of(value), !value.is_list()}; }

void refuse_gaps(const Json& object) {
  for (const Json& member : object.members()) {
    const std::initializer_list<std::string_view> keys{"right", "rate", "quantity", "notional", "exercise"};
    if (std::ranges::count(keys, member.key()) > 0 && !object.find(member.key())) {
      member.refuse("is null; give its value, or leave the key out for the default");
    }
  }
}

void Times::read_calendar(const Json& object) {
  if (const auto today = object.find("today")) {
    const std::string_view date = today->text();
    complaining_at(*today, [&] { set_today(date); });
  }
  if (const auto name = object.find("day_count")) {
    const auto day_count = choice_of<pricing::DayCount>(*name, kDayCounts);
    complaining_at(*name, [&] { set_day_count(day_count); });
  }
}

void Times::adopt_calendar(const Json& market) {
  const std::optional<Json> today = market.find("today");
  if (!today) {
    return;
  }
  Times own;
  own.read_calendar(market);
  if (!calendar_.today.empty() && calendar_.today != own.calendar_.today) {
    today->refuse(
        fmt::format("is {0}, and the model's times count from that day, but the job's today is {1}; price "
                    "as of {0}, or calibrate to quotes of {1}",
                    own.calendar_.today, calendar_.today));
  }
  if ((has_day_count_ || is_in_use_) && calendar_.day_count != own.calendar_.day_count) {
    fail("the model's times have the day count {}, but the job's day_count is {}; give both the same",
         name_of(own.calendar_.day_count, kDayCounts), name_of(calendar_.day_count, kDayCounts));
  }
  calendar_ = own.calendar_;
  bind();
}

void Times::set_today(std::string_view date) {
  const std::string_view day = day_in(date);
  if (is_in_use_ && day != calendar_.today) {
    fail("is {}, but the shared dates count from {}; give the market and all trades the same", day, calendar_.today);
  }
  calendar_.today = day;
  years_until(calendar_, day);
}

void Times::set_day_count(pricing::DayCount day_count) {
  if (is_in_use_ && day_count != calendar_.day_count) {
    fail("differs from that of the shared dates, which is {}; give the market and all trades the same",
         name_of(calendar_.day_count, kDayCounts));
  }
  has_day_count_ = true;
  calendar_.day_count = day_count;
}

double Times::of_date(std::string_view date, std::string_view if_past) {
  if (date.find_first_of("-/") == std::string_view::npos) {
    fail("must be a number of years, or a date as YYYY-MM-DD, got \"{}\"", excerpt(date));
  }
  const std::string_view day = day_in(date);
  if (calendar_.today.empty()) {
    fail("is the date {}, so \"today\" must be given too", day);
  }
  const double time = years_until(calendar_, day);
  if (day < calendar_.today) {
    fail("is {}, which is before today, {}; {}", day, calendar_.today, if_past);
  }
  is_in_use_ = true;
  return time;
}

double Times::of(const Json& value, std::string_view if_past) {
  if (!value.is_text()) {
    return value.real();
  }
  const std::string_view date = value.text();
  return complaining_at(value, [&] { return of_date(date, if_past); });
}

std::vector<double> Times::all_of(const Json& value, std::string_view if_past) {
  return all_of(items_of(value), if_past);
}

std::vector<double> Times::all_of(const std::vector<Json>& items, std::string_view if_past) {
  std::vector<double> times;
  for (std::size_t k = 0; k < items.size(); ++k) {
    times.push_back(of(items[k], if_past));
    // The pricer sees only the years, so it could not name the dates.
    if (k > 0 && times[k] <= times[k - 1] && items[k].is_text() && items[k - 1].is_text()) {
      const std::string_view day = day_in(items[k].text());
      const std::string_view before = day_in(items[k - 1].text());
      if (day <= before) {
        items[k].refuse(fmt::format("is {}, and follows {}; the dates must rise", day, before));
      }
      items[k].refuse(
          fmt::format("is {}, which {} counts as the same day as {}; keep one of them, or use another "
                      "day_count",
                      day, name_of(calendar_.day_count, kDayCounts), before));
    }
  }
  return times;
}

std::optional<pricing::Calendar> Times::calendar() const {
  return calendar_.today.empty() ? std::nullopt : std::optional(calendar_);
}

}  // namespace warpdice::io
