// Families of rules, and a ranking of their censuses.
#include <bit>
#include <map>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "life/census/state.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

constexpr std::size_t kMaxRules = 1 << 16;

void add_rule(std::vector<Rule>& rules, const Rule& rule) {
  if (rules.size() == kMaxRules) {
    fail("a family may have at most {} rules", kMaxRules);
  }
  rules.push_back(rule);
}

/// The sets of the counts from a to b, for each a between the lowest counts of the two, and each b between the highest.
std::vector<std::uint32_t> ranges_between(std::uint32_t one, std::uint32_t other) {
  const auto [first_low, last_low] = std::minmax({std::countr_zero(one), std::countr_zero(other)});
  const auto [first_high, last_high] = std::minmax({31 - std::countl_zero(one), 31 - std::countl_zero(other)});
  std::vector<std::uint32_t> sets;
  for (int low = first_low; low <= last_low; ++low) {
    for (int high = std::max(low, first_high); high <= last_high; ++high) {
      sets.push_back((2U << high) - (1U << low));
    }
  }
  return sets;
}

/// The sets that have all counts of `least`, and only counts of `most`.
std::vector<std::uint32_t> sets_between(std::uint32_t least, std::uint32_t most) {
  if ((least & ~most) != 0) {
    fail("the rule after the colon must have every count of the one before it");
  }
  const std::uint32_t free = most & ~least;
  std::vector<std::uint32_t> sets{least};
  for (std::uint32_t some = free & -free; some != 0 && sets.size() <= kMaxRules; some = (some - free) & free) {
    sets.push_back(least | some);
  }
  return sets;
}

bool is_in_bays_notation(std::string_view text) {
  return text.find('/') == std::string_view::npos && text.find_first_of("0123456789") == 0 &&
         std::ranges::count_if(text, [](char letter) { return letter >= '0' && letter <= '9'; }) >= 4;
}

void add_rules_between(std::vector<Rule>& rules, std::string_view first_text, std::string_view last_text) {
  const Rule first = Rule::parse(first_text);
  const Rule last = Rule::parse(last_text);
  if (first.neighbourhood() != last.neighbourhood() || first.states() > last.states()) {
    fail("the rules around the colon must have one neighbourhood, and the first no more states than the second");
  }
  const auto between =
      is_in_bays_notation(first_text) && is_in_bays_notation(last_text) ? ranges_between : sets_between;
  const std::vector<std::uint32_t> births = between(first.birth(), last.birth());
  for (const std::uint32_t survival : between(first.survival(), last.survival())) {
    for (const std::uint32_t birth : births) {
      for (unsigned states = first.states(); states <= last.states(); ++states) {
        add_rule(rules, Rule(survival, birth, states, first.neighbourhood()));
      }
    }
  }
}

RuleCensus census_of_rule(const CensusDevices& devices, const CensusOptions& options, std::uint64_t soups) {
  Census census(options);
  // A soup that does not settle takes a thousand times as long as one that does.
  for (const std::uint64_t stage : {std::uint64_t{16}, std::uint64_t{256}, soups}) {
    census.state().run(devices, std::min(stage, soups) - std::min(census.soups(), stage), {});
    if (const Counts& counts = census.state().counts;
        2 * (counts.growing.count + counts.unsettled.count) > counts.soups) {
      break;
    }
  }
  RuleCensus found{options.rule, census.result(), false, 0, 0};
  found.settles = found.result.soups - found.result.settled() <= found.result.soups / 10;
  for (const auto& [object, sightings] : found.result.objects) {
    found.spaceship_kinds += object.kind == ObjectKind::spaceship ? 1 : 0;
    found.spaceships += object.kind == ObjectKind::spaceship ? sightings.count : 0;
  }
  return found;
}

}  // namespace

std::vector<Rule> parse_rules(std::string_view family) try {
  std::vector<Rule> rules;
  for (const std::string_view item : io::split_list(family, ';')) {
    const std::vector<std::string_view> ends = io::split_list(item, ':');
    const std::vector<std::string_view> listed = io::split_list(item, ',');
    if (ends.size() == 2) {
      add_rules_between(rules, io::trimmed(ends[0]), io::trimmed(ends[1]));
    } else if (std::ranges::all_of(listed,
                                   [](std::string_view one) { return is_in_bays_notation(io::trimmed(one)); })) {
      std::ranges::for_each(listed, [&](std::string_view one) { add_rule(rules, Rule::parse(one)); });
    } else {
      add_rule(rules, Rule::parse(item));
    }
  }
  return rules;
} catch (const InvalidArgument& error) {
  fail("the rules '{:.100}' must be like 4555:6877, B5/S45:B56/S3456 or '4555;5766': {}", family, error.what());
}

std::vector<RuleCensus> scan_rules(const CensusDevices& devices, std::span<const Rule> rules,
                                   const CensusOptions& options, std::uint64_t soups,
                                   const std::function<void()>& after_rule) {
  CensusOptions own = options;
  // A bad rule is refused before the work on the others.
  for (const Rule& rule : rules) {
    own.rule = rule;
    const Census checked(own);
    if (rule.is_planar() != rules.front().is_planar()) {
      fail("census: a family cannot have both planar and 3D rules, since their soups differ");
    }
  }
  // Rules of equal merit stay in their given order.
  std::multimap<std::tuple<bool, std::uint64_t, std::size_t, std::uint64_t>, RuleCensus, std::greater<>> by_merit;
  for (const Rule& rule : rules) {
    own.rule = rule;
    RuleCensus found = census_of_rule(devices, own, soups);
    const std::tuple merit{found.settles, found.spaceship_kinds, found.result.objects.size(), found.spaceships};
    by_merit.emplace(merit, std::move(found));
    after_rule();
  }
  std::vector<RuleCensus> ranking;
  std::ranges::for_each(by_merit, [&](auto& entry) { ranking.push_back(std::move(entry.second)); });
  return ranking;
}

std::vector<RuleCensus> scan_rules(const Device& device, std::span<const Rule> rules, const CensusOptions& options,
                                   std::uint64_t soups) {
  return scan_rules(devices_for(device), rules, options, soups, [] {});
}

}  // namespace warpdice::life
