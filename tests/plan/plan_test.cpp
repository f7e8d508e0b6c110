// The planner on small programs: each known hazard, and what it refuses.
#include "sketches.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

using namespace plan;

class Planner : public ::testing::Test {
 protected:
  Array<std::byte> array(const std::string& name, std::uint64_t units = 1, const std::string& block = "") {
    return program.array(name, units * kUnit, {.block = block});
  }
  Array<std::byte> input(const std::string& name, std::uint64_t units = 1, const std::string& block = "") {
    const auto declared = array(name, units, block);
    program.input(declared);
    return declared;
  }
  Array<std::byte> output(const std::string& name, std::uint64_t units = 1, const std::string& block = "") {
    const auto declared = array(name, units, block);
    program.output(declared);
    return declared;
  }

  /// A loop's result, and then a statement that needs one unit while the result waits.
  std::uint64_t units_after_a_loop(std::optional<std::uint64_t> trips) {
    program = Program();
    const auto now = input("now");
    const auto next = array("next");
    const auto other = output("other");
    program.output(now);
    program.loop({.name = "loop", .trips = trips, .swaps = {{now, next}}},
                 [&] { program.add({"step", {now}, {next}}); });
    program.add({"use", {now}, {other}});
    return Plan(program).arena_bytes() / kUnit;
  }

  ::testing::AssertionResult refuses_to_plan(const std::string& words) {
    return refuses([&] { static_cast<void>(Plan(program)); }, words);
  }

  Program program;
};

TEST_F(Planner, MovesACopyUpToFreeItsSource) {
  const auto state = input("state", 4, "m");
  const auto xs = array("xs", 4);
  const auto seed = array("seed");
  const auto xs2 = output("xs2", 4, "m");
  program.add({"f", {state}, {xs, seed}});
  program.add({"g", {seed}, {array("temporary", 8), output("ys")}});
  program.copy("copy", xs, xs2);
  const Plan plan(program);
  EXPECT_EQ(plan.order(), (Names{"f", "copy", "g"}));
  EXPECT_EQ(plan.written_order_bytes(), 18 * kUnit);
  EXPECT_EQ(plan.arena_bytes(), 14 * kUnit);
}

TEST_F(Planner, KeepsACopyBelowTheLastReadOfItsBlock) {
  const auto state = input("state", 4, "m");
  const auto xs = array("xs", 4);
  const auto seed = array("seed");
  program.add({"f", {state}, {xs, seed}});
  program.add({"g", {seed, state}, {array("temporary", 8), output("ys")}});
  program.copy("copy", xs, output("xs2", 4, "m"));
  EXPECT_EQ(Plan(program).order(), (Names{"f", "g", "copy"}));
}

TEST_F(Planner, KeepsTheOrderOfSeveralWritersOfABlock) {
  const auto xs = array("xs", 1, "m");
  const auto ys = array("ys", 1, "m");
  program.add({"make xs", {}, {xs}});
  program.add({"x", {xs}, {output("x", 8)}});
  program.add({"make ys", {}, {ys}});
  program.add({"y", {ys}, {output("y", 4)}});
  program.add({"make zs", {}, {output("zs", 1, "m"), array("temporary", 16)}});
  const Plan plan(program);
  EXPECT_EQ(plan.order(), (Names{"make xs", "x", "make ys", "y", "make zs"}));
  EXPECT_EQ(plan.offset_of(xs), plan.offset_of(ys));
}

TEST_F(Planner, KeepsABaseAliveForAReadOfItsView) {
  const auto xs = array("xs");
  const auto turned = program.view<float>("turned", xs);
  const auto ys = array("ys");
  const auto zs = array("zs");
  program.add({"make", {}, {xs}});
  program.add({"first", {xs}, {ys}});
  program.add({"second", {ys}, {zs}});
  program.add({"last", {turned, zs}, {output("result")}});
  const Plan plan(program);
  EXPECT_EQ(plan.offset_of(turned), plan.offset_of(xs));
  EXPECT_EQ(plan.arena_bytes(), 3 * kUnit);
}

