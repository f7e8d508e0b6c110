// Reading and writing the notations of rules.
#include "warpdice/life/rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <vector>

#include "life/rule_table.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

/// Jason Rampe's, but for Evan Wallace's Stable Structures.
constexpr NamedRule kNamed[] = {
    {"3D Brain", "/4/2/M"},
    {"445", "4/4/5/M"},
    {"Amoeba", "9-26/5-7,12-13,15/5/M"},
    {"Architecture", "4-6/3/2/M"},
    {"Builder 1", "2,6,9/4,6,8-9/10/M"},
    {"Builder 2", "5-7/1/2/M"},
    {"Clouds 1", "13-26/13-14,17-19/2/M"},
    {"Clouds 2", "12-26/13-14/2/M"},
    {"Construction", "0-2,4,6-11,13-17,21-26/9-10,16,23-24/2/M"},
    {"Coral", "5-8/6-7,9,12/4/M"},
    {"Crystal Growth 1", "0-6/1,3/2/N"},
    {"Crystal Growth 2", "1-2/1,3/5/N"},
    {"Diamond Growth", "5-6/1-3/7/N"},
    {"Expanding Shell", "6,7-9,11,13,15-16,18/6-10,13-14,16,18-19,22-25/5/M"},
    {"More Structures", "7-26/4/4/M"},
    {"Pulse Waves", "3/1-3/10/M"},
    {"Pyroclastic", "4-7/6-8/10/M"},
    {"Sample 1", "10-26/5,8-26/4/M"},
    {"Shells", "3,5,7,9,11,15,17,19,21,23-24,26/3,6,8-9,11,14-17,19,24/7/M"},
    {"Single Point Replication", "/1/2/M"},
    {"Slow Decay 1", "13-26/10-26/3/M"},
    {"Slow Decay 2", "1,4,8,11,13-26/13-26/5/M"},
    {"Spiky Growth", "0-3,7-9,11-13,18,21-22,24,26/13,17,20-26/4/M"},
    {"Stable Structures", "13-26/14-19/2/M"},
    {"Symmetry", "/2/10/M"},
    {"von Neumann Builder", "1-3/1,4-5/5/N"},
};

/// Softology's letter for each neighbourhood, and Golly's.
constexpr std::string_view kLetters = "MNECH";
constexpr std::string_view kGollySuffixes[] = {"", "F", "E", "C", "H"};

/// In capitals, without those characters.
std::string squeezed(std::string_view text, std::string_view dropped) {
  std::string plain;
  for (const char letter : text) {
    if (dropped.find(letter) == std::string_view::npos) {
      plain += letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
  }
  return plain;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(std::min(text.size(), end + 1))) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

unsigned number_in(std::string_view text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) {
    fail("'{}' is not a count", text);
  }
  return number;
}

std::uint32_t counts_between(unsigned first, unsigned last) {
  if (first > last) {
    fail("a range must go upwards, got {} to {}", first, last);
  }
  if (last > size_of(Neighbourhood::moore)) {
    fail("a count must be at most 26, got {}", last);
  }
  return (2U << last) - (1U << first);
}

/// Such as 1,4-6 or 1,4..6.
std::uint32_t counts_in(std::string_view list) {
  std::uint32_t counts = 0;
  for (const std::string_view item : split(list, ',')) {
    const std::size_t dash = std::min(item.find('-'), item.find(".."));
    if (dash != std::string_view::npos) {
      const unsigned first = number_in(item.substr(0, dash));
      counts |= counts_between(first, number_in(item.substr(dash + (item[dash] == '-' ? 1 : 2))));
    } else if (!item.empty()) {
      counts |= counts_between(number_in(item), number_in(item));
    }
  }
  return counts;
}

std::uint32_t digits_in(std::string_view digits) {
  std::uint32_t counts = 0;
  for (const char& digit : digits) {
    const unsigned count = number_in({&digit, 1});
    if (counts >> count != 0) {
      fail("each digit of '{0}' is a count, so they must rise; for one count above 9, write '{0},'", digits);
    }
    counts |= 1U << count;
  }
  return counts;
}

/// Takes the letters at the end of a rule, and the slash before them if it is not one of the rule's two first fields.
Neighbourhood take_neighbourhood(std::string_view& text) {
  constexpr std::pair<std::string_view, Neighbourhood> kEndings[] = {
      {"MOORE", Neighbourhood::moore},   {"VN", Neighbourhood::von_neumann}, {"M", Neighbourhood::moore},
      {"N", Neighbourhood::von_neumann}, {"F", Neighbourhood::von_neumann},  {"V", Neighbourhood::von_neumann},
      {"E", Neighbourhood::edge},        {"C", Neighbourhood::corner},       {"H", Neighbourhood::hexahedral}};
  for (const auto& [ending, neighbourhood] : kEndings) {
    if (text.ends_with(ending)) {
      text.remove_suffix(ending.size());
      text.remove_suffix(text.ends_with('/') && std::ranges::count(text, '/') > 1 ? 1 : 0);
      return neighbourhood;
    }
  }
  return Neighbourhood::moore;
}

