#include "warpdice/plan/runner.hpp"

#include <map>
#include <set>

#include "plan/input_guard.hpp"
#include "plan/inspector.hpp"
#include "plan/passes/contents.hpp"
#include "plan/planned.hpp"
#include "plan/recording.hpp"
#include "runtime/fail.hpp"
#include "warpdice/buffer.hpp"

namespace warpdice::plan {

struct detail::Machine {
  Machine(const Plan& given, Span<std::byte> memory, Mode how, bool owns_arena)
      : plan(given),
        planned(planned_of(given)),
        listing(planned.listing),
        arena(memory),
        device(memory.device()),
        mode(how),
        offsets(listing.arrays.size()),
        is_input(offsets.size()),
        is_output(offsets.size()),
        guard(planned, memory, owns_arena) {
    for (Index number = 1; number < listing.step_count(); ++number) {
      const Step& step = listing.steps[number];
      const bool is_open_loop = step.kind == Kind::loop && !listing.repetition_of(number).trips;
      if (step.kind == Kind::call ? !step.action : is_open_loop && !listing.repetition_of(number).goes_on) {
        fail("Runner: {} has no {}", listing.step_name(number),
             is_open_loop ? "count of trips and no condition" : "action");
      }
      if (is_open_loop && mode == Mode::graph) {
        fail("Runner: a graph needs the count of trips of {}", listing.step_name(number));
      }
    }
    std::ranges::for_each(listing.inputs(), [&](Index array) { is_input[array] = true; });
    std::ranges::for_each(listing.outputs, [&](Index array) { is_output[array] = true; });
  }

  [[nodiscard]] Range range_of(Index array) const {
    return listing.arrays[array].range.shifted(offsets[listing.arrays[array].root]);
  }
  [[nodiscard]] Span<std::byte> span_of(Range range) const {
    return {device, arena.data() + range.start, range.size()};
  }

  void run_on(const Device& where) {
    device = where;
    for (Index array = 0; array < offsets.size(); ++array) {
      offsets[array] = planned.offset_of(array);
    }
    open_loops.clear();
    run_body(0, 0);
    if (inspector) {
      inspector->finish();
    }
    guard.leave_witnesses(device);
  }

  void run_body(Index loop, std::uint64_t trip) {
    for (Index position = 0; const Index number : planned.layout.schedule.bodies[loop]) {
      for (const Layout::Move& move : planned.layout.moves_at(loop, position++)) {
        offsets[move.root] = move.place.offset;
      }
      const Step& step = listing.steps[number];
      if (step.kind == Kind::loop) {
        repeat(number);
        if (loop == 0) {
          check_skipped(&OpenLoop::has_ever_run, kNone);
        }
      } else if (step.kind == Kind::call) {
        perform(number, [&] { step.action(Context(*this, number, trip)); });
      } else if (range_of(step.reads[0]) != range_of(step.writes[0])) {
        perform(number, [&] { copy<std::byte>(span_of(range_of(step.reads[0])), span_of(range_of(step.writes[0]))); });
      }
    }
  }

  void repeat(Index loop) {
    const Repetition& repetition = listing.repetition_of(loop);
    for (std::uint64_t trip = 0;; ++trip) {
      bool goes_on = trip < repetition.trips;
      if (!repetition.trips) {
        perform(loop, [&] { goes_on = repetition.goes_on(Context(*this, loop, trip)); });
      }
      if (!repetition.trips && trip == 0) {
        note_entry(loop, goes_on);
      }
      if (!goes_on) {
        return;
      }
      run_body(listing.steps[loop].loop, trip);
      for (const Index root : repetition.swaps) {
        std::swap(offsets[root], offsets[listing.arrays[root].partner]);
      }
    }
  }

  /// What a loop without a count has done in this run.
  struct OpenLoop {
    bool has_ever_run = false;
    bool has_just_run = false;
  };

  void note_entry(Index loop, bool makes_trip) {
    OpenLoop& entry = open_loops[loop];
    entry = {entry.has_ever_run || makes_trip, makes_trip};
    if (!makes_trip && listing.steps[loop].parent != 0) {
      // What it wrote in an earlier trip of the loops around it may be gone until those have ended.
      check_skipped(&OpenLoop::has_just_run, listing.steps[listing.lifted(loop, 0)].end, loop);
    }
  }

  /// The plan counted on a trip of each loop. Throws if a step before `end` would read what a skipped one left
  /// unwritten.
  void check_skipped(bool OpenLoop::* has_made_trip, Index end, Index last_loop = kNone) {
    SkippedLoops skipped{.end = end};
    for (const auto& [loop, entry] : open_loops) {
      if (!(entry.*has_made_trip) && loop <= last_loop) {
        skipped.loops.push_back(loop);
      }
    }
    if (skipped.loops.empty() || harmless_skips.contains(skipped)) {
      return;
    }
    try {
      check_contents(listing, skipped);
    } catch (const InvalidArgument& error) {
      fail("run: {} made no trip, and then {}", listing.step_name(skipped.loops.back()),
           std::string_view(error.what()).substr(std::string_view("plan: ").size()));
    }
    harmless_skips.insert(std::move(skipped));
  }

