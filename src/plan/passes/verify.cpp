// Checks a plan without any of the passes: it runs the program on symbols, once as written with room for everything and
// once as planned, and compares what each statement finds in its arrays.
#include <fmt/format.h>

#include <map>
#include <utility>

#include "plan/layout.hpp"

namespace warpdice::plan {
namespace {

/// Byte k of a write holds the symbol (the write's number + k).
class SymbolicMemory {
 public:
  void write(Range range, std::uint64_t first_symbol) {
    if (range.size() > 0) {
      const auto end = split(range.end);
      runs_.erase(split(range.start), end);
      runs_.emplace_hint(end, range.start, first_symbol - range.start);
    }
  }

  void forget(Range range) { write(range, range.start + kNothing); }

  void copy(Range from, Bytes to) {
    std::vector<std::pair<Range, std::uint64_t>> pieces;
    for_each_run(from, [&](Range piece, std::optional<std::uint64_t> base) {
      pieces.emplace_back(piece.shifted(to - from.start), base.value_or(kNothing));
    });
    for (const auto& [piece, base] : pieces) {
      write(piece, piece.start + (base == kNothing ? kNothing : base + from.start - to));
    }
  }

  /// Hashes the symbols in a range, whatever its address. Returns nothing if some bytes were never written.
  [[nodiscard]] std::optional<std::uint64_t> digest(Range range) const {
    std::uint64_t sum = 0;
    bool is_whole = true;
    for_each_run(range, [&](Range piece, std::optional<std::uint64_t> base) {
      is_whole &= base.has_value();
      sum +=
          mixed(base.value_or(0) + range.start) * (mixed(piece.end - range.start) - mixed(piece.start - range.start));
    });
    return is_whole ? std::optional(sum) : std::nullopt;
  }

 private:
  static constexpr std::uint64_t kNothing = 0;
  /// From each address to the next, a byte's symbol is the value plus its address.
  using Runs = std::map<Bytes, std::uint64_t>;

  Runs::iterator split(Bytes address) {
    const auto next = runs_.upper_bound(address);
    return runs_.try_emplace(next, address, std::prev(next)->second);
  }

  template <class Visit>
  void for_each_run(Range range, const Visit& visit) const {
    for (auto next = runs_.upper_bound(range.start); range.size() > 0; ++next) {
      const std::uint64_t base = std::prev(next)->second;
      const Range piece{range.start, next == runs_.end() ? range.end : std::min(range.end, next->first)};
      visit(piece, base == kNothing ? std::nullopt : std::optional(base));
      range.start = piece.end;
    }
  }

  Runs runs_{{0, kNothing}};
};

/// What a step found in an array, in one of its runs.
struct Finding {
  Index step, array;
  /// Its number among the step's findings. A statement that runs again must find the same again, under the same
  /// numbers.
  std::size_t number;
  std::optional<std::uint64_t> digest;
};

class Simulation {
 public:
  /// `unknown_trips` stands for the counts that are not known.
  Simulation(const Listing& listing, const Layout& layout, std::uint64_t unknown_trips)
      : listing_(listing),
        layout_(layout),
        bodies_(layout.schedule.bodies),
        unknown_trips_(unknown_trips),
        histories_(listing.steps.size() + 1) {
    for (Index array = 0; array < listing.arrays.size(); ++array) {
      addresses_.push_back(layout.places[listing.root_of(array).storage].offset);
    }
    run(0, ++trips_);
    look(listing.step_count(), listing.outputs);
  }

  /// Returns the findings of each step, in order of time.
  [[nodiscard]] Lists<Finding> findings() const {
    return Lists<Finding>::sorted_into(listing_.steps.size() + 1, [&](const auto& put) {
      std::ranges::for_each(findings_, [&](const Finding& finding) { put(finding.step, finding); });
    });
  }

 private:
  /// Of a step. Runs within one trip count as one.
  struct History {
    std::uint64_t runs = 0;
    std::uint64_t trip = 0;
    std::size_t findings = 0;
    std::size_t findings_before = 0;
  };

  [[nodiscard]] Range range_of(Index array) const {
    return listing_.arrays[array].range.shifted(addresses_[listing_.arrays[array].root]);
  }