Rule from_bays(std::string_view text, Neighbourhood neighbourhood) {
  std::vector<std::string_view> numbers = split(text, ',');
  if (text.size() == 4 && numbers.size() == 1) {
    numbers = {text.substr(0, 1), text.substr(1, 1), text.substr(2, 1), text.substr(3)};
  }
  if (numbers.size() != 4 || text.find_first_not_of("0123456789,") != std::string_view::npos) {
    fail("it must be like 3D4,5/5, 4555, 4/4/5/M or B5/S45, or a name such as 'Clouds 1'");
  }
  return {counts_between(number_in(numbers[0]), number_in(numbers[1])),
          counts_between(number_in(numbers[2]), number_in(numbers[3])), 2, neighbourhood};
}

Rule from_notation(std::string_view text) {
  if (text == "BB" || text == "BBW" || text.starts_with("BUSYBOXES")) {
    fail("Busy Boxes swaps cells, and only rules that count neighbours run here");
  }
  const Neighbourhood neighbourhood = take_neighbourhood(text);
  text.remove_prefix(text.starts_with("3D") ? 2 : 0);
  std::vector<std::string_view> fields = split(text, '/');
  if (fields.size() == 1) {
    return from_bays(text, neighbourhood);
  }
  if (fields.size() > 3) {
    fail("its last field must be a neighbourhood: M, N, E, C or H, got '{}'", fields.back());
  }
  const unsigned states = fields.size() == 2 ? 2 : number_in(fields[2].substr(fields[2].starts_with('C') ? 1 : 0));
  if (fields[0].starts_with('B')) {
    std::swap(fields[0], fields[1]);
  }
  if (!fields[0].starts_with('S') || !fields[1].starts_with('B')) {
    return {counts_in(fields[0]), counts_in(fields[1]), states, neighbourhood};
  }
  const auto read = text.find_first_of(",-.") == std::string_view::npos ? digits_in : counts_in;
  return {read(fields[0].substr(1)), read(fields[1].substr(1)), states, neighbourhood};
}

std::string list_of(std::uint32_t counts, bool as_golly) {
  std::string list;
  while (counts != 0) {
    const int first = std::countr_zero(counts);
    const int last = first + std::countr_one(counts >> first) - 1;
    list += fmt::format("{}{}", list.empty() ? "" : ",", first);
    list += last == first ? "" : fmt::format("{}{}", !as_golly ? "-" : last == first + 1 ? "," : "..", last);
    counts &= ~0U << (last + 1);
  }
  return list;
}

}  // namespace

Rule::Rule(std::uint32_t survival, std::uint32_t birth, unsigned states, Neighbourhood neighbourhood)
    : survival_(survival), birth_(birth), states_(states), neighbourhood_(neighbourhood) {
  if (states < 2 || states > 255) {
    fail("there must be from 2 to 255 states, got {}", states);
  }
  if (neighbourhood > Neighbourhood::hexahedral) {
    fail("there is no neighbourhood number {}", static_cast<unsigned>(neighbourhood));
  }
  if (((survival | birth) >> size_of(neighbourhood)) > 1) {
    fail("a count must be at most {} in this neighbourhood, got {}", size_of(neighbourhood),
         std::bit_width(survival | birth) - 1);
  }
}

Rule Rule::parse(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const std::string as_name = squeezed(text, " \t\r\n-_");
  const auto* const named =
      std::ranges::find(kNamed, as_name, [](const NamedRule& rule) { return squeezed(rule.name, " "); });
  try {
    return from_notation(squeezed(named != std::end(kNamed) ? named->notation : text, kSpaces));
  } catch (const InvalidArgument& error) {
    fail("the rule '{:.100}' is not valid: {}", text, error.what());
  }
}

std::string Rule::to_string() const {
  const auto number = static_cast<unsigned>(neighbourhood_);
  if (states_ == 2 && birth_ % 2 == 0) {
    return fmt::format("3D{}/{}{}", list_of(survival_, true), list_of(birth_, true), kGollySuffixes[number]);
  }
  return fmt::format("{}/{}/{}/{}", list_of(survival_, false), list_of(birth_, false), states_, kLetters[number]);
}

std::span<const NamedRule> named_rules() { return kNamed; }

}  // namespace warpdice::life
