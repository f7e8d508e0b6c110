// The rules that have names, and a start for each.
#include <array>

#include "life/geometry.hpp"
#include "warpdice/life.hpp"

namespace warpdice::life {
namespace {

struct NamedStart {
  NamedRule rule;
  /// The sides of the torus, and of the soup in its middle.
  std::int64_t side, soup_side;
  double density;
  Symmetry symmetry;
  std::uint64_t stream, generations;
  bool keeps_growing;
};

using enum Symmetry;

/// The first two are Carter Bays's, and Life is John Conway's. The others are Jason Rampe's, but for Evan Wallace's
/// Stable Structures.
constexpr NamedStart kStarts[] = {
    {{"4555", "3D4,5/5"}, 36, 24, 0.25, d2h, 4, 30, false},
    {{"5766", "3D5..7/6"}, 36, 24, 0.25, d2h, 328, 30, false},
    {{"3D Brain", "/4/2/M"}, 80, 6, 0.3, oh, 2, 40, true},
    {{"445", "4/4/5/M"}, 80, 10, 0.3, oh, 17, 30, true},
    {{"Amoeba", "9-26/5-7,12-13,15/5/M"}, 64, 10, 0.4, c1, 0, 70, true},
    {{"Architecture", "4-6/3/2/M"}, 80, 5, 0.3, oh, 0, 35, true},
    {{"Builder 1", "2,6,9/4,6,8-9/10/M"}, 80, 8, 0.3, oh, 5, 35, true},
    {{"Builder 2", "5-7/1/2/M"}, 80, 1, 1, c1, 0, 30, true},
    {{"Clouds 1", "13-26/13-14,17-19/2/M"}, 96, 96, 0.497, c1, 0, 40, false},
    {{"Clouds 2", "12-26/13-14/2/M"}, 96, 96, 0.49, c1, 0, 40, false},
    {{"Construction", "0-2,4,6-11,13-17,21-26/9-10,16,23-24/2/M"}, 48, 14, 0.5, oh, 0, 120, true},
    {{"Coral", "5-8/6-7,9,12/4/M"}, 64, 8, 0.35, oh, 2, 100, true},
    {{"Crystal Growth 1", "0-6/1,3/2/N"}, 80, 1, 1, c1, 0, 35, true},
    {{"Crystal Growth 2", "1-2/1,3/5/N"}, 80, 1, 1, c1, 0, 35, true},
    {{"Diamond Growth", "5-6/1-3/7/N"}, 80, 1, 1, c1, 0, 35, true},
    {{"Expanding Shell", "6,7-9,11,13,15-16,18/6-10,13-14,16,18-19,22-25/5/M"}, 80, 8, 0.4, oh, 0, 50, true},
    {{"More Structures", "7-26/4/4/M"}, 80, 12, 0.2, oh, 0, 30, true},
    {{"Pulse Waves", "3/1-3/10/M"}, 80, 1, 1, c1, 0, 30, true},
    {{"Pyroclastic", "4-7/6-8/10/M"}, 80, 8, 0.35, oh, 0, 120, true},
    {{"Sample 1", "10-26/5,8-26/4/M"}, 80, 6, 0.4, c1, 0, 80, true},
    {{"Shells", "3,5,7,9,11,15,17,19,21,23-24,26/3,6,8-9,11,14-17,19,24/7/M"}, 80, 5, 0.4, oh, 0, 40, true},
    {{"Single Point Replication", "/1/2/M"}, 80, 1, 1, c1, 0, 30, false},
    {{"Slow Decay 1", "13-26/10-26/3/M"}, 96, 96, 0.39, c1, 0, 30, true},
    {{"Slow Decay 2", "1,4,8,11,13-26/13-26/5/M"}, 96, 96, 0.45, c1, 0, 30, false},
    {{"Spiky Growth", "0-3,7-9,11-13,18,21-22,24,26/13,17,20-26/4/M"}, 32, 24, 0.95, oh, 0, 30, false},
    {{"Stable Structures", "13-26/14-19/2/M"}, 96, 96, 0.487, c1, 0, 30, false},
    {{"Symmetry", "/2/10/M"}, 80, 4, 0.4, oh, 0, 35, true},
    {{"von Neumann Builder", "1-3/1,4-5/5/N"}, 80, 1, 1, c1, 0, 35, true},
    {{"Life", "B3/S23P"}, 64, 64, 0.35, c1, 0, 60, false},
};

}  // namespace

std::span<const NamedRule> named_rules() {
  static const auto kRules = [] {
    std::array<NamedRule, std::size(kStarts)> rules;
    std::ranges::transform(kStarts, rules.begin(), &NamedStart::rule);
    return rules;
  }();
  return kRules;
}

std::optional<Example> example_of(const Rule& rule) {
  for (const NamedStart& start : kStarts) {
    if (Rule::parse(start.rule.notation) == rule) {
      const auto box = [&](std::int64_t side) { return Point{side, side, rule.is_planar() ? 1 : side}; };
      return Example{{box(start.side)},
                     {start.density, {1}, {start.stream}, box(start.soup_side), start.symmetry},
                     start.generations,
                     start.keeps_growing};
    }
  }
  return std::nullopt;
}

}  // namespace warpdice::life
