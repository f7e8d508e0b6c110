// The census, against one by brute force, and the separation and naming of objects.
#include <set>

#include "life/census/state.hpp"
#include "life/objects/ash.hpp"
#include "life/symmetry.hpp"
#include "tests/life/cases.hpp"
#include "tests/life/slow_census.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/thread_team.hpp"

namespace warpdice::life {
namespace {

using testing::refuses;
using Codes = std::multiset<std::string>;

CensusResult census_on(const Device& device, const CensusOptions& options, std::uint64_t soups) {
  Census census(options);
  census.run(device, soups);
  return census.result();
}

CensusOptions soups_of(std::string_view rule, double density, Point size, Symmetry symmetry = Symmetry::c1) {
  return {Rule::parse(rule), {density, {1}, {3}, size, symmetry}};
}

TEST(Census, FindsWhatASlowOneFinds) {
  std::uint64_t spaceships = 0;
  for (const auto& [options, soups, generations] : {std::tuple{soups_of("4555", 0.28, cube(16)), 400, 300},
                                                    {soups_of("5766", 0.28, cube(16)), 200, 200},
                                                    {soups_of("5766", 0.3, {9, 9, 6}, Symmetry::c2v), 60, 200},
                                                    {soups_of("4-6/6/3/M", 0.28, cube(10)), 40, 200},
                                                    {soups_of("B3/S23P", 0.4, {5, 5, 1}), 25, 1500}}) {
    const CensusResult result = census_on(Device::cpu(), options, soups);
    ASSERT_EQ(result.settled(), soups);
    EXPECT_GE(result.objects.size(), 3) << options.rule.to_string();
    EXPECT_TRUE(slow::objects_of(result, options.rule) == slow::census(options, soups, generations))
        << options.rule.to_string();
    for (const auto& [object, sightings] : result.objects) {
      spaceships += object.kind == ObjectKind::spaceship ? sightings.count : 0;
    }
  }
  EXPECT_GE(spaceships, 3);
}

class Censuses : public testing::OnEveryDevice {};
INSTANTIATE_TEST_SUITE_P(, Censuses, ::testing::Values("baseline", "avx2", "avx512", "cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(Censuses, CountTheSameWithAndWithoutAnArena) {
  for (CensusOptions options : {soups_of("4555", 0.28, cube(16)), soups_of("5766", 0.3, {28, 7, 9}),
                                soups_of("5766", 0.3, cube(11), Symmetry::t), soups_of("4-6/6/4/M", 0.28, cube(10)),
                                soups_of("3D2,3/4F", 0.5, cube(5)), soups_of("3D2..4/4E", 0.3, cube(6)),
                                soups_of("3D2,3/4C", 0.4, cube(7)), soups_of("3644H", 0.3, cube(5), Symmetry::ci),
                                soups_of("B3/S23P", 0.4, {4, 4, 1}), soups_of("B3/S23/C200P", 0.5, {6, 7, 1})}) {
    const std::uint64_t soups = device().backend() == Backend::cpu ? 24 : 2000;
    Census plain(options);
    plain.state().counts = Searcher(options, false).search(Device::cpu(), Device::cpu(), 3, soups);
    EXPECT_TRUE(census_on(device(), options, soups) == plain.result()) << options.rule.to_string();
    EXPECT_FALSE(plain.result().objects.empty()) << options.rule.to_string();
  }
}

TEST_P(Censuses, KeepToTheirBounds) {
  CensusOptions options = soups_of("B1/S", 0.3, cube(8));
  EXPECT_EQ(census_on(device(), options, 5).growing, (Sightings{5, Stream{3}}));
  options = soups_of("4555", 0.28, cube(16));
  options.max_generations = 9;
  const CensusResult cut_short = census_on(device(), options, 50);
  EXPECT_GT(cut_short.unsettled.count, 40);
  EXPECT_TRUE(cut_short == census_on(Device::cpu({.threads = 1}), options, 50));
}

using CensusFiles = testing::InScratchFolder;

TEST_F(CensusFiles, GiveTheSameInPiecesAfterSavingAndInATeam) {
  const CensusOptions options = soups_of("5766", 0.28, cube(12), Symmetry::cs);
  const CensusResult whole = census_on(Device::cpu({.threads = 1}), options, 300);
  Census first(options);
  first.run(Device::cpu({.threads = 3}), 101);
  first.save(path("state"));
  Census second = Census::load(path("state"));
  second.run(Device::cpu(), 199);
  EXPECT_TRUE(second.result() == whole);
  testing::ThreadTeam::run(3, [&](runtime::Team& team) {
    Census shared(options);
    shared.state().run({Device::cpu({.threads = 1}), Device::cpu({.threads = 1}), team}, 300, {});
    EXPECT_TRUE(shared.result() == whole);
  });
}

TEST(Census, OpensVersionOneOfItsFile) {
  const Census saved = Census::load(WARPDICE_KNOWN_ANSWERS "/census_1.txt");
  EXPECT_EQ(saved.soups(), 500);
  EXPECT_TRUE(saved.result() == census_on(Device::cpu(), saved.options(), 500));
}

TEST(Census, RefusesWhatItCannotCount) {
  EXPECT_TRUE(refuses([] { Census(soups_of("B0/S", 0.3, cube(8))); }, "0"));
  EXPECT_TRUE(refuses([] { Census(soups_of("3333H", 0.3, cube(8), Symmetry::cs)); }, "does not have the symmetry"));
  EXPECT_TRUE(refuses([] { Census(soups_of("4555", 0.3, {8, 9, 8}, Symmetry::c4)); }, "equal sides"));
  EXPECT_TRUE(refuses([] { Census(soups_of("4555", 0.3, cube(300))); }, "2^24"));
  EXPECT_TRUE(refuses([] { pattern_of("xs4_3!"); }, "not the code"));
}

/// Empty if the cells have not settled.
Codes codes_in(const Pattern& pattern, std::string_view rule) {
  Catalogue catalogue(Rule::parse(rule));
  Codes codes;
  for (const PlacedCluster& placed : ash_of(pattern.cells(), catalogue, 100).value_or(Ash{})) {
    for (const Cluster::Part& part : placed.cluster->parts(catalogue.stepper())) {
      codes.insert(part.object.code);
    }
  }
  return codes;
}

Pattern placed(std::initializer_list<std::pair<std::string_view, Point>> objects) {
  std::vector<Cell> cells;
  for (const auto& [code, corner] : objects) {
    pattern_of(code).for_each([&, corner = corner](const Cell& cell) { cells.push_back({cell.at + corner}); });
  }
  return Pattern(cells);
}

TEST(Objects, OfConwaysLifeHaveTheirUsualCodesInEveryPhase) {
  // The pulsar and the pentadecathlon fall apart in some phases, and the aircraft carrier's halves never touch.
  for (const char* const code : {"xs4_33", "xs6_696", "xs6_39c", "xp2_7", "xp2_318c", "xq4_153", "xq4_6frc",
                                 "xp15_4r4z4r4", "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"}) {
    Life run(Device::cpu(), {Rule::parse("Life"), {.boundary = Boundary::unbounded}, pattern_of(code)});
    for (int phase = 0; phase < 15; ++phase, run.step()) {
      EXPECT_EQ(codes_in(run.world().pattern, "Life"), Codes{code}) << phase;
    }
  }
}

TEST(Objects, AreSeparatedOnlyIfTheyLeaveEachOtherAlone) {
  EXPECT_EQ(codes_in(placed({{"xs4_33", {}}, {"xs4_33", {3, 0, 0}}}), "Life"), (Codes{"xs4_33", "xs4_33"}));
  EXPECT_EQ(codes_in(placed({{"xq4_153", {}}, {"xq4_153", {5, 0, 0}}}), "Life"), (Codes{"xq4_153", "xq4_153"}));
  // The glider flies towards higher x and lower y. A block on its way is hit, however far off it is.
  EXPECT_EQ(codes_in(placed({{"xq4_153", {}}, {"xs4_33", {100000, -100000, 0}}}), "Life"), Codes{});
  for (const Point apart : {Point{-9, 9, 0}, {100000, -100009, 0}}) {
    EXPECT_EQ(codes_in(placed({{"xq4_153", {}}, {"xs4_33", apart}}), "Life"), (Codes{"xq4_153", "xs4_33"}));
  }
}

TEST(Objects, KeepTheirCodesUnderEachSymmetryOfTheRule) {
  for (const auto& [rule, side] : {std::pair{"4555", 12}, {"3644H", 5}, {"3D2..4/4E", 6}, {"4-6/6/3/M", 10}}) {
    const CensusOptions options = soups_of(rule, 0.28, cube(side));
    const std::span<const Transform> symmetries = symmetries_of(options.rule.neighbourhood());
    ASSERT_EQ(symmetries.size(), 48);
    const CensusResult result = census_on(Device::cpu(), options, 100);
    ASSERT_FALSE(result.objects.empty()) << rule;
    const std::string& code = result.objects.back().object.code;
    for (const Transform& transform : symmetries) {
      EXPECT_TRUE(preserves(transform, options.rule.neighbourhood()));
      std::vector<Cell> cells = pattern_of(code).cells();
      std::ranges::for_each(cells, [&](Cell& cell) { cell.at = transform(cell.at); });
      EXPECT_EQ(codes_in(Pattern(cells), rule), Codes{code});
    }
  }
}

TEST(Soups, HaveTheirSymmetryAndThePlainSoupsDraws) {
  constexpr std::size_t kOrders[] = {1, 2, 2, 2, 4, 4, 8, 8, 16, 3, 12, 24, 48};
  for (unsigned number = 0; number < std::size(kOrders); ++number) {
    const auto symmetry = static_cast<Symmetry>(number);
    const Space space{cube(7 + number % 2)};
    const auto soup_with = [&](Symmetry kind) {
      return Life(Device::cpu(), Rule::parse("4555"), space, {.density = 0.5, .symmetry = kind}).world().pattern;
    };
    const Pattern soup = soup_with(symmetry);
    const Pattern plain = soup_with(Symmetry::c1);
    ASSERT_EQ(group_of(symmetry).size(), kOrders[number]);
    for (std::int64_t k = 0, side = space.size.x; k < side * side * side; ++k) {
      const Point at{k % side, k / side % side, k / side / side};
      Point first = at;
      for (const Transform& transform : group_of(symmetry)) {
        const Point image = each_axis(transform(2 * at - cube(side - 1)) + cube(side - 1), cube(2), std::divides{});
        first = std::tie(image.z, image.y, image.x) < std::tie(first.z, first.y, first.x) ? image : first;
      }
      ASSERT_EQ(soup.at(at), plain.at(first)) << to_string(symmetry);
    }
  }
}

TEST(RuleFamilies, AreReadAndRanked) {
  EXPECT_EQ(parse_rules("4555:5666").size(), 4 * 3);
  EXPECT_EQ(parse_rules("B5/S45:B56/S3456").size(), 2 * 4);
  EXPECT_EQ(parse_rules("4/4/2/M:4/4/5/M; 4555,5766; 10,21,10,21").size(), 4 + 2 + 1);
  EXPECT_TRUE(refuses([] { parse_rules("B5/S45:B6/S45"); }, "every count"));
  EXPECT_TRUE(refuses([] { parse_rules("B/S:B1-26/S0-26"); }, "at most 65536"));
  const std::vector<RuleCensus> ranking =
      scan_rules(Device::cpu(), parse_rules("4533;9999;5766"), soups_of("4555", 0.28, cube(16)), 600);
  ASSERT_EQ(ranking.size(), 3);
  EXPECT_TRUE(ranking[0].rule == Rule::parse("5766") && ranking[0].spaceships > 0 && ranking[0].result.soups == 600);
  EXPECT_TRUE(ranking[1].rule == Rule::parse("9999") && ranking[1].settles);
  EXPECT_TRUE(!ranking[2].settles && ranking[2].result.soups == 16);
}

}  // namespace
}  // namespace warpdice::life
