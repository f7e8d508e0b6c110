#include "plan/pack/skyline_search.hpp"

#include <cmath>
#include <functional>
#include <numeric>
#include <unordered_set>
#include <utility>

namespace warpdice::plan {
namespace {

class SkylineSearch {
 public:
  SkylineSearch(const Problem& problem, Bytes capacity, std::uint64_t seed, Effort& effort);

  Verdict run();
  [[nodiscard]] const Offsets& offsets() const { return low_; }

 private:
  /// Buffers that are not placed, by their first sections. No others can affect them.
  using Group = std::span<const Index>;

  struct Change {
    Index buffer;
    Bytes low;
    bool is_resting;
  };

  void rank_buffers(Random rng);
  Verdict solve_apart(Group buffers);
  Verdict solve(Group group);
  Verdict place_and_solve(Group group, Index buffer);
  bool settle(Group group, Stretch sections);
  bool find_floors(Group group, Stretch sections);
  [[nodiscard]] bool is_lowest(Index buffer) const;
  [[nodiscard]] Bytes lowest_top_near(Group group, Index buffer, Stretch sections) const;
  Index choose(Group group, Stretch sections);
  [[nodiscard]] int snugness(Index buffer, Stretch sections) const;
  void rule_out(Group group, Index buffer);
  void raise(Index buffer, Bytes low, bool is_resting);
  void undo_to(std::size_t changes);
  [[nodiscard]] std::uint64_t hash_of(Group group) const;

  const Problem& problem_;
  Bytes capacity_;
  Effort& effort_;

  /// For each buffer: its size with the padding that it forces, the bound, whether it would rest on something there,
  /// and how early it is tried.
  std::vector<Bytes> padded_size_, low_;
  std::vector<std::uint8_t> is_resting_;
  std::vector<double> rank_;
  double worth_of_snugness_ = 0;
  std::vector<Change> trail_;

  /// For each section: the lowest bound, the bytes to place, where that floor's height ends, and the lowest buffers.
  std::vector<Bytes> floor_, load_;
  std::vector<Index> level_end_, choices_;
  std::vector<Index> sorted_;

