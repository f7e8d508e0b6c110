// The engines of the automata.
#include <map>

#include "life/steppers/slabs.hpp"
#include "tests/life/cases.hpp"
#include "tests/support/thread_team.hpp"

namespace warpdice::life {
namespace {

using testing::refuses;

std::unique_ptr<Processor> processor_on(const Device& device) {
  return device.backend() == Backend::cpu ? cpu_processor(device) : cuda_processor(device, Compile::never);
}

/// The cells after one generation, by sending each living cell's vote to its neighbours.
Pattern by_votes(const World& world) {
  const std::vector<Point> faces{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const std::vector<Point> skew{{1, -1, 0}, {1, 0, -1}, {0, 1, -1}};
  const std::vector<Point> straight{{1, 1, 0}, {1, 0, 1}, {0, 1, 1}};
  const std::vector<Point> corners{{1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
  const std::vector<std::vector<Point>> halves[] = {{faces, skew, straight, corners},
                                                    {faces},
                                                    {skew, straight},
                                                    {corners},
                                                    {faces, skew},
                                                    {{{1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, -1, 0}}}};
  std::map<std::array<std::int64_t, 3>, unsigned> votes;
  const Point size = world.space.size;
  for (std::int64_t k = 0; k < size.x * size.y * size.z && world.rule.birth() % 2 == 1; ++k) {
    votes[{k % size.x, k / size.x % size.y, k / size.x / size.y}];
  }
  for (const Cell& cell : world.pattern.cells()) {
    votes[{cell.at.x, cell.at.y, cell.at.z}];
    for (const auto& half : halves[static_cast<int>(world.rule.neighbourhood())]) {
      for (const Point offset : half) {
        for (Point to : {cell.at + offset, cell.at - offset}) {
          to = world.space.boundary == Boundary::torus ? each_axis(to + size, size, std::modulus{}) : to;
          votes[{to.x, to.y, to.z}] += cell.state == 1 ? 1 : 0;
        }
      }
    }
  }
  std::vector<Cell> next;
  for (const auto& [place, count] : votes) {
    const Point at{place[0], place[1], place[2]};
    const unsigned state = world.pattern.at(at);
    const bool lives = state < 2 && ((state == 1 ? world.rule.survival() : world.rule.birth()) >> count) % 2 == 1;
    if (contains(box_of(world.space), at)) {
      next.push_back({at, static_cast<std::uint8_t>(lives ? 1 : state == 0 ? 0 : (state + 1) % world.rule.states())});
    }
  }
  return Pattern(next);
}

TEST(LifeReference, FollowsTheDefinition) {
  RandomWorlds worlds(1);
  for (int done = 0; done < 45;) {
    if (const World world = worlds.next(); volume_of(world.space.size) < 1500) {
      ASSERT_TRUE(by_reference(world, 1).pattern == by_votes(world)) << describe(world);
      ++done;
    }
  }
}

class Engines : public testing::OnEveryDevice {};
INSTANTIATE_TEST_SUITE_P(, Engines, ::testing::Values("baseline", "avx2", "avx512", "cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(Engines, GiveTheReferencesCellsForRandomWorlds) {
  RandomWorlds worlds(2 + static_cast<unsigned>(device().isa()));
  for (int round = 0; round < 135; ++round) {
    const World world = worlds.next();
    const std::uint64_t generations = 1 + worlds.below(world.space.boundary == Boundary::unbounded ? 3 : 7);
    const World expected = by_reference(world, generations);
    for (const Algorithm engine : {Algorithm::dense, Algorithm::sparse, Algorithm::automatic}) {
      Life run(device(), world, {engine});
      run.step(generations);
      ASSERT_TRUE(run.world() == expected) << describe(world) << ", engine " << static_cast<int>(engine);
      ASSERT_EQ(run.summary(), expected.pattern.summary());
    }
  }
}

TEST_P(Engines, StepSlabsInPlace) {
  RandomWorlds worlds(3);
  const auto processor = processor_on(device());
  for (int round = 0; round < 60; ++round) {
    const World world = worlds.next();
    if (world.space.boundary != Boundary::unbounded) {
      const auto grid = dense_stepper(
          *processor, world.rule, {{}, world.space.size, world.space.boundary == Boundary::torus}, 2 + worlds.below(6));
      const Uploaded cells(*processor, world.pattern);
      Occupied(*processor, cells.view()).copy_to(*processor, grid->cells());
      for (int generation = 0; generation < 3; ++generation) {
        grid->step(1);
      }
      ASSERT_TRUE(download(*processor, grid->cells()) == by_reference(world, 3).pattern) << describe(world);
    }
  }
}

TEST_P(Engines, ShareAGridAmongATeam) {
  RandomWorlds worlds(4);
  for (int round = 0; round < 40;) {
    const World world = worlds.next();
    if (world.space.boundary == Boundary::unbounded || max_slabs(world.space) < 2) {
      continue;
    }
    const Pattern expected = by_reference(world, 3).pattern;
    const auto spare_layers = round++ % 2 == 0 ? std::optional<std::uint32_t>(2 + worlds.below(6)) : std::nullopt;
    testing::ThreadTeam::run(2 + worlds.below(max_slabs(world.space) - 1), [&](runtime::Team& team) {
      const auto processor = processor_on(device());
      const Slabs slabs(team, world.space);
      const auto grid = slabs.stepper(*processor, world.rule, spare_layers);
      const Uploaded cells(*processor, slabs.scatter(team.is_root() ? world.pattern : Pattern()));
      Occupied(*processor, cells.view()).copy_to(*processor, grid->cells());
      for (int generation = 0; generation < 3; ++generation) {
        grid->step(1);
      }
      EXPECT_TRUE(slabs.gather(download(*processor, grid->cells())) == expected) << describe(world);
      EXPECT_EQ(slabs.total(summarize(*processor, grid->cells())), expected.summary());
    });
  }
}

TEST_P(Engines, AgreeOverLongRunsThatGrowAndDie) {
  // Large enough for threads, tables that overflow, and windows that move.
  const std::tuple<const char*, Boundary, Point, int> cases[] = {{"445", Boundary::unbounded, cube(12), 70},
                                                                 {"Crystal Growth 2", Boundary::unbounded, cube(3), 90},
                                                                 {"Builder 2", Boundary::dead, cube(2), 80},
                                                                 {"5766", Boundary::torus, {300, 130, 70}, 60},
                                                                 {"Clouds 1", Boundary::torus, {300, 130, 70}, 40}};
  for (const auto& [rule, boundary, box, generations] : cases) {
    std::vector<Life> runs;
    for (const Algorithm engine : {Algorithm::dense, Algorithm::sparse, Algorithm::automatic}) {
      runs.emplace_back(device(), Rule::parse(rule), Space{{300, 130, 70}, boundary},
                        Soup{.density = 0.45, .seed = {3}, .size = box}, Options{engine});
      runs.back().step(generations);
      EXPECT_TRUE(runs.back().world() == runs.front().world()) << rule;
    }
  }
}

TEST_P(Engines, AGliderCrossesAHugeTorusAndTheOrigin) {
  for (const auto& [space, start, end] :
       {std::tuple{Space{cube(1000000)}, cube(999900), Point{400, 400, 999900}},
        {Space{.boundary = Boundary::unbounded}, cube(-300), Point{200, 200, -300}}}) {
    EXPECT_TRUE(after(device(), {.space = space, .pattern = glider_at(start)}, 2000, {}).pattern == glider_at(end));
  }
  const World roaming{.space = {.boundary = Boundary::unbounded}, .pattern = glider_at({})};
  EXPECT_TRUE(after(device(), roaming, 400, {Algorithm::dense}).pattern == glider_at({100, 100, 0}));
}

TEST_P(Engines, StopAtTheEndOfTheCoordinatesWithTheCellsWhole) {
  for (const Algorithm engine : {Algorithm::dense, Algorithm::sparse}) {
    Life run(device(), {.space = {.boundary = Boundary::unbounded}, .pattern = glider_at({kReach - 20, 0, 0})},
             {engine});
    EXPECT_THROW(run.step(100), Error);
    EXPECT_EQ(run.summary().population, 10U);
    EXPECT_EQ(run.summary().bounds.value_or(Box{}).high.x, kReach - 1);
  }
}

TEST_P(Engines, AutomaticSwitchesBothWays) {
  const std::int64_t side = device().backend() == Backend::cpu ? 200 : 1200;
  Life dying(device(), Rule::parse("3D26/"), {cube(side)}, {.density = 0.99});
  EXPECT_EQ(dying.algorithm(), Algorithm::dense);
  dying.step(500);
  EXPECT_EQ(dying.algorithm(), Algorithm::sparse);
  // A still universe skips any number of generations.
  dying.step(~std::uint64_t{0} - 500);
  EXPECT_TRUE(refuses([&] { dying.step(); }, "below 2^64"));

  Life growing(device(), Rule::parse("3D/1,3,5,7"), {cube(side)}, {.density = 1, .size = cube(2)});
  EXPECT_EQ(growing.algorithm(), Algorithm::sparse);
  growing.step(static_cast<std::uint64_t>(side));
  EXPECT_EQ(growing.algorithm(), Algorithm::dense);
}

TEST_P(Engines, ASoupIsTheGeneratorsBernoulliDraws) {
  const Point box{75, 9, 21};
  std::vector<std::uint8_t> draws(75 * 9 * 21);
  Generator(Seed{5}, Stream{6}).fill(draws, Bernoulli{0.3});
  for (const Algorithm engine : {Algorithm::dense, Algorithm::sparse}) {
    const Life run(device(), World{}.rule, {{100, 40, 21}}, {0.3, Seed{5}, Stream{6}, box}, {engine});
    EXPECT_EQ(run.world().pattern.to_grid(box_at({12, 15, 0}, box)), draws);
    EXPECT_EQ(run.summary().population, static_cast<std::uint64_t>(std::ranges::count(draws, 1)));
  }
}

TEST_P(Engines, FindExtinctionPeriodsAndDisplacements) {
  const auto fate_of = [&](const World& world, std::uint64_t most = 500) {
    return Life(device(), world).run_until_stable(most);
  };
  const Fate glides{.generation = 7, .period = 4, .displacement = {1, 1, 0}};
  EXPECT_EQ(fate_of({.pattern = glider_at({5, 5, 5}), .generation = 7}), glides);
  EXPECT_EQ(fate_of({.space = {.boundary = Boundary::unbounded}, .pattern = glider_at({-2, -2, -1}), .generation = 7}),
            glides);
  EXPECT_EQ(fate_of({.pattern = glider_at({61, 61, 5}), .generation = 7}), glides);
  EXPECT_EQ(fate_of({.pattern = glider_at({})}, 3), std::nullopt);
  // It ends as a block in the corner.
  const Fate stopped = fate_of({.space = {cube(20), Boundary::dead}, .pattern = glider_at({1, 1, 1})}).value_or(glides);
  EXPECT_GT(stopped.generation, 60U);
  EXPECT_EQ(stopped.displacement, Point{});
  const Pattern one(std::vector{Cell{}});
  EXPECT_EQ(fate_of({.rule = Rule::parse("4/4/5/M"), .pattern = one}), (Fate{.generation = 4, .is_extinct = true}));
  EXPECT_EQ(fate_of({.rule = Rule::parse("/0/2/M")}), (Fate{.period = 2}));
}

TEST_P(Engines, RefuseWhatCannotRun) {
  const Rule rule = World{}.rule;
  EXPECT_TRUE(refuses([&] { Life(device(), rule, {cube(1000000)}, {}); }, "needs 118.0 PiB of memory"));
  EXPECT_TRUE(refuses([&] { Life(device(), {.space = {cube(100000)}}, {Algorithm::dense}); }, "needs 120.8 TiB"));
  EXPECT_TRUE(
      refuses([&] { Life(device(), {Rule::parse("/0/2/M"), {cube(kReach)}}, {Algorithm::sparse}); }, "of memory"));
  EXPECT_TRUE(
      refuses([&] { Life(device(), {Rule::parse("/0/2/M"), {.boundary = Boundary::unbounded}}); }, "birth on 0"));
  EXPECT_TRUE(refuses([&] { Life(device(), rule, {{4, 0, 4}}, {}); }, "from 1 to 2^24, got 4 x 0 x 4"));
  EXPECT_TRUE(refuses([&] { Life(device(), rule, {}, {.density = NAN}); }, "density"));
  EXPECT_TRUE(refuses([&] { Life(device(), rule, {}, {.size = cube(65)}); }, "got 65 x 65 x 65"));
  EXPECT_TRUE(refuses([&] { Life(device(), {.pattern = glider_at({62, 0, 0})}); }, "to (64, 2, 1)"));
  EXPECT_TRUE(refuses(
      [&] { Life(device(), {Rule::parse("4/4/6/M"), {}, Pattern(std::vector{Cell{{}, 5}, Cell{{1, 0, 0}, 6}})}); },
      "state 6"));
}

TEST(Patterns, KeepTheirCellsInOrderAndSumThemUp) {
  const std::vector<Cell> cells{
      {{40, 3, -kReach}, 254}, {{5, -1, 0}}, {{-33, 2, 0}, 2}, {{kReach - 1, 2, 0}}, {{0, -20, 1}}};
  std::vector<Cell> shuffled(cells.rbegin(), cells.rend());
  shuffled.insert(shuffled.end(), {cells[1], {{9, 9, 9}, 0}});
  const Pattern pattern(shuffled);
  EXPECT_EQ(pattern.cells(), cells);
  EXPECT_EQ(pattern.at({-33, 2, 0}), 2);
  // The hash is from its definition, in exact arithmetic.
  EXPECT_EQ(pattern.summary(), (Summary{3, 2, Box{{-33, -20, -kReach}, {kReach - 1, 3, 1}}, 0x1eed4d294707a93}));
  EXPECT_FALSE(pattern == Pattern(std::span(cells).subspan(1)));
  EXPECT_TRUE(refuses([] { Pattern(std::vector{Cell{{1, 2, 3}}, Cell{{1, 2, 3}, 2}}); }, "(1, 2, 3) is given twice"));
  EXPECT_TRUE(refuses([] { Pattern(std::vector{Cell{{0, kReach, 0}}}); }, "coordinate"));
  EXPECT_TRUE(refuses([] { Pattern::from_grid(std::vector<std::uint8_t>(7), cube(2)); }, "got 7"));
}

TEST(Rules, ReadEveryNotation) {
  const std::map<std::string, std::vector<std::string>> forms{
      {"3D4,5/5", {"4555", "3d4..5/5", "B5/S45", "s45/b5", "4-5/5/2/M", " 4, 5 / 5 ", "4,5,5,5"}},
      {"3D3/3H", {"3333H", "B3/S3/H", "3/3/2/H"}},
      {"3D/4", {"3D Brain", "/4/2/M", "B4/S"}},
      {"3D0..6/1,3F", {"crystal-growth-1", "0-6/1,3/2/N", "0-6/1,3/2/VN", "3D0..6/1,3V"}},
      {"3D/14", {"B14,/S"}},
      {"3D1/2C", {"B2/S1C"}},
      {"4/4/5/M", {"445", "B4/S4/C5", "B4/S4/5", "4/4/5"}},
      {"/0-1,12/2/E", {"B0-1,12/S/E"}},
      {"13-26/10-26/3/M", {"Slow Decay 1"}}};
  for (const auto& [canonical, others] : forms) {
    EXPECT_EQ(Rule::parse(canonical).to_string(), canonical);
    for (const std::string& other : others) {
      EXPECT_EQ(Rule::parse(other).to_string(), canonical) << other;
    }
  }
  EXPECT_EQ(Rule::parse("3D4,5/5"), Rule(0x30, 0x20));
  for (const NamedRule& named : named_rules()) {
    EXPECT_EQ(Rule::parse(named.name), Rule::parse(named.notation));
  }
  RandomWorlds worlds(5);
  for (int round = 0; round < 50; ++round) {
    const Rule rule = worlds.next().rule;
    EXPECT_EQ(Rule::parse(rule.to_string()), rule);
  }
}

TEST(Rules, SayWhatIsWrong) {
  for (const auto& [text, words] :
       std::map<std::string, std::string>{{"", "must be like"},
                                          {"Clouds 9", "must be like"},
                                          {"5455", "upwards"},
                                          {"3D27/1", "at most 26, got 27"},
                                          {"3D7/1F", "at most 6 in this neighbourhood, got 7"},
                                          {"4/4/256/M", "255 states, got 256"},
                                          {"4/4/1/M", "states, got 1"},
                                          {"4/4/5/Q", "neighbourhood"},
                                          {"4/x", "'X' is not a count"},
                                          {"4/99999999999", "not a count"},
                                          {"B10/S", "write '10,'"},
                                          {"BusyBoxes", "swaps cells"}}) {
    EXPECT_TRUE(refuses([&] { Rule::parse(text); }, words)) << text;
  }
}

}  // namespace
}  // namespace warpdice::life
