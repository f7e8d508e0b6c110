// The kinds of value that pricing jobs are made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.hpp"
#include "runtime/fail.hpp"
#include "warpdice/pricing/market.hpp"

namespace warpdice::io {

/// The names of an enumeration's values in their order, as in "call|c,put|p". Other names follow the first after bars.
using ChoiceNames = std::string_view;

/// Case does not count, and nor do spaces, hyphens, underscores, slashes or brackets.
std::optional<std::size_t> place_among(std::string_view typed, ChoiceNames names);
std::string_view first_name(ChoiceNames names, std::size_t place);
/// What is wrong with a name that is not among them, to follow the name of its key.
std::string not_among(std::string_view typed, ChoiceNames names);

template <class Choice>
Choice choice_of(const Json& value, ChoiceNames names) {
  const std::optional<std::size_t> place = place_among(value.text(), names);
  if (!place) {
    value.refuse(not_among(value.text(), names));
  }
  return static_cast<Choice>(*place);
}

template <class Choice>
std::optional<Choice> choice_in(const Json& object, std::string_view key, ChoiceNames names) {
  const std::optional<Json> value = object.find(key);
  return value ? std::optional(choice_of<Choice>(*value, names)) : std::nullopt;
}

/// For an option or an argument, which `what` names in the error.
template <class Choice>
Choice choice_named(std::string_view typed, ChoiceNames names, std::string_view what) {
  const std::optional<std::size_t> place = place_among(typed, names);
  if (!place) {
    fail("{} {}", what, not_among(typed, names));
  }
  return static_cast<Choice>(*place);
}

template <class Choice>
std::string_view name_of(Choice choice, ChoiceNames names) {
  return first_name(names, static_cast<std::size_t>(choice));
}

/// What a trade gives takes the place of what its book shares.
template <class Value>
void overlay(std::optional<Value>& shared, std::optional<Value> own) {
  if (own) {
    shared = std::move(own);
  }
}

std::optional<double> real_in(const Json& object, std::string_view key);
std::optional<std::uint64_t> count_in(const Json& object, std::string_view key);
std::optional<bool> flag_in(const Json& object, std::string_view key);
std::uint64_t count_until(const Json& value, std::uint64_t most);

/// A value that is not a list counts as a list of one.
std::vector<Json> items_of(const Json& value);
std::vector<double> reals_of(const Json& value);

/// A list with an entry for each asset, or one entry that stands for all.
template <class Entry>
struct PerAsset {
  std::vector<Entry> entries = {};
  bool is_for_all = false;

  [[nodiscard]] std::vector<Entry> expanded(std::size_t assets) const {
    return is_for_all ? std::vector<Entry>(assets, entries.front()) : entries;
  }
};

template <class Entry>
PerAsset<Entry> for_all_assets(Entry entry) {
  return {{std::move(entry)}, true};
}

PerAsset<double> reals_per_asset(const Json& value);

/// A null counts as absent. But some keys have no value that means "none", so there it is a gap in a table.
void refuse_gaps(const Json& object);

inline constexpr ChoiceNames kDayCounts =
    "actual/365|act/365|act/365f|act/365 fixed|actual/365f|actual/365 fixed|a/365|a/365f,actual/360|act/360|a/360,"
    "30/360|thirty/360|30/360 bond basis|bond basis,actual/actual|act/act|act/act isda|actual/actual isda";

/// Reads times, which are years from today or dates.
class Times {
 public:
  /// Takes `today` and `day_count` from the object, where it has them.
  void read_calendar(const Json& object);
  /// Takes the calendar of a market whose times are about to be read. Throws if another one has been given.
  void adopt_calendar(const Json& market);
  /// From now on, the calendar may not change. It does nothing while there is no `today`.
  void bind() { is_in_use_ = !calendar_.today.empty(); }
  /// These throw a complaint that is to follow the name of the key.
  void set_today(std::string_view date);
  void set_day_count(pricing::DayCount day_count);
  double of_date(std::string_view date, std::string_view if_past);

  /// `if_past` says what to do about a date before today.
  double of(const Json& value, std::string_view if_past);
  std::vector<double> all_of(const Json& value, std::string_view if_past);
  std::vector<double> all_of(const std::vector<Json>& items, std::string_view if_past);

  [[nodiscard]] std::optional<pricing::Calendar> calendar() const;

 private:
  pricing::Calendar calendar_;
  /// Once a time counts from today, another calendar would put later dates out of step with it.
  bool is_in_use_ = false;
  bool has_day_count_ = false;
};

}  // namespace warpdice::io
