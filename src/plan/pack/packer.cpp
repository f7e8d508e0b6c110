#include "plan/pack/packer.hpp"

#include <bit>
#include <functional>
#include <utility>

#include "plan/pack/coarse.hpp"
#include "plan/pack/greedy.hpp"
#include "plan/pack/pair_search.hpp"
#include "plan/pack/skyline_search.hpp"

namespace warpdice::plan {
namespace {

/// The steps for one height in the first round. Each round doubles them.
constexpr std::uint64_t kFirstBudget = 1U << 18;

/// A search's time and memory grow with the square of its buffers.
constexpr Index kMaxSearchedBuffers = 4096;
constexpr std::uint64_t kStepsToCopy = 8;

std::uint64_t steps_to_place(Index buffers) { return std::uint64_t{buffers} * (buffers + kStepsToCopy); }

/// 1, 1, 2, 1, 1, 2, 4, ...: restarts that are never far from the best (Luby, Sinclair and Zuckerman 1993).
std::uint64_t luby(std::uint64_t turn) {
  while (!std::has_single_bit(turn + 1)) {
    turn -= std::bit_floor(turn) - 1;
  }
  return (turn + 1) / 2;
}

}  // namespace

Packer::Packer(const Problem& problem, Bytes enough)
    : problem_(problem),
      index_(problem),
      grain_(problem.grain()),
      lower_bound_(rounded_up(problem.lower_bound(), grain_)),
      offsets_(problem.size()) {
  for (Index k = 0, reach = 0; k < problem.size(); reach = std::max(reach, problem[k++].time.end)) {
    if (problem[k].time.first >= reach) {
      parts_.push_back({k, k, ~Bytes{0}});
    }
    ++parts_.back().end;
  }
  const bool has_hints = std::ranges::any_of(problem.items(), [](const Item& item) { return item.hint.has_value(); });
  const std::function<std::optional<Offsets>()> packers[] = {
      [&] { return has_hints ? first_fit(problem, true) : std::nullopt; },
      [&] { return fill_lowest(problem, Preference::longest); }, [&] { return first_fit(problem, false); },
      [&] { return fill_lowest(problem, Preference::largest_area); }};
  for (const auto& packer : packers) {
    if (const auto offsets = height() > std::max(enough, lower_bound_) ? packer() : std::nullopt) {
      keep_better(*offsets);
    }
  }
}

Bytes Packer::height() const { return parts_.empty() ? 0 : std::ranges::max(parts_, {}, &Part::height).height; }

Bytes Packer::height_of(const Part& part, const Offsets& offsets) const {
  Bytes height = 0;
  for (Index k = part.first; k < part.end; ++k) {
    height = std::max(height, offsets[k] + problem_[k].size);
  }
  return height;
}

void Packer::keep_better(const Offsets& offsets) {
  for (Part& part : parts_) {
    if (const Bytes height = height_of(part, offsets); height < part.height) {
      std::copy(offsets.begin() + part.first, offsets.begin() + part.end, offsets_.begin() + part.first);
      part.height = height;
    }
  }
}

void Packer::fit(Bytes capacity, Effort& effort) {
  for (std::uint64_t budget = kFirstBudget; lower_bound_ <= capacity && height() > capacity && !effort.is_spent();
       budget *= 2) {
    try_height(capacity / grain_ * grain_, budget, effort);
  }
}

/// The lower bound is often reached, so each round tries it first. Then it halves the range that is left.
void Packer::minimise(Effort& effort) {
  constexpr int kFailuresInRound = 4;
  for (std::uint64_t budget = kFirstBudget; lower_bound_ < height() && !effort.is_spent(); budget *= 2) {
    Bytes least = lower_bound_;
    int failures = 0;
    for (Bytes target = least; target < height() && failures < kFailuresInRound && !effort.is_spent();) {
      const Verdict verdict = try_height(target, budget, effort);
      failures += verdict == Verdict::unknown ? 1 : 0;
      least = verdict == Verdict::fits ? least : target + grain_;
      target = least + (std::max(height(), least) - least) / grain_ / 2 * grain_;
    }
  }
}

Verdict Packer::try_height(Bytes target, std::uint64_t budget, Effort& effort) {
  std::ranges::sort(parts_, std::greater(), [](const Part& part) { return std::pair(part.height, part.first); });
  effort.spend(problem_.size() / kStepsToCopy + parts_.size());
  for (auto part = parts_.begin(); part != parts_.end() && part->height > target; ++part) {
    const Index buffers = part->end - part->first;
    const bool is_small = buffers <= kMaxSearchedBuffers && steps_to_place(buffers) <= 4 * budget;
    const Verdict verdict =
        is_small ? solve_whole(*part, target, budget, effort) : repack(*part, target, budget, effort);
    part->height = height_of(*part, offsets_);
    if (verdict != Verdict::fits) {
      lower_bound_ = verdict == Verdict::impossible ? target + grain_ : lower_bound_;
      return verdict;
    }
  }
  return Verdict::fits;
}

Verdict Packer::solve_whole(const Part& part, Bytes target, std::uint64_t budget, Effort& effort) {
  Problem whole;
  for (Index k = part.first; k < part.end; ++k) {
    whole.add({k, problem_[k].size, problem_[k].alignment, problem_[k].fixed}, problem_.slabs_of(k));
  }
  whole.finish();
  return solve(whole, target, budget, effort);
}

/// Improves a part that is too large to search, by repacking the neighbourhood of each buffer above the target.
Verdict Packer::repack(const Part& part, Bytes target, std::uint64_t budget, Effort& effort) {
  constexpr Index kFirstMargin = 8;
  std::vector<std::pair<Bytes, Index>> tops;
  for (Index k = part.first; k < part.end; ++k) {
    if (const Bytes top = offsets_[k] + problem_[k].size; top > target) {
      tops.emplace_back(top, k);
    }
  }
  std::ranges::sort(tops, std::greater());
  for (const auto& [top, buffer] : tops) {
    Effort trying(4 * budget, effort);
    for (Index margin = kFirstMargin; offsets_[buffer] + problem_[buffer].size > target; margin *= 2) {
      if (!repack_around(buffer, margin, target, budget, trying)) {
        return Verdict::unknown;
      }
    }
  }
  return Verdict::fits;
}

/// Buffers that reach beyond the margin stay where they are. False if a wider margin is not worth trying.
bool Packer::repack_around(Index buffer, Index margin, Bytes target, std::uint64_t budget, Effort& effort) {
  const Stretch time = problem_[buffer].time;
  const Stretch window{time.first - std::min(time.first, margin), time.end + margin};
  std::vector<Index> near;
  index_.for_each_meeting(window, [&](Index k) { near.push_back(k); });
  if (!effort.spend(near.size()) || near.size() > kMaxSearchedBuffers || margin > problem_.sections() * 2) {
    return false;
  }
  Problem around;
  for (const Index k : near) {
    const Item& item = problem_[k];
    if (item.time.first >= window.first && item.time.end <= window.end) {
      around.add({k, item.size, item.alignment, item.fixed}, problem_.slabs_of(k));
    } else if (offsets_[k] < target) {
      // It is an obstacle only up to the target, and for its whole lifetime.
      const Bytes size = std::min(item.size, target - offsets_[k]);
      const Slab hull{problem_.slabs_of(k).front().lower, problem_.slabs_of(k).back().upper, 0, size};
      around.add({k, size, item.alignment, offsets_[k]}, {&hull, 1});
    }
  }
  around.finish();
  solve(around, target, std::min(budget, 4 * steps_to_place(around.size())), effort);
  return true;
}

/// Many short searches of coarser problems, to find a packing soon; then one long and exact one, which can also refute.
/// Keeps the packing, if there is one.
Verdict Packer::solve(const Problem& problem, Bytes target, std::uint64_t budget, Effort& effort) {
  constexpr double kMaxSkipProbability = 0.3;
  Offsets offsets;
  Verdict verdict = Verdict::unknown;
  const auto search_exactly = [&](std::uint64_t steps) {
    Effort exact(steps, effort);
    verdict = problem.has_windows() ? search_pairs(problem, target, exact, offsets)
                                    : search_skyline(problem, target, ++searches_, exact, offsets);
  };
  // A small problem is most often refuted in far fewer steps than the guessing would waste on it.
  constexpr std::uint64_t kMinFirstSteps = 1U << 13;
  search_exactly(std::min(budget / 8, std::max(2 * steps_to_place(problem.size()), kMinFirstSteps)));
  Effort guessing(budget, effort);
  for (std::uint64_t turn = 1; verdict == Verdict::unknown && guessing.spend(kStepsToCopy * problem.size()); ++turn) {
    Random rng(++searches_);
    const double skip_probability = turn % 2 == 1 ? 0 : kMaxSkipProbability * rng.unit();
    const CoarseProblem coarse(problem, skip_probability, rng.word());
    Effort guess(2 * luby(turn) * steps_to_place(coarse.problem().size()), guessing);
    if (search_skyline(coarse.problem(), target, rng.word(), guess, offsets) == Verdict::fits) {
      offsets = coarse.refined(offsets);
      verdict = Verdict::fits;
    }
  }
  if (verdict == Verdict::unknown) {
    search_exactly(budget / 2);
  }
  for (Index k = 0; verdict == Verdict::fits && k < problem.size(); ++k) {
    offsets_[problem[k].source] = offsets[k];
  }
  return verdict;
}

}  // namespace warpdice::plan
