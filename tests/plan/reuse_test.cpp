// In-place reuse and recomputation.
#include <gtest/gtest.h>

#include <numeric>

#include "plan/passes/recompute.hpp"
#include "plan/planned.hpp"
#include "tests/plan/sketches.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

using namespace plan;
class Reuse : public ::testing::Test {
 protected:
  Array<std::byte> array(const std::string& name, std::uint64_t units = 1) {
    return program.array(name, units * kUnit);
  }

  Array<std::byte> input(const std::string& name, std::uint64_t units = 1) {
    const auto declared = array(name, units);
    program.input(declared);
    return declared;
  }

  /// Adds a statement that may overwrite all of its reads.
  Array<std::byte> map(const std::string& name, const std::vector<AnyArray>& reads, std::uint64_t units = 1) {
    const auto result = array(name, units);
    program.add({.name = name, .reads = reads, .writes = {result}, .may_overwrite = reads});
    return result;
  }

  Array<std::byte> make(const std::string& name, const std::vector<AnyArray>& reads, std::optional<double> cost = 1) {
    const auto result = array(name);
    program.add({.name = name, .reads = reads, .writes = {result}, .cost = cost});
    return result;
  }

  /// A forward pass, and a backward pass that needs its results in reverse. Returns the last array.
  Array<std::byte> train(Array<std::byte> start, const std::vector<double>& costs) {
    std::vector layers{start};
    for (const double cost : costs) {
      layers.push_back(make("f" + std::to_string(layers.size()), {layers.back()}, cost));
    }
    Array<std::byte> gradient = layers.back();
    for (layers.pop_back(); !layers.empty(); layers.pop_back()) {
      gradient = make("b" + std::to_string(layers.size()), {gradient, layers.back()}, std::nullopt);
    }
    return gradient;
  }

  /// The lower bound that comes with the refusal, or 0 if there is none.
  std::uint64_t bound_that_refuses(std::uint64_t units) {
    try {
      static_cast<void>(Plan(program, {.capacity = units * kUnit}));
      return 0;
    } catch (const DoesNotFit& error) {
      return error.lower_bound_bytes() / kUnit;
    }
  }

  Program program;
};

TEST_F(Reuse, PutsAChainOfMapsInOnePlace) {
  program.output(map("c", {map("b", {input("a")})}));
  const Plan plan(program);
  EXPECT_EQ(plan.arena_bytes(), kUnit);
  EXPECT_EQ(plan.lower_bound_bytes(), kUnit);
  EXPECT_EQ(plan.greedy_bytes(), 2 * kUnit);
  EXPECT_EQ(Plan(program, {.in_place = false}).arena_bytes(), 2 * kUnit);
  EXPECT_EQ(Plan(program, kUnplanned).arena_bytes(), 3 * kUnit);
}

TEST_F(Reuse, RunsTheOtherReadersFirst) {
  const auto xs = input("xs", 4);
  program.output(map("mapped", {xs}, 4));
  program.output(make("sum", {xs}));
  const Plan plan(program);
  EXPECT_EQ(plan.order(), (Names{"sum", "mapped"}));
  EXPECT_EQ(plan.arena_bytes(), 5 * kUnit);
  EXPECT_EQ(Plan(program, {.reorder = false}).arena_bytes(), 9 * kUnit);
}

TEST_F(Reuse, OverwritesNoOutputNoSmallerArrayAndNothingThatAnotherViewReads) {
  const auto kept = input("kept");
  program.output(kept);
  map("result", {kept});
  EXPECT_EQ(Plan(program).arena_bytes(), 2 * kUnit);

  program = Program();
  map("result", {input("small")}, 2);
  EXPECT_EQ(Plan(program).arena_bytes(), 3 * kUnit);

  program = Program();
  const auto xs = input("xs");
  program.add({.name = "add",
               .reads = {xs, program.view<float>("transposed", xs)},
               .writes = {array("sum")},
               .may_overwrite = {xs}});
  EXPECT_EQ(Plan(program).arena_bytes(), 2 * kUnit);
}

TEST_F(Reuse, OverwritesInALoopOnlyWhatItsTripMade) {
  const auto table = input("table");
  program.loop({.name = "twice", .trips = 2}, [&] { map("second", {map("first", {table})}); });
  const Plan plan(program);
  EXPECT_EQ(plan.arena_bytes(), 2 * kUnit);
  EXPECT_NE(plan.placements()[1].offset, plan.offset_of(table));
}

TEST_F(Reuse, FreesWhatASmallerResultLeavesOver) {
  const auto narrow = map("narrow", {input("wide", 4)});
  program.add({"next", {narrow}, {array("other", 3)}});
  EXPECT_EQ(Plan(program).arena_bytes(), 4 * kUnit);
}

