// Thousands of random programs, planned and as written.
#include <gtest/gtest.h>

#include <bit>

#include "plan/order/cuts.hpp"
#include "plan/order/order.hpp"
#include "plan/planned.hpp"
#include "tests/plan/sketches.hpp"
#include "warpdice/error.hpp"

namespace warpdice::testing {
namespace {

using namespace plan;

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
    EXPECT_LE(plan.peak_bytes(), plan.arena_bytes());
    EXPECT_LE(plan.peak_bytes(), in_order.peak_bytes());
    EXPECT_LE(plan.arena_bytes(), in_order.arena_bytes());
    EXPECT_EQ(plan.written_order_bytes(), in_order.peak_bytes());
    EXPECT_LE(plan.arena_bytes(), plan.greedy_bytes());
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
      EXPECT_LE(plan.peak_bytes(), plan.written_order_bytes()) << seed;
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
    const Usage usage = dropped ? usage_of(listing, false)
                                : without_copies(listing, usage_of(listing, false), [](Index, bool) { return true; });
    Effort effort(1000);
    const Layout layout = layout_of(
        listing, usage, schedule_of(listing, usage, [&](const Body& body) { return any_order(body, dropped, rng); }),
        {.packing = &effort});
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

/// What happens to an array's storage in one statement.
struct Fate {
  std::uint64_t bytes;
  bool is_born, dies;
};

/// The bytes of a node's result, if it can take the place of a read.
template <class FateOf>
std::uint64_t saved_in_place(const Sketch& sketch, const Sketch::Node& node, const FateOf& fate_of) {
  const Sketch::Array& result = sketch.arrays[node.writes[0]];
  const auto touches = [&](const std::vector<std::size_t>& arrays, const Sketch::Array& other) {
    return std::ranges::any_of(arrays, [&](std::size_t k) { return sketch.arrays[k].local == other.local; });
  };
  for (const std::size_t number : node.may_overwrite) {
    const Sketch::Array& read = sketch.arrays[number];
    const bool is_alone = std::ranges::all_of(node.reads, [&](std::size_t k) {
      const Sketch::Array& other = sketch.arrays[k];
      return other.local != read.local ||
             (other.first == 0 && other.count == read.count && std::ranges::count(node.may_overwrite, k) > 0);
    });
    if (is_alone && !touches(node.writes, read) && !touches(node.reads, result) && result.first == 0 &&
        result.count <= read.count && fate_of(number).dies && fate_of(node.writes[0]).is_born &&
        fate_of(node.writes[0]).bytes <= fate_of(number).bytes) {
      return fate_of(node.writes[0]).bytes;
    }
  }
  return 0;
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
      load -= saved_in_place(sketch, sketch.nodes[static_cast<std::size_t>(std::countr_zero(next))],
                             [&](std::size_t array) {
                               const LocalStorage& local = room_of(array);
                               const unsigned users = local.readers | local.writers;
                               return Fate{local.bytes, !local.is_input && (users & done) == 0,
                                           !local.is_output && (users & ~done & ~next) == 0};
                             });
      if ((conflicts & (next - 1) & ~done) == 0 && (done & next) == 0) {
        peaks[done | next] = std::min(peaks[done | next], std::max(peaks[done], load));
      }
    }
  }
  return peaks.back();
}

TEST(RandomPrograms, OfUpToTwelveStatementsGetThePeakOfAnExhaustiveSearch) {
  for (const bool has_hints : {false, true}) {
    int gained = 0;
    int bounded_exactly = 0;
    const SketchOptions options{.most_statements = 12,
                                .has_loops = false,
                                .has_copies = false,
                                .has_mixed_alignments = false,
                                .has_effects = false,
                                .has_hints = has_hints,
                                .is_dataflow = has_hints};
    for_sound_programs(3000, options, [&](const Sketch& sketch, SketchedProgram& sketched, const Trace&) {
      const Plan plan(sketched.program());
      const std::uint64_t lowest = lowest_peak_of(sketch);
      EXPECT_EQ(plan.lower_bound_bytes(), lowest);
      EXPECT_EQ(Plan(sketched.program(), {.reorder = false}).lower_bound_bytes(), lowest);
      EXPECT_TRUE(plan.peak_bytes() == lowest || plan.arena_bytes() > lowest);
      gained += plan.peak_bytes() < plan.written_order_bytes() ? 1 : 0;

      // Larger programs have only the cuts for a bound, and the other searches for an order.
      const Listing& listing = listing_of(sketched.program());
      schedule_of(listing, usage_of(listing, true), [&](const Body& body) {
        const Graph graph(body.size(), hazards_of(body));
        Effort effort(1U << 20);
        const Bytes bound = cut_bound(body, graph, written_order(body), effort);
        EXPECT_LE(bound, lowest);
        bounded_exactly += bound == lowest ? 1 : 0;
        return written_order(body);
      });
    });
    EXPECT_GT(gained, 300);
    EXPECT_GT(bounded_exactly, 2000);
  }
}

