// Patterns in files, and recordings.
#include <filesystem>
#include <fstream>

#include "io/input.hpp"
#include "tests/life/cases.hpp"
#include "tests/support/scratch_folder.hpp"

namespace warpdice::life {
namespace {

using testing::refuses;

class LifeFiles : public testing::InScratchFolder {
 protected:
  std::string file_with(const std::string& bytes) const {
    std::ofstream(path("given"), std::ios::binary) << bytes;
    return path("given");
  }

  /// Records so many frames, and returns them.
  std::vector<World> record(Point size, int frames) {
    Life run(Device::cpu(), Rule::parse("Pyroclastic"), {size, Boundary::dead}, {.density = 0.2});
    std::vector<World> worlds{run.world()};
    Recorder recorder(path("run"), worlds.front());
    for (int k = 1; k < frames; ++k) {
      run.step(2);
      recorder.add(worlds.emplace_back(run.world()));
    }
    EXPECT_TRUE(refuses([&] { recorder.add(worlds.back()); }, "a generation after"));
    EXPECT_TRUE(refuses([&] { recorder.add({.generation = 99}); }, "one rule"));
    recorder.finish();
    return worlds;
  }
};

TEST_F(LifeFiles, RandomWorldsComeBack) {
  RandomWorlds worlds(6);
  for (int round = 0; round < 45; ++round) {
    World world = worlds.next();
    world.generation = worlds.below(3) << 62;
    save(path("a.rle3"), world);
    ASSERT_TRUE(load(path("a.rle3")) == world) << describe(world);
    Recorder(path("a.run"), world, Recorder::IfExists::replace).finish();
    ASSERT_TRUE(load(path("a.run")) == world) << describe(world);
    for (const std::string name : {"a.CSV", "a.npy"}) {
      if (name != "a.npy" || world.space.boundary != Boundary::unbounded) {
        save(path(name), world);
        ASSERT_TRUE(load(path(name), {world.rule, world.space.size, world.space.boundary}).pattern == world.pattern)
            << describe(world) << name;
      }
    }
  }
}

TEST_F(LifeFiles, Rle3IsWrittenAsGollyReadsIt) {
  save(path("a.rle3"), {.space = {cube(200)}, .pattern = glider_at({0, 150, 3}), .generation = 9});
  EXPECT_EQ(io::read_file(path("a.rle3"), 999),
            "3D version=1 size=200 pos=0,150,3 gen=9\nx=3 y=3 z=2 rule=3D5..7/6\nbo$2bo$3o/bo$2bo$3o!\n");
}

TEST_F(LifeFiles, UntidyFilesReadLikeCleanOnes) {
  const World glider{.space = {cube(100)}, .pattern = glider_at({10, 2, 3})};
  for (const std::string text :
       {"\xEF\xBB\xBF"
        "3D version=1 size=100 pos=10,2,3\r\nx=3 y=3 z=2 rule=3D5..7/6\r\nbo$2bo$3o/bo$2bo$3o!",
        "\n # note\n  3D  made by pos = 10, 2 ,3\r\rx = 3, y = 3, z = 2, rule = 3d5..7/6 \r b o $ "
        "2bo$3o/\t\r#C more\rbo$2bo$3o! end",
        "3D pos=0,2,3 gen=-4\nx=13,y=3,z=2,rule=5766\n1\n1bo$12b0o$10booo/11bo$12bo$10b3o\n",
        "The "
        "glider\n\nn;Z;\"Y\";X;\n1;3;2;11\n;;;\n2;3;3;12,0\n3;3;4;10\n4;3;4;11\n5;3;4;12\n6;4;2;11\n7;4;3;12\n8;4;4;"
        "10\n9;4;4;11\n0;4;4;12\n",
        "# made by hand\n11 2 3\n12\t3  3\n1e1 4 3\n11 4 3\n12 4 3\n11 2 4\n12 3 4\n10 4 4\n11 4 4\n12 4 4"}) {
    EXPECT_TRUE(load(file_with(text), {glider.rule, glider.space.size, glider.space.boundary}) == glider) << text;
  }
}

TEST_F(LifeFiles, BadFilesGetTheLineAndTheCause) {
  for (const auto& [text, words] : std::map<std::string, std::string>{
           {"", "it is empty"},
           {"3D version=2\n!", "line 1: the version must be 1"},
           {"3D size=0\n!", "line 1: life: each side"},
           {"3D size=9\n\nx=1 y=1 z=1 rule=3D99/1\no!", "line 3: the rule '3D99/1' is not valid"},
           {"3D\nx=1 y=1 z=1\nok!", "line 3: the cells must be counts, b, o, $, / or !, got 'k'"},
           {"3D\n99999999999999999999o!", "line 2: a run count must be at most 2^25"},
           {"3D\n16777216bo!", "line 2: a coordinate must be"},
           {"3D\nB!", "line 2: 'B' is state 2"},
           {"3D\nx=2 y=1 z=2\n2o/", "line 3: the pattern is cut short"},
           {"3D\nx=3 y=2 z=1\n3o$o\n", "line 3: the pattern is cut short"},
           {"3D size=9 boundry=dead\no!", "line 1: the key 'boundry' is not known"},
           {"3D size=9 boundary dead\no!", "line 1: 'boundary dead' is not of the form key=value"},
           {"3D size:9 gen=1\no!", "line 1: 'size:9' is not of the form key=value"},
           {"3D size=9 SIZE=8\no!", "line 1: the key 'size' is there twice"},
           {"3D\nx=1 y=1 z=1 rule=4555 boundary=dead\no!", "line 2: the rule must end its line"},
           {"3D\no\nx=1 y=1 z=1 rule=4555\no!", "line 3: there may be one line like"},
           {"3D\no!\nbob\n", "line 3: the pattern ended at its '!'"},
           {"0,1,2\n10,10,10\n", "line 1: '0,1,2' may be a row, or the header that pandas writes"},
           {"x,y,z,alive\n1,2,3,0\n", "line 2: the column 'alive' is not known"},
           {"cells\n1,2,\n1,2,3\n", "line 2: expected a header"},
           {"1,2,3,1,7\nx,y,z\n", "line 1: '1,2,3,1,7' looks like a row"},
           {"3D size=4 pos=3,0,0\n2o!", "within the grid of 4 x 4 x 4"},
           {"x=3 y=1 z=1 rule=3D4,5/5\n3o!", "line 1: RLE3 must start with"},
           {"x,y,z\n1,2\n", "line 2: z is missing"},
           {"1,2,3\n1,2,3,4\n", "line 2: expected 3 fields, got 4"},
           {"x,y,z\n1,2,3.5\n", "line 2: z must be an integer, got '3.5'"},
           {"x;y;z\n1;2;3.000\n", "line 2: z is '3.000', which may or may not be in thousands"},
           {"z,y,a\n1,2,3\n", "line 1: expected a header with the columns x, y, z"},
           {"1,2,x\n1,2,3\n", "line 1: expected a header"},
           {"x,y,z\n#DIV/0!,2,3\n", "line 2: x must be an integer, got '#DIV/0!'"},
           {"x,y,z\n1,2,3\n#N/A,2,3\n", "line 3: x must be an integer, got '#N/A'"},
           {"x,y,z,X\n", "two columns called x"},
           {"x,y,z,state\n1,2,3,255\n", "line 2: a state must be from 0 to 254"}}) {
    EXPECT_TRUE(refuses([&] { load(file_with(text)); }, words)) << text;
  }
  EXPECT_TRUE(refuses([&] { load(path("none")); }, "No such file"));
}

TEST_F(LifeFiles, NoRuleOrSpaceIsGuessed) {
  const World world{Rule::parse("4/4/5/M"), {cube(200), Boundary::dead}, Pattern(std::vector{Cell{{150, 2, 3}, 3}})};
  save(path("a.csv"), world);
  save(path("a.npy"), world);
  EXPECT_TRUE(refuses([&] { load(path("a.csv")); }, "its rule, size or boundary"));
  EXPECT_TRUE(refuses([&] { load(path("a.npy"), {.rule = world.rule}); }, "give LoadOptions::boundary"));
  EXPECT_TRUE(load(path("a.npy"), {.rule = world.rule, .boundary = Boundary::dead}) == world);
  EXPECT_TRUE(load_pattern(path("a.csv")) == world.pattern);
}

TEST_F(LifeFiles, ARecorderAppendsOnlyToItsOwnRunAndLocksIt) {
  const std::vector<World> worlds = record(cube(8), 2);
  EXPECT_TRUE(refuses([&] { Recorder(path("run"), worlds[0]); }, "does not go on from its last frame"));
  World next = worlds[1];
  ++next.generation;
  Recorder recorder(path("run"), worlds[1]);
  EXPECT_THROW(Recorder::resume(path("run")), Error);
  EXPECT_THROW(Recorder(path("run"), worlds[0], Recorder::IfExists::replace), Error);
  recorder.add(next);
  recorder.finish();
  Recorder::resume(path("run")).finish();
  EXPECT_EQ(Recording(path("run")).size(), 3U);
}

TEST_F(LifeFiles, ARecordingGivesAnyFrame) {
  const std::vector<World> worlds = record({300, 200, 150}, 4);
  const Recording recording(path("run"));
  ASSERT_EQ(recording.size(), 4U);
  for (const std::size_t number : {2, 0, 3}) {
    EXPECT_TRUE(recording.world(number) == worlds[number]);
    EXPECT_EQ(recording.frame(number).decaying, worlds[number].pattern.summary().decaying);
  }
  EXPECT_TRUE(load(path("run"), {.generation = 2}) == worlds[1]);
  EXPECT_TRUE(refuses([&] { load(path("run"), {.generation = 3}); }, "no frame of generation 3"));
  EXPECT_TRUE(refuses([&] { std::ignore = recording.world(4); }, "last frame is number 3"));
}

TEST_F(LifeFiles, ARecordingCutAnywhereOpensUpToItsLastWholeFrameAndGoesOn) {
  const std::vector<World> worlds = record(cube(4), 3);
  const std::string whole = io::read_file(path("run"), 99999);
  std::size_t frames = 0;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    const std::string cut = file_with(whole.substr(0, size));
    if (frames == 0 && refuses([&] { Recording{cut}; }, "cut")) {
      continue;
    }
    const Recording recording(cut);
    EXPECT_EQ(recording.ending() == Recording::Ending::nothing, recording.size() > frames) << size;
    frames = recording.size();
    ASSERT_TRUE(recording.world(frames - 1) == worlds.at(frames - 1));
    Recorder recorder = Recorder::resume(cut);
    std::for_each(worlds.begin() + static_cast<std::ptrdiff_t>(frames), worlds.end(),
                  [&](const World& world) { recorder.add(world); });
    recorder.finish();
    ASSERT_EQ(io::read_file(cut, 99999), whole);
  }
  EXPECT_EQ(frames, 3U);
  EXPECT_EQ(Recording(file_with(whole + std::string(5000, '\0'))).ending(), Recording::Ending::cut_off);
}

TEST_F(LifeFiles, NoDamagedByteOfARecordingGivesWrongCells) {
  const std::vector<World> worlds = record(cube(4), 2);
  const std::string whole = io::read_file(path("run"), 99999);
  std::size_t refusals = 0;
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string damaged = whole;
    damaged[place] ^= 0x11;
    try {
      ASSERT_TRUE(load(file_with(damaged)) == worlds[1] && Recording(path("given")).world(0) == worlds[0]) << place;
    } catch (const InvalidArgument&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, whole.size() * 9 / 10);
}

TEST_F(LifeFiles, ARecordingOfFormat1StillOpens) {
  const Recording recording(WARPDICE_KNOWN_ANSWERS "/format_1.recording");
  Life run(Device::cpu(), Rule::parse("445"), {{40, 20, 18}, Boundary::dead},
           {.density = 0.2, .seed = {1}, .size = cube(10)});
  ASSERT_EQ(recording.size(), 4U);
  for (std::size_t number = 0; number < recording.size(); ++number, run.step()) {
    EXPECT_TRUE(recording.world(number) == run.world());
  }
}

}  // namespace
}  // namespace warpdice::life