  template <class Work>
  void perform(Index step, const Work& work) {
    if (inspector) {
      inspector->watch(step, work);
    } else {
      work();
    }
  }

  Plan plan;
  const Planned& planned;
  const Listing& listing;
  std::optional<Buffer<std::byte>> owned;
  Span<std::byte> arena;
  /// The arena's, but for a while that of a recording.
  Device device;
  Mode mode;
  /// For each root, where it lies now.
  std::vector<Bytes> offsets;
  std::vector<bool> is_input, is_output;
  InputGuard guard;
  bool has_run = false;
  std::map<Index, OpenLoop> open_loops;
  std::set<SkippedLoops> harmless_skips;
  std::optional<Inspector> inspector;
  std::function<void()> launch_graph;
};

const Device& Context::device() const { return machine_->device; }

Span<std::byte> Context::find(AnyArray array, bool writes) const {
  const Listing& listing = machine_->listing;
  const Step& step = listing.steps[step_];
  const Index number = listing.number_of(array, step.name);
  if (!std::ranges::binary_search(writes ? step.writes : step.reads, number)) {
    fail("run: {} {} {}, which it did not declare", listing.step_name(step_), writes ? "writes" : "reads",
         listing.array_name(number));
  }
  return machine_->span_of(machine_->range_of(number));
}

Runner::Runner(const Device& device, const Plan& plan, Mode mode) {
  // What every allocation has.
  constexpr Bytes kGivenAlignment = 256;
  const Bytes alignment = plan.arena_alignment();
  const bool is_aligned = alignment <= kGivenAlignment && device.backend() != Backend::cpu;
  Buffer<std::byte> memory(device, plan.arena_bytes() + (is_aligned ? 0 : alignment - 1));
  const auto address = reinterpret_cast<std::uintptr_t>(memory.data());
  machine_ = std::make_unique<detail::Machine>(
      plan, memory.span().subspan(rounded_up(address, alignment) - address, plan.arena_bytes()), mode, true);
  machine_->owned = std::move(memory);
}

Runner::Runner(Span<std::byte> arena, const Plan& plan, Mode mode) {
  if (arena.size() < plan.arena_bytes() ||
      reinterpret_cast<std::uintptr_t>(arena.data()) % plan.arena_alignment() != 0) {
    fail("Runner: the arena must have {} bytes and be aligned to {}, got {} at {}", plan.arena_bytes(),
         plan.arena_alignment(), arena.size(), static_cast<void*>(arena.data()));
  }
  machine_ = std::make_unique<detail::Machine>(plan, arena.subspan(0, plan.arena_bytes()), mode, false);
}

Runner::~Runner() = default;
Runner::Runner(Runner&& other) noexcept = default;
Runner& Runner::operator=(Runner&& other) noexcept = default;

detail::Machine& Runner::machine() const {
  if (!machine_) {
    fail("Runner: it was moved from");
  }
  return *machine_;
}

void Runner::run() {
  detail::Machine& own = machine();
  const auto range_of = [&own](Index array) { return own.range_of(array); };
  own.guard.begin_run();
  own.has_run = false;
  if (own.mode == Mode::graph && own.arena.device().backend() == Backend::cuda) {
    if (!own.launch_graph) {
      own.launch_graph = record_graph(own.arena.device(), [&](const Device& recorded) { own.run_on(recorded); });
    }
    own.launch_graph();
  } else {
    if (own.mode == Mode::checked) {
      own.inspector.emplace(own.listing, own.arena, range_of);
    }
    own.run_on(own.arena.device());
  }
  own.guard.end_run(range_of);
  own.has_run = true;
}

Span<std::byte> Runner::find_input(AnyArray array) const {
  detail::Machine& own = machine();
  const Index number = own.listing.number_of(array, "input");
  if (!own.is_input[number]) {
    fail("Runner: {} is no input", own.listing.array_name(number));
  }
  own.guard.note_request(number);
  return own.arena.subspan(own.planned.offset_of(number), own.listing.arrays[number].range.size());
}

Span<std::byte> Runner::find_output(AnyArray array) const {
  const detail::Machine& own = machine();
  const Index number = own.listing.number_of(array, "output");
  if (!own.is_output[number] || !own.has_run) {
    fail("Runner: {} is no output{}", own.listing.array_name(number),
         own.is_output[number] ? " before a run has ended" : "");
  }
  own.guard.check_output(number, own.range_of(number));
  return own.arena.subspan(own.range_of(number).start, own.range_of(number).size());
}

}  // namespace warpdice::plan
