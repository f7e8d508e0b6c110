// All of the viewer that needs no OpenGL. command/test_view.py and test_window.py look at its pixels.
#include <bit>
#include <fstream>

#include "camera.hpp"
#include "edits.hpp"
#include "playback.hpp"
#include "tests/life/cases.hpp"
#include "tests/support/scratch_folder.hpp"

namespace warpdice::viewer {
namespace {

using life::Point;
using life::World;
using testing::refuses;
using Numbers = std::vector<std::size_t>;

/// The voxels that are set, each at its first cell.
life::Pattern pattern_in(const Volume& volume) {
  const auto [across, up, deep] = volume.blocks;
  const std::int64_t plane = across * up * deep;
  std::vector<life::Cell> cells;
  for (std::int64_t k = 0; k < plane; ++k) {
    for (std::uint64_t bits = volume.words.data()[k]; bits != 0; bits &= bits - 1) {
      const int bit = std::countr_zero(bits);
      unsigned age = 0;
      for (unsigned more = 1; more < volume.planes; ++more) {
        age |= (volume.words.data()[more * plane + k] >> bit & 1) << (more - 1);
      }
      const Point voxel{4 * (k % across) + bit % 4, 4 * (k / across % up) + bit / 4 % 4,
                        4 * (k / across / up) + bit / 16};
      cells.push_back({volume.corner + each_axis(voxel, life::cube(1 << volume.coarseness), std::multiplies{}),
                       static_cast<std::uint8_t>(age + 1)});
    }
  }
  return life::Pattern(cells);
}

void expect_densities(const Volume& volume) {
  const auto [across, up, deep] = volume.blocks;
  for (unsigned level = 0; level < kDensityLevels; ++level) {
    std::vector<int> counts(volume.density[level].size());
    for (std::int64_t k = 0; k < across * up * deep; ++k) {
      const Point at{k % across >> level, k / across % up >> level, k / across / up >> level};
      counts.at((at.z * (up >> level) + at.y) * (across >> level) + at.x) += std::popcount(volume.words.data()[k]);
    }
    for (std::size_t k = 0; k < counts.size(); ++k) {
      ASSERT_EQ(volume.density[level][k] == 0, counts[k] == 0);
      ASSERT_NEAR(volume.density[level][k], 255.0 * counts[k] / (64 << 3 * level), 1 + level);
    }
  }
}

TEST(Volume, HasEveryCellAndItsDensity) {
  life::RandomWorlds worlds(7);
  for (int round = 0; round < 40; ++round) {
    const World world = worlds.next();
    const Frame frame = frame_of(0, world, Device::cpu());
    ASSERT_TRUE(pattern_in(frame.volume) == world.pattern) << describe(world);
    expect_densities(frame.volume);
  }
}

TEST(Volume, IsTheSameFromSeveralThreads) {
  const World world =
      life::Life(Device::cpu(), life::Rule::parse("4555"), {{300, 130, 100}}, {.density = 0.01}).world();
  const Frame frame = frame_of(0, world, Device::cpu({.threads = 3}));
  EXPECT_TRUE(pattern_in(frame.volume) == world.pattern);
  expect_densities(frame.volume);
}

TEST(Volume, AVeryWidePatternIsCoarseAndLosesNothing) {
  life::RandomWorlds random(8);
  std::vector<life::Cell> cells{{{-life::kReach, 5, -7}, 3}, {{life::kReach - 1, 0, 0}}, {{life::kReach - 2, 0, 0}, 4}};
  const auto place = [&](std::uint64_t reach) { return static_cast<std::int64_t>(random.below(2 * reach) - reach); };
  for (int k = 0; k < 200; ++k) {
    cells.push_back({{place(1 << 23), place(1 << 19), place(1 << 18)}});
  }
  const World world{life::Rule::parse("445"), {.boundary = life::Boundary::unbounded}, life::Pattern(cells)};
  const Frame frame = frame_of(0, world, Device::cpu());
  ASSERT_EQ(frame.volume.coarseness, 13U);
  // The living cell wins over its decaying neighbour.
  cells[2].state = 1;
  for (life::Cell& cell : cells) {
    cell.at = each_axis(cell.at, life::cube(~8191), std::bit_and{});
  }
  EXPECT_TRUE(pattern_in(frame.volume) == life::Pattern(cells));
}

Show glider_show() {
  return {.start = {.space = {.boundary = life::Boundary::unbounded}, .pattern = life::glider_at({}), .generation = 5}};
}

bool always() { return true; }

TEST(Source, GoesBackAndForthWithinAnyBudget) {
  const Show soup{.start = {life::Rule::parse("Pyroclastic"), {{20, 9, 7}}}, .soup = life::Soup{.density = 0.3}};
  std::vector<World> worlds;
  for (life::Life run(Device::cpu(), soup.start.rule, soup.start.space, {.density = 0.3}, {life::Algorithm::reference});
       worlds.size() < 300; run.step()) {
    worlds.push_back(run.world());
  }
  ASSERT_GT(worlds.back().pattern.summary().population, 0U);
  life::RandomWorlds random(9);
  for (const std::size_t budget : {0, 20000, 1 << 20}) {
    Source source(soup, budget);
    for (std::size_t round = 0; round < 120; ++round) {
      const std::size_t number = round < 40 ? 299 - round : random.below(300);
      ASSERT_TRUE(source.world(number, always) == worlds[number]) << number;
      ASSERT_LE(source.checkpoint_bytes(), budget);
    }
  }
}

TEST(Source, AStepBackAfterALongRunIsShort) {
  Source source(glider_show(), 20000);
  ASSERT_TRUE(source.world(20000, always));
  // It asks before each stride, and strides at most double.
  int strides = 0;
  EXPECT_TRUE(source.world(19996, [&] { return ++strides > 0; }).value_or(World{}).pattern ==
              life::glider_at({4999, 4999, 0}));
  EXPECT_LT(strides, 8);
  EXPECT_FALSE(source.world(1'000'000'000, [&] { return ++strides < 15; }));
}

TEST(Show, AnotherRuleKeepsTheCellsThatItCan) {
  const std::vector<life::Cell> cells{{{1, 2, 3}}, {{2, 2, 3}, 4}, {{50, 50, 50}, 2}};
  const World now{life::Rule::parse("445"), {}, life::Pattern(cells), 9};
  EXPECT_TRUE(with_rule({}, now, life::Rule::parse("Pyroclastic")).start.pattern == now.pattern);
  const World fewer = with_rule({}, now, life::Rule::parse("4555")).start;
  EXPECT_TRUE(fewer == (World{life::Rule::parse("4555"), {}, life::Pattern(std::span(cells).first(1)), 9}));
  EXPECT_TRUE(refuses([] { with_rule({}, glider_show().start, life::Rule::parse("/0/2/M")); }, "birth on 0"));
}

TEST(Populations, StayFewAndEvenlySpaced) {
  Populations populations;
  for (std::size_t frame = 0; frame < 100000; ++frame) {
    populations.note(frame, frame);
  }
  const std::vector<float> points = populations.up_to(100000);
  ASSERT_EQ(points.size(), 391U);
  for (std::size_t k = 0; k < points.size(); ++k) {
    ASSERT_EQ(points[k], 256 * k);
  }
}

TEST(Look, FollowsAGliderAndComesToRest) {
  Look look;
  World world = glider_show().start;
  look.follow(frame_of(0, world, Device::cpu()), 0);
  EXPECT_EQ(look.stage, (Stage{{-3, -3, -3}, {6, 6, 5}}));
  world.pattern = life::glider_at({1000, 0, 0});
  const Frame moved = frame_of(1, world, Device::cpu());
  look.follow(moved, 0.01);
  EXPECT_NEAR(look.stage.value_or(Stage{}).low[0], 997, 3);
  for (int tick = 0; tick < 300; ++tick) {
    look.follow(moved, 0.01);
  }
  EXPECT_EQ(look.stage, (Stage{{997, -3, -3}, {1006, 6, 5}}));
}

class Replay : public testing::InScratchFolder {
 protected:
  /// Of a glider within one brick, so that all frames have one size.
  Show recorded(std::size_t frames) {
    const auto world = [](std::uint64_t generation) {
      return World{.pattern = life::glider_at(life::cube(static_cast<std::int64_t>(generation % 9))),
                   .generation = generation};
    };
    life::Recorder recorder(path("run"), world(0), life::Recorder::IfExists::replace);
    for (std::size_t k = 1; k < frames; ++k) {
      recorder.add(world(10 * k));
    }
    recorder.finish();
    frame_bytes = frame_of(0, world(0), Device::cpu()).bytes();
    return {.recording = life::Recording(path("run")), .last = frames - 1};
  }

  /// Lets no time pass. Returns the error, if there is one.
  static std::string settle(Playback& playback) {
    std::optional<std::string> error;
    while (playback.is_waiting()) {
      error = playback.tick(0);
      std::this_thread::yield();
    }
    return error.value_or("");
  }

  static std::size_t after(Playback& playback, double seconds) {
    EXPECT_FALSE(playback.tick(seconds));
    EXPECT_EQ(settle(playback), "");
    return playback.frame()->number;
  }

  std::size_t frame_bytes = 0;
};

TEST_F(Replay, TheCacheReadsAheadBothWaysWithinItsBudget) {
  const Show show = recorded(100);
  FrameCache cache(show, 9 * frame_bytes, 50);
  EXPECT_EQ(cache.settled(), (Numbers{48, 49, 50, 51, 52, 53, 54, 55, 56}));
  cache.aim(20, -2);
  EXPECT_EQ(cache.settled(), (Numbers{8, 10, 12, 14, 16, 18, 20, 22, 24}));
  EXPECT_EQ(cache.wait_for(98, 1)->world.generation, 980U);
  EXPECT_EQ(cache.settled(), (Numbers{91, 92, 93, 94, 95, 96, 97, 98, 99}));
  EXPECT_EQ(cache.ready(20), nullptr);
  EXPECT_EQ(cache.populations(99), std::vector<float>(100, 10));
  EXPECT_EQ(FrameCache(show, 0, 7).settled(), Numbers{7});
}

TEST_F(Replay, PlaysByTheClockInBothDirections) {
  Playback playback(recorded(12), 1 << 20, 0);
  playback.speed = 4;
  EXPECT_EQ(after(playback, 9), 0U);
  playback.play(false);
  EXPECT_EQ(after(playback, 0.125), 0U);
  EXPECT_EQ(after(playback, 0.125), 1U);
  playback.speed = 512;
  EXPECT_EQ(after(playback, 1.0 / 64), 9U);
  EXPECT_EQ(after(playback, 1.0 / 64), 11U);
  EXPECT_FALSE(playback.is_playing());
  playback.play(true);
  EXPECT_EQ(after(playback, 1.0 / 64), 3U);
  playback.step(-1);
  EXPECT_EQ(after(playback, 9), 2U);
  playback.seek(1000);
  EXPECT_EQ(after(playback, 0), 11U);
  playback.play(false);
  EXPECT_EQ(after(playback, 0), 0U);

  playback.replace(glider_show());
  playback.step(3);
  EXPECT_EQ(after(playback, 0), 3U);
  EXPECT_EQ(playback.frame()->world.generation, 8U);
  EXPECT_EQ(playback.end(), 3U);
}

TEST_F(Replay, ADamagedFrameIsNamedAndCanBeSteppedOver) {
  recorded(2);
  const auto end_of_second = static_cast<std::streamoff>(std::filesystem::file_size(path("run")));
  const Show show = recorded(3);
  std::fstream(path("run"), std::ios::in | std::ios::out).seekp(end_of_second - 8).write("damage", 6);
  Playback playback(show, 1 << 20, 0);
  EXPECT_EQ(after(playback, 0), 0U);
  playback.play(false);
  const std::string at_once = playback.tick(1).value_or("");
  EXPECT_NE((at_once + settle(playback)).find("generation 10 is damaged"), std::string::npos);
  EXPECT_FALSE(playback.is_playing());
  playback.step(1);
  EXPECT_EQ(after(playback, 0), 2U);
}

TEST(Edits, SetAndClearCellsOfAnyState) {
  life::RandomWorlds worlds(8);
  for (int round = 0; round < 30; ++round) {
    const World world = worlds.next();
    const auto state = static_cast<std::uint8_t>(round % 2);
    const std::vector<Point> stroke = cells_between({-2, 15, 0}, {40, 0, round % 3});
    std::vector<life::Cell> cells = world.pattern.cells();
    std::erase_if(cells, [&](const life::Cell& cell) { return std::ranges::count(stroke, cell.at) > 0; });
    std::ranges::for_each(stroke, [&](Point at) { cells.push_back({at, state}); });
    EXPECT_EQ(stroke.size(), 43);
    EXPECT_TRUE(with_cells(world.pattern, stroke, state) == life::Pattern(cells)) << describe(world);
  }
}

TEST(Edits, KeepTheCellsInTheMiddleOfANewSpace) {
  const World world{.space = {life::cube(20)}, .pattern = life::glider_at({9, 9, 9}), .generation = 4};
  EXPECT_TRUE(in_space(world, {{40, 20, 10}}) ==
              (World{.space = {{40, 20, 10}}, .pattern = life::glider_at({19, 9, 4}), .generation = 4}));
  EXPECT_EQ(in_space(world, {{20, 20, 1}}).pattern.summary().population, 5);
  const World far{.space = {.boundary = life::Boundary::unbounded}, .pattern = life::glider_at({-900, 9, 9})};
  EXPECT_TRUE(in_space(far, {life::cube(9)}).pattern == life::glider_at({3, 3, 3}));
}

TEST(Camera, FindsTheCellThatItShows) {
  for (const double pitch : {-70, 20, 90}) {
    Look look{.yaw = 2 * pitch + 15, .pitch = pitch, .zoom = 1.5};
    look.start_drawing(frame_of(0, {.space = {{20, 30, 40}}}, Device::cpu()), 2);
    look.move_layer(99);
    const Layer layer = look.layer.value_or(Layer{});
    const Camera camera(look, {640, 480});
    EXPECT_EQ(camera.face_of(layer), pitch > 0 ? 40 : 39);
    EXPECT_EQ(camera.cell_at(camera.pixel_of({3.5, 27.9, camera.face_of(layer)}), layer), (Point{3, 27, 39}));
    EXPECT_EQ(camera.cell_at(camera.pixel_of({-0.1, 5, camera.face_of(layer)}), layer), std::nullopt);
  }
}

}  // namespace
}  // namespace warpdice::viewer