TEST_F(Planner, KeepsBothBuffersOfALoopsResultUnlessTheCountIsKnown) {
  EXPECT_EQ(units_after_a_loop(std::nullopt), 3);
  EXPECT_EQ(units_after_a_loop(6), 2);
  EXPECT_EQ(units_after_a_loop(7), 2);
}

TEST_F(Planner, KeepsWhatABodyOnlyReadsThroughEveryTrip) {
  const auto table = input("table");
  const auto first = array("first");
  const auto second = array("second");
  program.loop({.name = "outer", .trips = 2}, [&] {
    program.loop({.name = "inner", .trips = 2}, [&] { program.add({"look up", {table}, {first}}); });
    program.add({"go on", {first}, {second}});
  });
  EXPECT_EQ(Plan(program).arena_bytes(), 3 * kUnit);
}

TEST_F(Planner, KeepsBothBuffersThatAnInnerLoopTurnsThroughTheOuter) {
  const auto now = input("now");
  const auto next = array("next");
  program.loop({.name = "outer", .trips = 2}, [&] {
    program.add({"other", {}, {array("temporary")}});
    program.loop({.name = "inner", .trips = 3, .swaps = {{now, next}}}, [&] { program.add({"step", {now}, {next}}); });
  });
  EXPECT_EQ(Plan(program).arena_bytes(), 3 * kUnit);
}

TEST_F(Planner, RefusesAReadOfTheBufferThatALoopLeavesEmpty) {
  const auto now = input("now");
  const auto next = output("next");
  program.loop({.name = "twice", .trips = 2, .swaps = {{now, next}}}, [] {});
  EXPECT_TRUE(refuses_to_plan("reads 'next', but nothing wrote it"));
}

TEST_F(Planner, BuildsSourcesStraightInTheSlicesOfTheirTarget) {
  const auto whole = output("whole", 2);
  const auto left = array("left");
  const auto right = array("right");
  program.add({"make", {}, {left, right}});
  program.copy("put left", left, program.slice("low", whole, 0, kUnit));
  program.copy("put right", right, program.slice("high", whole, kUnit, kUnit));
  const Plan plan(program);
  EXPECT_EQ(plan.removed_copies(), (Names{"put left", "put right"}));
  EXPECT_EQ(plan.offset_of(right), kUnit);
  EXPECT_EQ(plan.arena_bytes(), 2 * kUnit);
  EXPECT_EQ(Plan(program, {.remove_copies = false}).order().size(), 3);
}

TEST_F(Planner, KeepsACopyWhoseTargetIsWrittenInBetween) {
  const auto whole = output("whole", 2);
  const auto part = array("part");
  program.add({"make", {}, {part}});
  program.add({"fill", {}, {whole}});
  program.copy("put", part, program.slice("high", whole, kUnit, kUnit));
  EXPECT_EQ(Plan(program).removed_copies(), Names());
}

TEST_F(Planner, KeepsACopyWhoseSourceChangesAfterwards) {
  const auto source = input("source");
  program.output(source);
  program.copy("save", source, output("saved"));
  program.add({"update", {source}, {source}});
  EXPECT_EQ(Plan(program).order(), (Names{"save", "update"}));
}

TEST_F(Planner, ReusesAnInputAndAlignsEachArray) {
  const auto small = program.array("small", 1);
  const auto page = program.array("page", 10, {.alignment = 4096});
  program.add({"first", {input("given", 4)}, {small}});
  program.add({"second", {small}, {page}});
  const Plan plan(program);
  EXPECT_EQ(plan.offset_of(page) % 4096, 0);
  EXPECT_EQ(plan.offset_of(small) % 256, 0);
  EXPECT_EQ(plan.arena_alignment(), 4096);
  EXPECT_EQ(plan.arena_bytes(), 4 * kUnit + 256);
}

TEST_F(Planner, FinishesEachOfManyChainsBeforeTheNext) {
  constexpr std::uint64_t kChains = 200;
  std::vector<AnyArray> links(kChains);
  for (const std::uint64_t units : {8, 6, 1}) {
    for (std::uint64_t chain = 0; chain < kChains; ++chain) {
      const std::string name = std::to_string(units) + " of " + std::to_string(chain);
      const AnyArray next = units == 1 ? output(name) : array(name, units);
      program.add({name, std::vector(units == 8 ? 0 : 1, links[chain]), {next}});
      links[chain] = next;
    }
  }
  EXPECT_EQ(Plan(program).arena_bytes(), (kChains - 1 + 14) * kUnit);
}