  std::unordered_set<std::uint64_t> dead_ends_;
};

SkylineSearch::SkylineSearch(const Problem& problem, Bytes capacity, std::uint64_t seed, Effort& effort)
    : problem_(problem),
      capacity_(capacity),
      effort_(effort),
      is_resting_(problem.size(), 1),
      floor_(problem.sections()),
      load_(problem.sections()),
      level_end_(problem.sections()),
      choices_(problem.sections()) {
  for (const Item& item : problem.items()) {
    padded_size_.push_back(rounded_up(item.size, problem.common_alignment()));
    low_.push_back(item.fixed.value_or(0));
  }
  rank_buffers(Random(seed));
}

Verdict SkylineSearch::run() {
  std::vector<Index> all(problem_.size());
  std::iota(all.begin(), all.end(), 0);
  return solve_apart(all);
}

/// Long and large buffers are the hardest to find room for, and so are those in crowded sections. No one weighing of
/// these suits every problem, so each search draws its own.
void SkylineSearch::rank_buffers(Random rng) {
  const double of_size = rng.unit() * rng.unit();
  const double of_crowd = rng.unit() < 0.5 ? 0 : std::pow(1000, rng.unit()) / static_cast<double>(capacity_);
  const double noise = rng.unit();
  worth_of_snugness_ = 2 * rng.unit();
  const std::vector<Bytes> loads = problem_.loads();
  for (const Item& item : problem_.items()) {
    const Bytes crowd = std::ranges::max(std::span(loads).subspan(item.time.first, item.time.length()));
    rank_.push_back((1 - of_size) * std::log(item.time.length()) + of_size * std::log(item.size) +
                    of_crowd * static_cast<double>(crowd) + noise * rng.unit());
  }
}

void SkylineSearch::raise(Index buffer, Bytes low, bool is_resting) {
  trail_.push_back({buffer, low_[buffer], is_resting_[buffer] != 0});
  low_[buffer] = low;
  is_resting_[buffer] = is_resting ? 1 : 0;
}

void SkylineSearch::undo_to(std::size_t changes) {
  for (; trail_.size() > changes; trail_.pop_back()) {
    low_[trail_.back().buffer] = trail_.back().low;
    is_resting_[trail_.back().buffer] = trail_.back().is_resting ? 1 : 0;
  }
}

std::uint64_t SkylineSearch::hash_of(Group group) const {
  std::uint64_t hash = 0;
  for (const Index buffer : group) {
    hash += mixed(mixed(2 * buffer + is_resting_[buffer] + 1) + low_[buffer]);
  }
  return hash;
}

/// False if a section overflows: the buffers from any bound up must fit between that bound and the capacity.
bool SkylineSearch::find_floors(Group group, Stretch sections) {
  constexpr Index kSectionsInStep = 32;
  const Bytes ceiling = rounded_up(capacity_, problem_.common_alignment());
  sorted_.assign(group.begin(), group.end());
  std::ranges::sort(sorted_, std::greater(), [&](Index buffer) { return low_[buffer]; });
  std::fill_n(&load_[sections.first], sections.length(), 0);
  std::uint64_t covered = 0;
  const auto fits = [&](Index buffer) {
    const Bytes low = low_[buffer];
    const Bytes padded_size = padded_size_[buffer];
    Bytes overflow = 0;
    for (const Slab& slab : problem_.slabs_of(buffer)) {
      for (std::size_t section = slab.time.first; section < slab.time.end; ++section) {
        floor_[section] = low;
        overflow |= ceiling - low - (load_[section] += padded_size);
      }
      covered += slab.time.length();
    }
    const Item& item = problem_[buffer];
    return overflow >> 63 == 0 && low + item.size <= capacity_ && low == item.fixed.value_or(low);
  };
  const bool all_fit = std::ranges::all_of(sorted_, fits);
  effort_.spend(group.size() + covered / kSectionsInStep);
  for (Index section = sections.end; all_fit && section-- > sections.first;) {
    const bool goes_on = section + 1 < sections.end && floor_[section + 1] == floor_[section];
    level_end_[section] = goes_on ? level_end_[section + 1] : section + 1;
  }
  return all_fit;
}

/// Whether no buffer that it meets has a lower bound.
bool SkylineSearch::is_lowest(Index buffer) const {
  return std::ranges::all_of(problem_.slabs_of(buffer), [&](const Slab& slab) {
    return floor_[slab.time.first] == low_[buffer] && level_end_[slab.time.first] >= slab.time.end;
  });
}

/// Bounds the offset of a lowest buffer that lies on unplaced ones. The bottom one of those rests here, or begins
/// higher.
Bytes SkylineSearch::lowest_top_near(Group group, Index buffer, Stretch sections) const {
  const Bytes level = low_[buffer];
  Stretch near = sections;
  if (!problem_.has_gaps()) {
    near = {problem_[buffer].time.first, level_end_[problem_[buffer].time.first]};
    while (near.first > sections.first && floor_[near.first - 1] == level) {
      --near.first;
    }
  }
  Bytes top = capacity_;
  for (const Index other : group) {
    const bool may_bear =
        low_[other] > level || (low_[other] == level && (is_resting_[other] != 0 || !is_lowest(other)));
    if (may_bear && problem_[other].time.meets(near)) {
      top = std::min(top, low_[other] + padded_size_[other]);
    }
  }
  return top;
}

/// Lifts the lowest buffers that have nothing to rest on. False if the group cannot fit.
bool SkylineSearch::settle(Group group, Stretch sections) {
  std::vector<std::pair<Index, Bytes>> lifts;
  do {
    for (const auto& [buffer, low] : lifts) {
      raise(buffer, low, false);
    }
    lifts.clear();
    if (!find_floors(group, sections)) {
      return false;
    }
    std::pair<Index, Bytes> known{kNone, 0};
    Bytes top = 0;
    for (const Index buffer : group) {
      if (is_resting_[buffer] == 0 && is_lowest(buffer)) {
        const std::pair level(level_end_[problem_[buffer].time.first], low_[buffer]);
        top = std::exchange(known, level) == level ? top : lowest_top_near(group, buffer, sections);
        lifts.emplace_back(buffer, problem_[buffer].aligned(top));
      }
    }
  } while (!lifts.empty() && !effort_.is_spent());
  return true;
}

/// How many corners of the skyline it would fill, or steps it would level.
int SkylineSearch::snugness(Index buffer, Stretch sections) const {
  const Stretch time = problem_[buffer].time;
  const auto beside = [&](bool is_edge, Index section) {
    return is_edge ? 1
                   : int{floor_[section] != low_[buffer]} + int{floor_[section] == low_[buffer] + padded_size_[buffer]};
  };
  return beside(time.first == sections.first, time.first - 1) + beside(time.end == sections.end, time.end);
}

/// A lowest buffer, in the section with the lowest floor and then the fewest choices.
Index SkylineSearch::choose(Group group, Stretch sections) {
  std::fill_n(&choices_[sections.first], sections.length(), 0);
  sorted_.clear();
  for (const Index buffer : group) {
    if (is_lowest(buffer)) {
      sorted_.push_back(buffer);
      for (const Slab& slab : problem_.slabs_of(buffer)) {
        std::for_each_n(&choices_[slab.time.first], slab.time.length(), [](Index& count) { ++count; });
      }
    }
  }
  const auto ease = [&](Index section) {
    const bool has_spare = floor_[section] + load_[section] < capacity_;
    return std::tuple(choices_[section] == 0, floor_[section], choices_[section] + (has_spare ? 1 : 0),
                      ~load_[section]);
  };
  Index tightest = sections.first;
  for (Index section = sections.first; section < sections.end; ++section) {
    tightest = ease(section) < ease(tightest) ? section : tightest;
  }
  return std::ranges::max(sorted_, {}, [&](Index buffer) {
    const bool is_there = problem_[buffer].time.meets({tightest, tightest + 1});
    return std::pair(is_there, is_there ? rank_[buffer] + worth_of_snugness_ * snugness(buffer, sections) : 0);
  });
}

/// Records that the buffer does not lie at its bound, and so neither does an identical one.
void SkylineSearch::rule_out(Group group, Index buffer) {
  const Item& item = problem_[buffer];
  for (const Index other : group) {
    const Item& twin = problem_[other];
    const bool is_twin =
        twin.size == item.size && twin.alignment == item.alignment && !twin.fixed && !item.fixed &&
        low_[other] == low_[buffer] &&
        std::ranges::equal(problem_.slabs_of(other), problem_.slabs_of(buffer), {}, &Slab::time, &Slab::time);
    if (other == buffer || is_twin) {
      raise(other, low_[other], false);
    }
  }
}

Verdict SkylineSearch::place_and_solve(Group group, Index buffer) {
  const Bytes top = low_[buffer] + padded_size_[buffer];
  std::vector<Index> rest;
  rest.reserve(group.size());
  for (const Index other : group) {
    if (other != buffer) {
      rest.push_back(other);
      if (problem_.meet(buffer, other) && problem_[other].aligned(top) >= low_[other]) {
        raise(other, problem_[other].aligned(top), true);
      }
    }
  }
  return solve_apart(rest);
}

/// Splits the buffers into groups whose lifetimes do not overlap, and solves each.
Verdict SkylineSearch::solve_apart(Group buffers) {
  std::vector<Group> groups;
  for (std::size_t first = 0, end = 0; first < buffers.size(); first = end) {
    Index reach = problem_[buffers[first]].time.end;
    for (end = first + 1; end < buffers.size() && problem_[buffers[end]].time.first < reach; ++end) {
      reach = std::max(reach, problem_[buffers[end]].time.end);
    }
    groups.push_back(buffers.subspan(first, end - first));
  }
  std::ranges::sort(groups, {}, [](Group group) { return std::pair(group.size(), group.front()); });
  for (const Group group : groups) {
    if (const Verdict verdict = solve(group); verdict != Verdict::fits) {
      return verdict;
    }
  }
  return Verdict::fits;
}

Verdict SkylineSearch::solve(Group group) {
  constexpr std::size_t kMaxDeadEnds = 1U << 22;
  Stretch sections = problem_[group.front()].time;
  for (const Index buffer : group) {
    sections.end = std::max(sections.end, problem_[buffer].time.end);
  }
  const std::uint64_t hash = hash_of(group);
  if (dead_ends_.contains(hash)) {
    return Verdict::impossible;
  }
  bool has_branched = false;
  for (; settle(group, sections); has_branched = true) {
    if (effort_.is_spent()) {
      return Verdict::unknown;
    }
    const Index buffer = choose(group, sections);
    const std::size_t changes = trail_.size();
    if (const Verdict verdict = place_and_solve(group, buffer); verdict != Verdict::impossible) {
      return verdict;
    }
    undo_to(changes);
    rule_out(group, buffer);
  }
  if (has_branched) {
    if (dead_ends_.size() == kMaxDeadEnds) {
      dead_ends_.clear();
    }
    dead_ends_.insert(hash);
  }
  return Verdict::impossible;
}

}  // namespace

Verdict search_skyline(const Problem& problem, Bytes capacity, std::uint64_t seed, Effort& effort, Offsets& offsets) {
  SkylineSearch search(problem, capacity, seed, effort);
  const Verdict verdict = search.run();
  if (verdict == Verdict::fits) {
    offsets = search.offsets();
  }
  return verdict;
}

}  // namespace warpdice::plan
