#include "plan/pack/coarse.hpp"

#include <ranges>
#include <tuple>

namespace warpdice::plan {

CoarseProblem::CoarseProblem(const Problem& fine, double skip_probability, std::uint64_t salt)
    : fine_size_(fine.size()) {
  constexpr int kMaxRounds = 32;
  std::vector<Cluster> clusters;
  for (Index k = 0; k < fine.size(); ++k) {
    const Item& item = fine[k];
    const Slab& slab = fine.slabs_of(k).front();
    if (!item.fixed && item.slabs == 1 && slab.top - slab.bottom == item.size) {
      clusters.push_back({slab.lower, slab.upper, item.size, item.alignment, k});
    } else {
      problem_.add({k, item.size, item.alignment, item.fixed}, fine.slabs_of(k));
    }
  }
  for (int round = 0; round < kMaxRounds; ++round) {
    const std::size_t before = clusters.size();
    stack(clusters);
    chain(clusters, skip_probability, salt);
    if (clusters.size() == before) {
      break;
    }
  }
  for (const Cluster& cluster : clusters) {
    const Slab slab{cluster.lower, cluster.upper, 0, cluster.size};
    problem_.add({cluster.name, cluster.size, cluster.alignment}, {&slab, 1});
  }
  problem_.finish();
}

void CoarseProblem::stack(std::vector<Cluster>& clusters) {
  const auto kind = [](const Cluster& cluster) { return std::tie(cluster.lower, cluster.upper, cluster.alignment); };
  std::ranges::sort(clusters, {}, [&](const Cluster& cluster) { return std::pair(kind(cluster), cluster.name); });
  std::vector<Cluster> stacks;
  for (const Cluster& cluster : clusters) {
    if (stacks.empty() || kind(stacks.back()) != kind(cluster)) {
      stacks.push_back(cluster);
    } else {
      const Bytes shift = rounded_up(stacks.back().size, cluster.alignment);
      joins_.push_back({cluster.name, stacks.back().name, shift});
      stacks.back().size = shift + cluster.size;
    }
  }
  clusters = std::move(stacks);
}

void CoarseProblem::chain(std::vector<Cluster>& clusters, double skip_probability, std::uint64_t salt) {
  const auto start = [](const Cluster& cluster) { return std::tuple(cluster.size, cluster.alignment, cluster.lower); };
  std::ranges::sort(clusters, {}, [&](const Cluster& cluster) { return std::pair(start(cluster), cluster.upper); });
  std::vector<bool> is_taken(clusters.size());
  const auto heir_of = [&](const Cluster& cluster) -> const Cluster* {
    if (Random(salt + mixed(cluster.size) + static_cast<std::uint64_t>(cluster.upper)).unit() < skip_probability) {
      return nullptr;
    }
    // Those that start together are taken in order.
    const auto heirs =
        std::ranges::equal_range(clusters, std::tuple(cluster.size, cluster.alignment, cluster.upper), {}, start);
    const auto place = [&](const Cluster& other) { return static_cast<std::size_t>(&other - clusters.data()); };
    const auto heir =
        std::ranges::partition_point(heirs, [&](const Cluster& other) -> bool { return is_taken[place(other)]; });
    if (heir == heirs.end()) {
      return nullptr;
    }
    is_taken[place(*heir)] = true;
    return &*heir;
  };
  std::vector<Cluster> chains;
  for (std::size_t k = 0; k < clusters.size(); ++k) {
    if (!is_taken[k]) {
      Cluster& whole = chains.emplace_back(clusters[k]);
      while (const Cluster* const heir = heir_of(whole)) {
        joins_.push_back({heir->name, whole.name, 0});
        whole.upper = heir->upper;
      }
    }
  }
  clusters = std::move(chains);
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
