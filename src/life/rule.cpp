// Reading and writing the notations of rules.
#include "warpdice/life/rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <vector>

#include "life/notations.hpp"
#include "life/rule_table.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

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
      {"E", Neighbourhood::edge},        {"C", Neighbourhood::corner},       {"H", Neighbourhood::hexahedral},
      {"P", Neighbourhood::planar}};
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
    fail("its last field must be a neighbourhood: M, N, E, C, H or P, got '{}'", fields.back());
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

std::string digits_of(std::uint32_t counts) {
  std::string digits;
  for (; counts != 0; counts &= counts - 1) {
    digits += static_cast<char>('0' + std::countr_zero(counts));
  }
  return digits;
}

/// Golly takes the digits of a 2D rule in any order.
std::uint32_t planar_counts_in(std::string_view digits) {
  std::uint32_t counts = 0;
  for (const char& digit : digits) {
    counts |= 1U << number_in({&digit, 1});
  }
  return counts;
}

Rule from_planar_notation(std::string text) {
  if (text == "LIFE") {
    text = "B3/S23";
  }
  if (text.find_first_not_of("0123456789BSC/") != std::string::npos) {
    fail("only rules that count all 8 neighbours alike run here, such as B3/S23 or B2/S345/C4");
  }
  if (const std::size_t second = text.find_first_of("BS", 1); second != std::string::npos && text[second - 1] != '/') {
    text.insert(text.begin() + static_cast<std::ptrdiff_t>(second), '/');
  }
  std::vector<std::string_view> fields = split(text, '/');
  if (fields.size() != 2 && fields.size() != 3) {
    fail("it must be like B3/S23, 23/3 or B2/S345/C4");
  }
  if (fields[0].starts_with('B') || fields[1].starts_with('S')) {
    std::swap(fields[0], fields[1]);
  }
  const auto field = [&](std::size_t k) { return fields[k].substr(fields[k].starts_with("SBC"[k]) ? 1 : 0); };
  return {planar_counts_in(field(0)), planar_counts_in(field(1)), fields.size() == 2 ? 2 : number_in(field(2)),
          Neighbourhood::planar};
}

}  // namespace

Rule::Rule(std::uint32_t survival, std::uint32_t birth, unsigned states, Neighbourhood neighbourhood)
    : survival_(survival), birth_(birth), states_(states), neighbourhood_(neighbourhood) {
  if (states < 2 || states > 255) {
    fail("there must be from 2 to 255 states, got {}", states);
  }
  if (neighbourhood > Neighbourhood::planar) {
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
  const auto named =
      std::ranges::find(named_rules(), as_name, [](const NamedRule& rule) { return squeezed(rule.name, " "); });
  try {
    return from_notation(squeezed(named != named_rules().end() ? named->notation : text, kSpaces));
  } catch (const InvalidArgument& error) {
    fail("the rule '{:.100}' is not valid: {}", text, error.what());
  }
}

std::string Rule::to_string() const {
  if (is_planar()) {
    return fmt::format("B{}/S{}{}P", digits_of(birth_), digits_of(survival_),
                       states_ > 2 ? fmt::format("/C{}", states_) : "");
  }
  const auto number = static_cast<unsigned>(neighbourhood_);
  if (states_ == 2 && birth_ % 2 == 0) {
    return fmt::format("3D{}/{}{}", list_of(survival_, true), list_of(birth_, true), kGollySuffixes[number]);
  }
  return fmt::format("{}/{}/{}/{}", list_of(survival_, false), list_of(birth_, false), states_, kLetters[number]);
}

Rule parse_planar_rule(std::string_view text) try {
  return from_planar_notation(squeezed(text, " \t"));
} catch (const InvalidArgument& error) {
  fail("the 2D rule '{:.100}' is not valid: {}", text, error.what());
}

bool has_planar_notation(std::string_view text) {
  const std::string plain = squeezed(text, " \t");
  return plain.find_first_not_of("0123456789BSC/") == std::string::npos && !plain.ends_with('C') &&
         plain.find_first_of("S/") != std::string::npos;
}

std::string planar_notation(const Rule& rule) {
  const std::string birth = digits_of(rule.birth());
  const std::string survival = digits_of(rule.survival());
  return rule.states() == 2 ? fmt::format("B{}/S{}", birth, survival)
                            : fmt::format("{}/{}/{}", survival, birth, rule.states());
}

}  // namespace warpdice::life