TEST(RandomPrograms, KeepTheirHazardsThroughCutsAndAnnealing) {
  int lowered = 0;
  const SketchOptions options{.most_statements = 60, .has_hints = true, .is_dataflow = true};
  for_sound_programs(200, options, [&](const Sketch&, SketchedProgram& sketched, const Trace& expected) {
    const Listing& listing = listing_of(sketched.program());
    const Usage usage = usage_of(listing, true);
    for (const bool anneals : {false, true}) {
      Effort effort(1U << 20);
      const Schedule schedule = schedule_of(listing, usage, [&](const Body& body) {
        const Graph graph(body.size(), hazards_of(body));
        Order order = written_order(body);
        if (body.size() > 1 && anneals) {
          anneal(body, graph, order, 0, 1U << 14, effort);
        } else if (body.size() > 1) {
          reorder_by_cuts(body, graph, order, 0, effort);
        }
        EXPECT_LE(peak_of(body, order), peak_of(body, written_order(body)));
        lowered += peak_of(body, order) < peak_of(body, written_order(body)) ? 1 : 0;
        return order;
      });
      Effort packing(0);
      const Layout layout = layout_of(listing, usage, schedule, {.packing = &packing});
      EXPECT_EQ(layout.peak.bytes, schedule.peak);
      EXPECT_TRUE(sketched.run(Plan(std::make_shared<plan::detail::Planned>(plan::detail::Planned{listing, layout}))) ==
                  expected);
    }
  });
  EXPECT_GT(lowered, 150);
}

/// Returns the sketch in another order that keeps the hazards of its outermost body.
Sketch shuffled(const Sketch& sketch, const Program& program, Random& rng) {
  const Listing& listing = listing_of(program);
  Order order;
  schedule_of(listing, usage_of(listing, false),
              [&](const Body& body) { return order = any_order(body, std::nullopt, rng); });
  Sketch other = sketch;
  std::ranges::transform(order, other.nodes.begin(), [&](Index statement) { return sketch.nodes[statement]; });
  return other;
}

TEST(RandomPrograms, HaveABoundThatHoldsForEveryWrittenOrder) {
  Random rng(3);
  for (const bool is_dataflow : {false, true}) {
    const SketchOptions options{.has_mixed_alignments = false, .has_hints = true, .is_dataflow = is_dataflow};
    for_sound_programs(1000, options, [&](const Sketch& sketch, SketchedProgram& sketched, const Trace&) {
      const Sketch other = shuffled(sketch, sketched.program(), rng);
      EXPECT_LE(Plan(sketched.program(), {.reorder = false}).lower_bound_bytes(),
                Plan(SketchedProgram(other).program()).peak_bytes());
    });
  }
}

TEST(RandomPrograms, GetOnePeakInAnyWrittenOrder) {
  Random rng(4);
  const SketchOptions options{.most_statements = 200,
                              .has_loops = false,
                              .has_copies = false,
                              .has_mixed_alignments = false,
                              .has_hints = true,
                              .is_dataflow = true};
  for_sound_programs(4, options, [&](const Sketch& sketch, SketchedProgram& sketched, const Trace&) {
    const Sketch other = shuffled(sketch, sketched.program(), rng);
    const auto peak_of = [](const Program& program) {
      const Listing& listing = listing_of(program);
      Effort effort(1U << 23);
      return schedule_of(listing, usage_of(listing, true),
                         [&](const Body& body) { return best_order(body, Search::thorough, effort).order; })
          .peak;
    };
    EXPECT_EQ(peak_of(sketched.program()), peak_of(SketchedProgram(other).program()));
  });
}

}  // namespace
}  // namespace warpdice::testing
