#include "plan/pack/coarse.hpp"

#include <ranges>
#include <tuple>

namespace warpdice::plan {

CoarseProblem::CoarseProblem(const Problem& fine, double skipped_share, std::uint64_t salt) : fine_size_(fine.size()) {
  constexpr int kMaxRounds = 32;
  std::vector<Clump> clumps;
  for (Index k = 0; k < fine.size(); ++k) {
    const Item& item = fine[k];
    const Slab& slab = fine.slabs_of(k).front();
    if (!item.fixed && item.slabs == 1 && slab.top - slab.bottom == item.size) {
      clumps.push_back({slab.lower, slab.upper, item.size, item.alignment, k});
    } else {
      problem_.add({k, item.size, item.alignment, item.fixed}, fine.slabs_of(k));
    }
  }
  for (int round = 0; round < kMaxRounds; ++round) {
    const std::size_t before = clumps.size();
    stack(clumps);
    chain(clumps, skipped_share, salt);
    if (clumps.size() == before) {
      break;
    }
  }
  for (const Clump& clump : clumps) {
    const Slab slab{clump.lower, clump.upper, 0, clump.size};
    problem_.add({clump.name, clump.size, clump.alignment}, {&slab, 1});
  }
  problem_.finish();
}

void CoarseProblem::stack(std::vector<Clump>& clumps) {
  const auto kind = [](const Clump& clump) { return std::tie(clump.lower, clump.upper, clump.alignment); };
  std::ranges::sort(clumps, {}, [&](const Clump& clump) { return std::pair(kind(clump), clump.name); });
  std::vector<Clump> stacks;
  for (const Clump& clump : clumps) {
    if (stacks.empty() || kind(stacks.back()) != kind(clump)) {
      stacks.push_back(clump);
    } else {
      const Bytes shift = rounded_up(stacks.back().size, clump.alignment);
      joins_.push_back({clump.name, stacks.back().name, shift});
      stacks.back().size = shift + clump.size;
    }
  }
  clumps = std::move(stacks);
}

void CoarseProblem::chain(std::vector<Clump>& clumps, double skipped_share, std::uint64_t salt) {
  const auto start = [](const Clump& clump) { return std::tuple(clump.size, clump.alignment, clump.lower); };
  std::ranges::sort(clumps, {}, [&](const Clump& clump) { return std::pair(start(clump), clump.upper); });
  std::vector<bool> is_taken(clumps.size());
  const auto heir_of = [&](const Clump& clump) -> const Clump* {
    if (Rng(salt + mixed(clump.size) + static_cast<std::uint64_t>(clump.upper)).unit() < skipped_share) {
      return nullptr;
    }
    // Those that start together are taken in order.
    const auto heirs =
        std::ranges::equal_range(clumps, std::tuple(clump.size, clump.alignment, clump.upper), {}, start);
    const auto place = [&](const Clump& other) { return static_cast<std::size_t>(&other - clumps.data()); };
    const auto heir =
        std::ranges::partition_point(heirs, [&](const Clump& other) -> bool { return is_taken[place(other)]; });
    if (heir == heirs.end()) {
      return nullptr;
    }
    is_taken[place(*heir)] = true;
    return &*heir;
  };
  std::vector<Clump> chains;
  for (std::size_t k = 0; k < clumps.size(); ++k) {
    if (!is_taken[k]) {
      Clump& whole = chains.emplace_back(clumps[k]);
      while (const Clump* const heir = heir_of(whole)) {
        joins_.push_back({heir->name, whole.name, 0});
        whole.upper = heir->upper;
      }
    }
  }
  clumps = std::move(chains);
}

Offsets CoarseProblem::refined(const Offsets& offsets) const {
  Offsets fine(fine_size_);
  for (Index k = 0; k < problem_.size(); ++k) {
    fine[problem_[k].source] = offsets[k];
  }
  for (const auto& join : std::views::reverse(joins_)) {
    fine[join.part] = fine[join.whole] + join.shift;
  }
  return fine;
}

}  // namespace warpdice::plan
