// Thousands of random programs, planned and as written.
#include <gtest/gtest.h>

#include "plan/passes/contents.hpp"
#include "plan/passes/hazards.hpp"
#include "plan/planned.hpp"
#include "tests/plan/sketches.hpp"
#include "warpdice/error.hpp"

namespace warpdice::testing {
namespace {

using namespace plan;

bool is_accepted(const Program& program) {
  try {
    check_contents(listing_of(program));
    return true;
  } catch (const InvalidArgument&) {
    return false;
  }
}

/// Calls test(sketch, program, expected) for each that the planner accepts, which must be most.
template <class Test>
void for_sound_programs(std::uint64_t count, const SketchOptions& options, const Test& test) {
  std::uint64_t accepted = 0;
  for (std::uint64_t seed = 0; seed < count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Sketch sketch = random_sketch(seed, options);
    SketchedProgram sketched(sketch);
    if (is_accepted(sketched.program())) {
      ++accepted;
      const std::optional<Trace> expected = interpreted(sketch);
      ASSERT_TRUE(expected) << "it reads what nothing wrote, and was accepted";
      test(sketch, sketched, expected.value_or(Trace()));
    }
  }
  EXPECT_GT(accepted, count / 2);
}

TEST(RandomPrograms, GiveThePlainResultsInNoMoreRoomThanAsWritten) {
  int reordered = 0;
  int shortened = 0;
  for_sound_programs(4000, {}, [&](const Sketch&, SketchedProgram& sketched, const Trace& expected) {
    const Plan plan(sketched.program());
    const Plan in_order(sketched.program(), {.reorder = false, .remove_copies = false});
    const Plan unplanned(sketched.program(), kUnplanned);
    EXPECT_TRUE(sketched.run(plan) == expected);
    EXPECT_TRUE(sketched.run(in_order) == expected);
    EXPECT_TRUE(sketched.run(unplanned) == expected);
    EXPECT_LE(plan.lower_bound_bytes(), plan.arena_bytes());
    EXPECT_LE(plan.lower_bound_bytes(), in_order.lower_bound_bytes());
    EXPECT_LE(plan.arena_bytes(), in_order.arena_bytes());
    EXPECT_EQ(plan.written_order_bytes(), in_order.lower_bound_bytes());
    EXPECT_EQ(plan.unplanned_bytes(), unplanned.arena_bytes());
    reordered += plan.removed_copies().empty() && plan.order() != in_order.order() ? 1 : 0;
    shortened += plan.removed_copies().empty() ? 0 : 1;
  });
  EXPECT_GT(reordered, 100);
  EXPECT_GT(shortened, 300);
}

TEST(RandomPrograms, PassTheCheckingMode) {
  for_sound_programs(1000, {}, [](const Sketch&, SketchedProgram& sketched, const Trace& expected) {
    EXPECT_TRUE(sketched.run(Plan(sketched.program()), Mode::checked) == expected);
  });
}

TEST(RandomPrograms, OfHundredsOfStatementsGiveThePlainResults) {
  int planned = 0;
  for (std::uint64_t seed = 0; planned < 10 && seed < 10'000; ++seed) {
    const Sketch sketch =
        random_sketch(seed, {.most_statements = 300, .has_loops = seed % 2 == 0, .has_mixed_alignments = false});
    SketchedProgram sketched(sketch);
    if (sketch.nodes.size() > 64 && is_accepted(sketched.program())) {
      const Plan plan(sketched.program());
      EXPECT_TRUE(sketched.run(plan) == interpreted(sketch)) << seed;
      EXPECT_LE(plan.lower_bound_bytes(), plan.written_order_bytes()) << seed;
      ++planned;
    }
  }
  EXPECT_EQ(planned, 10);
}

TEST(RandomPrograms, WithoutLoopsOrBlocksAreRefusedOnlyIfTheyReadWhatNothingWrote) {
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 5000; ++seed) {
    const Sketch sketch = random_sketch(seed, {.has_loops = false});
    if (std::ranges::all_of(sketch.arrays, [](const Sketch::Array& array) { return array.local == array.root; })) {
      const bool is_sound = interpreted(sketch).has_value();
      ASSERT_EQ(is_accepted(SketchedProgram(sketch).program()), is_sound) << seed;
      refused += is_sound ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 10);
}

Order any_order(const Body& body, std::optional<Hazard> dropped, Random& rng) {
  std::vector<Edge> edges = hazards_of(body);
  std::erase_if(edges, [&](const Edge& edge) { return edge.hazard == dropped; });
  const Graph graph(body.size(), edges);
  Order order;
  std::vector<bool> has_run(body.size());
  while (order.size() < body.size()) {
    const auto next = static_cast<Index>(rng.word() % body.size());
    if (!has_run[next] &&
        std::ranges::all_of(graph.before[next], [&](Index other) -> bool { return has_run[other]; })) {
      has_run[next] = true;
      order.push_back(next);
    }
  }
  return order;
}

/// How many programs go wrong in a random order that keeps all other edges. The verifier must see each.
int wrong_without(std::optional<Hazard> dropped) {
  Random rng(1);
  int wrong = 0;
  for_sound_programs(3000, {}, [&](const Sketch&, SketchedProgram& sketched, const Trace& expected) {
    const Listing& listing = listing_of(sketched.program());
    const Usage usage =
        dropped ? usage_of(listing) : without_copies(listing, usage_of(listing), [](Index, bool) { return true; });
    Effort effort(1000);
    const Layout layout = layout_of(
        listing, usage, schedule_of(listing, usage, [&](const Body& body) { return any_order(body, dropped, rng); }),
        &effort);
    const bool is_wrong =
        sketched.run(Plan(std::make_shared<plan::detail::Planned>(plan::detail::Planned{listing, layout}))) != expected;
    const std::string fault = fault_of(listing, layout);
    EXPECT_TRUE(dropped ? !is_wrong || !fault.empty() : fault.empty()) << fault;
    wrong += is_wrong ? 1 : 0;
  });
  return wrong;
}

TEST(HazardEdges, AllowOnlyOrdersThatAreRight) { EXPECT_EQ(wrong_without(std::nullopt), 0); }
TEST(HazardEdges, OfReadsAfterWritesAreNeeded) { EXPECT_GT(wrong_without(Hazard::read_after_write), 100); }
TEST(HazardEdges, OfWritesAfterReadsAreNeeded) { EXPECT_GT(wrong_without(Hazard::write_after_read), 100); }
TEST(HazardEdges, OfWritesAfterWritesAreNeeded) { EXPECT_GT(wrong_without(Hazard::write_after_write), 100); }
TEST(HazardEdges, BetweenEffectsAreNeeded) { EXPECT_GT(wrong_without(Hazard::effect), 20); }

TEST(Verifier, SeesEveryMovedArrayThatChangesAResult) {
  Random rng(2);
  int wrong = 0;
  for_sound_programs(3000, {.has_mixed_alignments = false},
                     [&](const Sketch&, SketchedProgram& sketched, const Trace& expected) {
                       const Plan plan(sketched.program(), {.remove_copies = false});
                       auto moved = std::make_shared<plan::detail::Planned>(planned_of(plan));
                       moved->layout.places[rng.word() % moved->layout.places.size()].offset = rng.word() % 16 * 8;
                       moved->layout.bytes += 512;
                       if (fault_of(moved->listing, moved->layout).empty()) {
                         EXPECT_TRUE(sketched.run(Plan(moved)) == expected);
                       } else {
                         ++wrong;
                       }
                     });
  EXPECT_GT(wrong, 500);
}

/// Of a program without loops, over every order in which statements that conflict keep theirs.
std::uint64_t lowest_peak_of(const Sketch& sketch) {
  struct LocalStorage {
    std::uint64_t bytes = 0;
    unsigned readers = 0, writers = 0;
    bool is_input = false, is_output = false;
  };
  std::vector<LocalStorage> locals(sketch.arrays.size());
  const auto room_of = [&](std::size_t array) -> LocalStorage& { return locals[sketch.arrays[array].local]; };
  for (std::size_t k = 0; k < locals.size(); ++k) {
    room_of(k).bytes = std::max(room_of(k).bytes, sketch.arrays[k].count * 8);
  }
  std::ranges::for_each(sketch.inputs, [&](std::size_t array) { room_of(array).is_input = true; });
  std::ranges::for_each(sketch.outputs, [&](std::size_t array) { room_of(array).is_output = true; });
  for (const Sketch::Node& node : sketch.nodes) {
    std::ranges::for_each(node.reads, [&](std::size_t array) { room_of(array).readers |= 1U << node.number; });
    std::ranges::for_each(node.writes, [&](std::size_t array) { room_of(array).writers |= 1U << node.number; });
  }
  // By the set of statements that have run.
  std::vector<std::uint64_t> peaks(std::size_t{1} << sketch.nodes.size(), ~std::uint64_t{0});
  peaks[0] = 0;
  std::ranges::for_each(locals, [&](const LocalStorage& local) { peaks[0] += local.is_input ? local.bytes : 0; });
  for (unsigned done = 0; done < peaks.size(); ++done) {
    for (unsigned next = 1; next < peaks.size() && peaks[done] != ~std::uint64_t{0}; next *= 2) {
      std::uint64_t load = 0;
      unsigned conflicts = 0;
      for (const LocalStorage& local : locals) {
        const unsigned users = local.readers | local.writers;
        load += (local.is_input || (users & (done | next)) != 0) && (local.is_output || (users & ~done) != 0)
                    ? local.bytes
                    : 0;
        conflicts |= ((local.writers & next) != 0 ? users : 0) | ((local.readers & next) != 0 ? local.writers : 0);
      }
      if ((conflicts & (next - 1) & ~done) == 0 && (done & next) == 0) {
        peaks[done | next] = std::min(peaks[done | next], std::max(peaks[done], load));
      }
    }
  }
  return peaks.back();
}

TEST(RandomPrograms, OfUpToTwelveStatementsGetThePeakOfAnExhaustiveSearch) {
  int gained = 0;
  const SketchOptions options{.most_statements = 12,
                              .has_loops = false,
                              .has_copies = false,
                              .has_mixed_alignments = false,
                              .has_effects = false};
  for_sound_programs(5000, options, [&](const Sketch& sketch, SketchedProgram& sketched, const Trace&) {
    const Plan plan(sketched.program());
    EXPECT_EQ(plan.lower_bound_bytes(), lowest_peak_of(sketch));
    gained += plan.lower_bound_bytes() < plan.written_order_bytes() ? 1 : 0;
  });
  EXPECT_GT(gained, 500);
}

}  // namespace
}  // namespace warpdice::testing