  void look(Index step, const std::vector<Index>& arrays) {
    for (const Index array : arrays) {
      findings_.push_back({step, array, histories_[step].findings++, memory_.digest(range_of(array))});
    }
  }

  /// Whether the step's result lies at the start of a read that it may overwrite.
  [[nodiscard]] bool is_given_up(const Step& step, Index read) const {
    return std::ranges::binary_search(step.may_overwrite, read) &&
           range_of(step.result).start == range_of(read).start && range_of(step.result).end <= range_of(read).end;
  }

  /// `trip` tells this trip of the step's loop from all other trips of all loops.
  void run(Index number, std::uint64_t trip) {
    const Step& step = listing_.steps[number];
    History& history = histories_[number];
    if (std::exchange(history.trip, trip) == trip) {
      --history.runs;
      history.findings = history.findings_before;
    }
    history.findings_before = history.findings;
    const std::uint64_t earlier_runs = history.runs++;
    look(number, step.reads);
    if (step.kind == Kind::copy) {
      memory_.copy(range_of(step.reads[0]), range_of(step.writes[0]).start);
    } else {
      for (const Index array : step.writes) {
        memory_.write(range_of(array), mixed(mixed(mixed(number + 1) + earlier_runs) + array));
      }
    }
    // Arrays of one statement that overlap show here.
    for (const Index array : step.reads) {
      if (is_given_up(step, array)) {
        ++history.findings;
      } else {
        look(number, {array});
      }
    }
    look(number, step.writes);
    if (step.kind == Kind::loop) {
      repeat(number, earlier_runs < full_visits_);
    }
  }

  /// The third trip sees what the second, with its buffers swapped, destroyed. After that only the parity of a count
  /// matters. Late visits run one trip, so that deep nests cost little.
  void repeat(Index loop, bool is_in_full) {
    const std::uint64_t count = count_of(loop);
    const std::uint64_t trips = std::min(count, is_in_full ? 4 - count % 2 : 1);
    for (std::uint64_t trip = 0; trip < trips; ++trip) {
      const std::uint64_t identity = ++trips_;
      for (Index position = 0; const Index step : bodies_[listing_.steps[loop].loop]) {
        for (const Layout::Move& move : layout_.moves_at(listing_.steps[loop].loop, position++)) {
          addresses_[move.root] = move.place.offset;
        }
        run(step, identity);
      }
      swap_pairs(loop);
      look(loop, listing_.steps[loop].reads);
    }
    if (!is_in_full && trips < count) {
      skip_trips(loop, (count - trips) % 2 == 1);
    }
  }

  /// Skips trips of a loop, after which the contents of its double buffers are unknown.
  void skip_trips(Index loop, bool are_odd) {
    for (const Index step : bodies_[listing_.steps[loop].loop]) {
      if (listing_.steps[step].kind == Kind::loop) {
        skip_trips(step, are_odd && count_of(step) % 2 == 1);
      }
    }
    for (const Index root : listing_.repetition_of(loop).swaps) {
      memory_.forget(range_of(root));
      memory_.forget(range_of(listing_.arrays[root].partner));
    }
    if (are_odd) {
      swap_pairs(loop);
    }
  }

  void swap_pairs(Index loop) {
    for (const Index root : listing_.repetition_of(loop).swaps) {
      std::swap(addresses_[root], addresses_[listing_.arrays[root].partner]);
    }
  }

  [[nodiscard]] std::uint64_t count_of(Index loop) const {
    return listing_.repetition_of(loop).trips.value_or(unknown_trips_);
  }

