// The cycle that a pattern ends in is the shortest one, from its first generation.
#include "life/cycles/fate.hpp"

#include "life/steppers/slabs.hpp"
#include "tests/life/cases.hpp"
#include "tests/support/thread_team.hpp"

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

}  // namespace
}  // namespace warpdice::life