TEST_F(Reuse, RefusesBadHintsAndCosts) {
  const auto xs = input("xs");
  EXPECT_TRUE(refuses([&] { program.add({.name = "f", .writes = {xs}, .may_overwrite = {xs}}); }, "does not read it"));
  EXPECT_TRUE(refuses([&] { program.add({.name = "f", .cost = -1}); }, "its cost must be finite and at least 0"));
  EXPECT_TRUE(refuses([&] { program.add({.name = "f", .is_pure = false, .cost = 1}); }, "must be pure"));
}

TEST_F(Reuse, ReportsThePeakAndWhatIsLiveThere) {
  program.output(train(input("x"), {1, 1, 1}));
  const Plan plan(program);
  EXPECT_EQ(plan.peak_bytes(), 5 * kUnit);
  EXPECT_EQ(plan.order().at(static_cast<std::size_t>(plan.peak_step())), "b3");
  EXPECT_EQ(plan.live_at_peak(), (Names{"x", "f1", "f2", "f3", "b3"}));
}

TEST_F(Reuse, RecomputesTheCheapestArraysAndNoMore) {
  program.output(train(input("x"), {5, 1, 7, 2, 9, 9, 9, 9}));
  EXPECT_EQ(Plan(program, {.capacity = 10 * kUnit}).added_cost(), 0);
  EXPECT_EQ(Plan(program, {.capacity = 9 * kUnit}).added_cost(), 1);
  const Plan plan(program, {.capacity = 8 * kUnit});
  EXPECT_EQ(plan.added_cost(), 3);
  EXPECT_EQ(plan.arena_bytes(), 8 * kUnit);
  EXPECT_EQ(plan.steps().size(), 18);
  EXPECT_EQ(plan.recomputed_placements().size(), 2);
}

TEST_F(Reuse, FindsTheSquareRootScheduleOfALongChain) {
  program.output(train(input("x"), std::vector(64, 1.0)));
  // Each array that is not there at the turn must be made again at least once.
  EXPECT_EQ(Plan(program, {.capacity = 16 * kUnit}).added_cost(), 66 - 16);
  EXPECT_EQ(Plan(program, {.capacity = 6 * kUnit}).arena_bytes(), 6 * kUnit);
  EXPECT_EQ(bound_that_refuses(2), 3);
}

TEST_F(Reuse, RecomputesInsideALoop) {
  const auto start = input("x");
  program.loop({.name = "epochs", .trips = 10}, [&] { train(start, std::vector(6, 1.0)); });
  const Plan plan(program, {.capacity = 6 * kUnit});
  EXPECT_EQ(plan.arena_bytes(), 6 * kUnit);
  EXPECT_EQ(plan.added_cost(), 20);
}

TEST_F(Reuse, RecomputesNothingAfterItsReadHasChanged) {
  for (const bool is_indirect : {false, true}) {
    program = Program();
    const auto weights = input("weights");
    const auto first = make("first", {weights});
    const auto early = is_indirect ? make("second", {first}) : first;
    program.add({"update", {weights, early}, {weights}});
    program.add({"large", {weights}, {weights, array("temporary", 4)}});
    program.add({"last", {weights, early}, {}});
    EXPECT_GT(bound_that_refuses(5), 0);
    EXPECT_EQ(bound_that_refuses(6), 0);
  }
}

constexpr SketchOptions kHinted{
    .most_statements = 24, .has_mixed_alignments = false, .has_hints = true, .is_dataflow = true};

/// The bytes of the storages that are named, of a sketch in which each root is named "a" and its number.
std::uint64_t bytes_of(const Sketch& sketch, const Names& names) {
  std::map<std::size_t, std::uint64_t> blocks;
  for (const std::string& name : names) {
    const Sketch::Array& array = sketch.arrays[std::stoul(name.substr(1))];
    blocks[array.local] = std::max(blocks[array.local], 8 * array.count);
  }
  return std::accumulate(blocks.begin(), blocks.end(), std::uint64_t{0},
                         [](auto sum, auto block) { return sum + block.second; });
}

TEST(RandomHints, GiveThePlainResultsInNoMoreRoomThanWithout) {
  for (const SketchOptions& options : {kHinted, SketchOptions{.has_mixed_alignments = false, .has_hints = true}}) {
    int gained = 0;
    for_sound_programs(700, options, [&](const Sketch& sketch, SketchedProgram& sketched, const Trace& expected) {
      const Plan plan(sketched.program());
      const std::uint64_t without = Plan(sketched.program(), {.in_place = false}).arena_bytes();
      EXPECT_TRUE(sketched.run(plan) == expected);
      EXPECT_TRUE(sketched.run(plan, Mode::checked) == expected);
      EXPECT_LE(plan.arena_bytes(), without);
      EXPECT_EQ(bytes_of(sketch, plan.live_at_peak()), plan.peak_bytes());
      gained += plan.arena_bytes() < without ? 1 : 0;
    });
    EXPECT_GT(gained, options.is_dataflow ? 30 : 3);
  }
}