  const Listing& listing_;
  const Layout& layout_;
  const std::vector<std::vector<Index>>& bodies_;
  std::uint64_t unknown_trips_;
  /// 64 are all the visits to a loop inside three others.
  std::uint64_t full_visits_ = std::clamp<std::uint64_t>((1U << 20) / listing_.steps.size(), 4, 64);
  std::vector<Bytes> addresses_;
  std::vector<History> histories_;
  std::uint64_t trips_ = 0;
  SymbolicMemory memory_;
  std::vector<Finding> findings_;
};

std::string fault_of_order(const Listing& listing, const Layout& layout) {
  std::vector<Index> count(listing.steps.size());
  for (Index loop = 0; loop < listing.loops.size(); ++loop) {
    for (const Index step : layout.schedule.bodies[loop]) {
      if (listing.steps[listing.steps[step].parent].loop != loop) {
        return fmt::format("{} is not in its loop", listing.step_name(step));
      }
      ++count[step];
    }
  }
  for (Index step = 1; step < listing.step_count(); ++step) {
    const bool is_removed = listing.steps[step].kind == Kind::copy && std::ranges::binary_search(layout.removed, step);
    if (is_removed ? count[step] != 0 : count[step] == 0 || (count[step] > 1 && !listing.steps[step].cost)) {
      return fmt::format("{} is in the order {} times", listing.step_name(step), count[step]);
    }
  }
  for (const std::vector<Index>& body : layout.schedule.bodies) {
    for (Index last = 0; const Index step : body) {
      if (listing.steps[step].has_effects && std::exchange(last, step) > step) {
        return fmt::format("{} is not pure, and has left its order", listing.step_name(step));
      }
    }
  }
  return "";
}

std::string fault_of_places(const Listing& listing, const Layout& layout) {
  std::vector<Index> used = listing.outputs;
  for (Index number = 0; number < listing.step_count(); ++number) {
    const Step& step = listing.steps[number];
    if (!std::ranges::binary_search(layout.removed, number)) {
      used.insert(used.end(), step.reads.begin(), step.reads.end());
      used.insert(used.end(), step.writes.begin(), step.writes.end());
    }
  }
  std::vector<std::pair<Index, Bytes>> places;
  std::ranges::for_each(
      used, [&](Index array) { places.emplace_back(array, layout.places[listing.root_of(array).storage].offset); });
  for (const auto& [position, moves] : layout.moves) {
    std::ranges::for_each(moves, [&](const Layout::Move& move) { places.emplace_back(move.root, move.place.offset); });
  }
  for (const auto& [array, offset] : places) {
    const Declared& root = listing.root_of(array);
    if (offset % listing.storages[root.storage].alignment != 0 || offset + root.range.end > layout.bytes) {
      return fmt::format("{} is not aligned, or not in the arena", listing.array_name(array));
    }
  }
  return "";
}

std::string fault_of_runs(const Listing& listing, const Layout& layout, std::uint64_t unknown_trips) {
  Layout apart{.schedule = {.bodies = std::vector<std::vector<Index>>(listing.loops.size())}, .removed = {}};
  for (Index step = 1; step < listing.step_count(); ++step) {
    apart.schedule.bodies[listing.steps[listing.steps[step].parent].loop].push_back(step);
  }
  for (const Storage& storage : listing.storages) {
    apart.places.push_back({std::exchange(apart.bytes, apart.bytes + storage.bytes), 0, 0});
  }
  const Lists<Finding> expected = Simulation(listing, apart, unknown_trips).findings();
  const Lists<Finding> found = Simulation(listing, layout, unknown_trips).findings();
  for (Index step = 0; step < found.size(); ++step) {
    for (const Finding& finding : found[step]) {
      const auto wanted = std::ranges::lower_bound(expected[step], finding.number, {}, &Finding::number);
      if (wanted != expected[step].end() && wanted->number == finding.number && wanted->digest &&
          wanted->digest != finding.digest) {
        return fmt::format("{} would find other data in {}", listing.step_name(step),
                           listing.array_name(finding.array));
      }
    }
  }
  return "";
}

}  // namespace

std::string fault_of(const Listing& listing, const Layout& layout) {
  std::string fault = fault_of_order(listing, layout);
  fault = fault.empty() ? fault_of_places(listing, layout) : fault;
  const bool has_unknown_counts =
      std::ranges::any_of(listing.loops, [](const Repetition& loop) { return !loop.trips; });
  for (std::uint64_t trips = has_unknown_counts ? 3 : 1; trips > 0 && fault.empty(); --trips) {
    fault = fault_of_runs(listing, layout, trips);
  }
  return fault;
}

}  // namespace warpdice::plan
