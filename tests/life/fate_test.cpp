// The cycle that a pattern ends in is the shortest one, from its first generation.
#include "life/cycles/fate.hpp"

#include "life/steppers/slabs.hpp"
#include "tests/life/cases.hpp"
#include "tests/support/thread_team.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::life {
namespace {

/// Hundreds of gliders all over a torus, some across its edges, and one lone cell that dies at once.
World fleet() {
  constexpr Point kSize{80, 72, 48};
  std::vector<Cell> cells{{{3, 3, 3}}};
  for (std::int64_t k = 0; k < 10 * 9 * 8; ++k) {
    const Point corner{k % 10 * 8 + 6, k / 10 % 9 * 8 + 6, k / 90 * 6 + 5};
    for (const Cell& cell : k % 7 == 0 ? std::vector<Cell>() : glider_at(corner).cells()) {
      cells.push_back({each_axis(cell.at, kSize, std::modulus{})});
    }
  }
  return {.space = {kSize}, .pattern = Pattern(cells), .generation = 10};
}

constexpr Fate kFleetFate{.generation = 11, .period = 4, .displacement = {1, 1, 0}};

class Fates : public testing::OnEveryDevice {};
INSTANTIATE_TEST_SUITE_P(, Fates, ::testing::Values("baseline", "cuda"), [](const auto& test) { return test.param; });

TEST_P(Fates, ALargePatternMovesAroundATorus) {
  // Only after 2880 generations does it come back to the same place.
  for (const std::uint64_t generations : {5, 100, 10000}) {
    EXPECT_EQ(Life(device(), fleet()).run_until_stable(generations), kFleetFate) << generations;
  }
  EXPECT_EQ(Life(device(), fleet()).run_until_stable(4), std::nullopt);
}

TEST(FatesInATeam, EveryRankGetsTheSame) {
  testing::ThreadTeam::run(3, [](runtime::Team& team) {
    Life run = share_life(team, Device::cpu({.threads = 1}), fleet(), std::nullopt, Compile::never);
    EXPECT_EQ(run.run_until_stable(20), kFleetFate);
  });
}

TEST_P(Fates, TwoShipsHalfATorusApartKeepTheirSpeed) {
  for (std::int64_t x = 8; x < 14; ++x) {
    std::vector<Cell> cells = glider_at({x, 3, 3}).cells();
    for (const Cell& cell : glider_at({x - 8, 3, 3}).cells()) {
      cells.push_back(cell);
    }
    EXPECT_EQ(Life(device(), {.space = {cube(16)}, .pattern = Pattern(cells)}).run_until_stable(200),
              (Fate{.period = 4, .displacement = {1, 1, 0}}))
        << x;
  }
}

TEST_P(Fates, OscillatorsThatSwapPhasesAreNoSpaceship) {
  // Two of Conway's blinkers, two cells thick: one lies along x and the other along y.
  std::vector<Cell> cells;
  for (const std::int64_t z : {3, 4}) {
    for (const std::int64_t k : {-1, 0, 1}) {
      cells.insert(cells.end(), {{{3 + k, 3, z}}, {{11, 3 + k, z}}});
    }
  }
  EXPECT_EQ(Life(device(), {.space = {cube(16)}, .pattern = Pattern(cells)}).run_until_stable(9), Fate{.period = 2});
}

TEST_P(Fates, ForgettingOldGenerationsChangesNoAnswer) {
  // The glider ends in the corner. Under the other rule, a cell's neighbours are reborn with a long period.
  const Pattern one(std::vector{Cell{{1, 2, 0}}});
  for (const World& world : {World{.space = {cube(20), Boundary::dead}, .pattern = glider_at({1, 1, 1})},
                             World{Rule::parse("/1,3,5/2/N"), {{9, 10, 1}, Boundary::dead}, one}}) {
    const std::optional<Fate> expected = Life(device(), world).run_until_stable(100000);
    ASSERT_GT(expected.value_or(Fate{}).generation + expected.value_or(Fate{}).period, 30U);
    for (const std::size_t remembered : {2, 3, 7}) {
      Life run(device(), world);
      EXPECT_EQ(find_fate(run, runtime::Team::alone(), 100000, {}, remembered), expected) << remembered;
    }
  }
}

World r_pentomino() {
  const std::vector<Cell> cells{{{1, 0, 0}}, {{2, 0, 0}}, {{0, 1, 0}}, {{1, 1, 0}}, {{1, 2, 0}}};
  return {Rule::parse("B3/S23P"), {.boundary = Boundary::unbounded}, Pattern(cells)};
}

TEST_P(Fates, DebrisAndEscapingSpaceshipsAreStable) {
  Life run(device(), r_pentomino());
  const Fate fate = run.run_until_stable(5000).value_or(Fate{});
  EXPECT_EQ(fate, (Fate{.generation = 1103, .period = 2}));
  EXPECT_EQ(run.summary().population, 116);
  ASSERT_EQ(fate.spaceships.size(), 6);
  const Pattern before = run.world().pattern;
  run.step(400);
  for (const auto& [object, bounds] : fate.spaceships) {
    EXPECT_EQ(object.code, "xq4_153");
    EXPECT_EQ(std::ranges::count(before.to_grid(bounds), 1), 5);
    EXPECT_EQ(run.world().pattern.to_grid(bounds + 100 * object.displacement), before.to_grid(bounds));
  }
}

TEST_P(Fates, ASpaceshipOnItsWayToACollisionIsNotStable) {
  std::vector<Cell> cells = glider_at({}).cells();
  for (std::int64_t k = 0; k < 8; ++k) {
    cells.push_back({{200 + k % 2, 200 + k / 2 % 2, k / 4}});
  }
  const World world{.space = {.boundary = Boundary::unbounded}, .pattern = Pattern(cells)};
  EXPECT_EQ(Life(device(), world).run_until_stable(700), std::nullopt);
  EXPECT_GT(Life(device(), world).run_until_stable(5000).value_or(Fate{}).generation, 780);
}

TEST_P(Fates, SkippingAheadGivesTheCellsOfPlainSteps) {
  const World two_ways{Rule::parse("4555"),
                       {{24, 20, 18}},
                       load_pattern(WARPDICE_KNOWN_ANSWERS "/../../examples/life/glider-4555.rle3")};
  const Pattern one(std::vector{Cell{{1, 2, 0}}});
  for (const World& world :
       {r_pentomino(), fleet(), two_ways, World{.space = {cube(20), Boundary::dead}, .pattern = glider_at({1, 1, 1})},
        World{Rule::parse("/1,3,5/3/N"), {{9, 10, 1}, Boundary::dead}, one}}) {
    Life plain(device(), world, {.skips_ahead = false});
    Life skipping(device(), world);
    for (const std::uint64_t generations : {2001, 1, 130, 1234}) {
      plain.step(generations);
      skipping.step(generations);
      ASSERT_TRUE(skipping.world() == plain.world()) << describe(world);
    }
    // Without the skip, this would never end.
    skipping.step(world.space.boundary == Boundary::unbounded ? 60'000'000 : 1'000'000'000'000);
    EXPECT_EQ(skipping.summary().population > 0, plain.summary().population > 0);
  }
}

TEST_P(Fates, AGliderGoesRoundATorusAnyNumberOfTimes) {
  constexpr std::int64_t kMoves = 1'000'000'000'000'000'003;
  const Space space{{1'000'003, 999'983, 16}};
  Life run(device(), {.space = space, .pattern = glider_at({5, 5, 5})});
  run.step(4 * kMoves);
  EXPECT_TRUE(run.world() == (World{.space = space,
                                    .pattern = glider_at({(5 + kMoves) % space.size.x, (5 + kMoves) % space.size.y, 5}),
                                    .generation = 4 * kMoves}));
}

TEST(Skipping, StopsWhereASpaceshipLeavesTheCoordinates) {
  Life run(Device::cpu(), {.space = {.boundary = Boundary::unbounded}, .pattern = glider_at({})});
  EXPECT_THROW(run.step(1'000'000'000'000), Error);
  EXPECT_NEAR(static_cast<double>(run.generation()), 4.0 * kReach, 20);
}

TEST(FatesInATeam, EveryRankSkipsAhead) {
  Life alone(Device::cpu(), fleet());
  alone.step(1'000'000'001);
  testing::ThreadTeam::run(3, [expected = alone.summary()](runtime::Team& team) {
    Life run = share_life(team, Device::cpu({.threads = 1}), fleet(), std::nullopt, Compile::never);
    run.step(1'000'000'001);
    EXPECT_EQ(run.summary(), expected);
  });
}

}  // namespace
}  // namespace warpdice::life