TEST(RandomCosts, GiveThePlainResultsWithinTheCapacity) {
  SketchOptions options = kHinted;
  options.has_costs = true;
  int recomputed = 0;
  int in_loops = 0;
  const auto check = [&](const Sketch&, SketchedProgram& sketched, const Trace& expected) {
    for (const bool reorder : {false, true}) {
      std::uint64_t least = Plan(sketched.program(), {.reorder = reorder}).arena_bytes();
      try {
        while (least > 0) {
          const Plan plan(sketched.program(), {.reorder = reorder, .capacity = least - 1});
          ASSERT_LT(plan.arena_bytes(), least);
          EXPECT_TRUE(sketched.run(plan, reorder ? Mode::direct : Mode::checked) == expected);
          least = plan.arena_bytes();
          const auto& moves = planned_of(plan).layout.moves;
          recomputed += moves.empty() ? 0 : 1;
          in_loops += !moves.empty() && moves.rbegin()->first.first > 0 ? 1 : 0;
        }
      } catch (const DoesNotFit& error) {
        EXPECT_LE(error.lower_bound_bytes(), least);
      }
    }
  };
  // Small programs give the most plans that recompute for their time.
  for (const auto& [statements, count] : {std::pair{14U, 300U}, {40U, 30U}}) {
    options.most_statements = statements;
    for_sound_programs(count, options, check);
  }
  EXPECT_GT(recomputed, 200);
  EXPECT_GT(in_loops, 5);
}

/// Whether a layout goes wrong when it is run. The verifier must see each that does.
bool goes_wrong(SketchedProgram& sketched, const Layout& layout, const Trace& expected) {
  const Listing& listing = listing_of(sketched.program());
  const bool is_wrong =
      sketched.run(Plan(std::make_shared<plan::detail::Planned>(plan::detail::Planned{listing, layout}))) != expected;
  EXPECT_TRUE(!is_wrong || !fault_of(listing, layout).empty());
  return is_wrong;
}

TEST(RandomHints, GoWrongIfTheyAreTakenWithoutTheChecks) {
  int wrong = 0;
  int right = 0;
  for_sound_programs(500, kHinted, [&](const Sketch&, SketchedProgram& sketched, const Trace& expected) {
    const Listing& listing = listing_of(sketched.program());
    const Plan apart(sketched.program(), kUnplanned);
    for (const Step& step : listing.steps) {
      for (const Index read : step.may_overwrite) {
        Layout layout = planned_of(apart).layout;
        layout.places[listing.root_of(step.result).storage].offset = planned_of(apart).offset_of(read);
        layout.bytes += 512;
        ++(goes_wrong(sketched, layout, expected) ? wrong : right);
      }
    }
  });
  EXPECT_GT(wrong, 500);
  EXPECT_GT(right, 100);
}

enum class Check : std::uint8_t { none, deadline, only_writer };

/// How many programs go wrong when a statement runs again at a random place that all other checks allow.
int wrong_without(Check dropped) {
  Random rng(5);
  int wrong = 0;
  const SketchOptions options{.has_loops = false, .has_costs = true};
  for_sound_programs(3000, options, [&](const Sketch&, SketchedProgram& sketched, const Trace& expected) {
    const Listing& listing = listing_of(sketched.program());
    const Usage usage = usage_of(listing, false);
    const Schedule schedule = schedule_of(listing, usage, [&](const Body& body) {
      Order order = written_order(body);
      std::vector<std::optional<double>> costs(body.size());
      std::ranges::transform(order, costs.begin(), [&](Index statement) { return listing.steps[statement + 1].cost; });
      const auto statement = static_cast<Index>(rng.word() % body.size());
      const std::optional<Rerun> rerun = reruns_of(body, order, costs)[statement];
      if (rerun || (dropped == Check::only_writer && costs[statement])) {
        const Index deadline =
            rerun && dropped != Check::deadline ? std::min(rerun->deadline, body.size()) : body.size();
        order.insert(order.begin() + statement + 1 + static_cast<Index>(rng.word() % (deadline - statement)),
                     statement);
      }
      return order;
    });
    Effort effort(0);
    const Layout layout = layout_of(listing, usage, schedule, {.packing = &effort});
    EXPECT_TRUE(dropped != Check::none || fault_of(listing, layout).empty());
    wrong += goes_wrong(sketched, layout, expected) ? 1 : 0;
  });
  return wrong;
}

TEST(Reruns, AreRightWhereverTheChecksAllowThem) { EXPECT_EQ(wrong_without(Check::none), 0); }
TEST(Reruns, NeedTheirDeadline) { EXPECT_GT(wrong_without(Check::deadline), 10); }
TEST(Reruns, NeedToBeTheOnlyWriter) { EXPECT_GT(wrong_without(Check::only_writer), 100); }

}  // namespace
}  // namespace warpdice::testing