TEST_F(Planner, PlansAnEmptyProgramAndTheDeepestNest) {
  EXPECT_EQ(Plan(program).arena_bytes(), 0);
  const auto now = input("now");
  const auto next = array("next");
  const std::function<void(std::size_t)> nest = [&](std::size_t depth) {
    program.loop({.name = std::to_string(depth), .swaps = {{now, next}}}, [&] {
      if (depth < kMaxNesting) {
        nest(depth + 1);
      } else {
        EXPECT_TRUE(refuses([&] { nest(depth + 1); }, "loop '33' is nested more than 32 deep"));
        program.add({"step", {now}, {next}});
      }
    });
  };
  program.input(next);
  nest(1);
  EXPECT_EQ(Plan(program).arena_bytes(), 2 * kUnit);
}

TEST_F(Planner, RefusesAReadOfWhatNothingWrote) {
  const auto xs = array("xs", 2);
  program.output(xs);
  EXPECT_TRUE(refuses_to_plan("the list of outputs reads 'xs', but nothing wrote it"));
  program.add({"half", {}, {program.slice("low", xs, 0, kUnit)}});
  program.add({"f", {xs}, {}});
  EXPECT_TRUE(refuses_to_plan("statement 'f' reads 'xs', but only a part of it was written"));
}

TEST_F(Planner, RefusesAReadOfWhatALaterTripFindsDestroyed) {
  const auto xs = input("xs", 1, "m");
  program.loop({.name = "twice", .trips = 2}, [&] {
    program.add({"read", {xs}, {}});
    program.add({"write", {}, {array("ys", 1, "m")}});
  });
  EXPECT_TRUE(
      refuses_to_plan("in the second trip of loop 'twice', but statement 'write' destroyed it by writing 'ys'"));
}

TEST_F(Planner, RefusesAReadOfWhatOnlyALoopOfNoTripsWrites) {
  const auto xs = output("xs");
  program.loop({.name = "never", .trips = 0}, [&] { program.add({"write", {}, {xs}}); });
  EXPECT_TRUE(refuses_to_plan("reads 'xs', but nothing wrote it"));
  program.input(xs);
  EXPECT_EQ(Plan(program).arena_bytes(), kUnit);
}

TEST_F(Planner, RefusesBadDeclarations) {
  const auto xs = array("xs");
  const auto large = array("large", 2);
  program.add({"f", {}, {xs}});
  EXPECT_TRUE(refuses([&] { array("xs"); }, "'xs' is given to more than one array"));
  EXPECT_TRUE(refuses([&] { program.add({"f"}); }, "'f' is given to more than one statement"));
  EXPECT_TRUE(refuses([&] { program.add({""}); }, "statement number 2 needs a name"));
  EXPECT_TRUE(refuses([&] { program.array<double>("huge", ~std::uint64_t{0} / 4); }, "'huge'"));
  EXPECT_TRUE(refuses([&] { program.array("odd", 1, {.alignment = 3}); }, "power of two"));
  EXPECT_TRUE(refuses([&] { program.slice("past", xs, 1, ~std::uint64_t{0}); }, "slice 'past'"));
  EXPECT_TRUE(refuses([&] { program.view<double>("cut", program.slice("odd", xs, 1, 8)); }, "view 'cut'"));
  EXPECT_TRUE(refuses([&] { program.copy("c", xs, large); }, "'xs' has 1024 bytes, and 'large' has 2048"));
  EXPECT_TRUE(refuses([&] { program.add({"g", {Program().array("foreign", 1)}}); }, "not of this program"));
  EXPECT_TRUE(
      refuses([&] { program.loop({.name = "l", .swaps = {{xs, large}}}, [] {}); }, "cannot swap 'xs' and 'large'"));
  EXPECT_EQ(Plan(program).order(), Names{"f"});
}

}  // namespace
}  // namespace warpdice::testing
