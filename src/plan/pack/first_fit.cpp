#include <numeric>
#include <tuple>

#include "plan/pack/greedy.hpp"

namespace warpdice::plan {
namespace {

/// Offsets in [first, end) would overlap something.
struct Barred {
  Bytes first, end;
};

bool is_sparse(const Problem& problem) {
  constexpr std::uint64_t kPairsForAny = 1U << 23;
  constexpr std::uint64_t kPairsForEach = 32;
  std::vector<std::uint64_t> slabs_before(problem.sections() + 1);
  for (const Item& item : problem.items()) {
    slabs_before[item.time.first + 1] += item.slabs;
  }
  std::partial_sum(slabs_before.begin(), slabs_before.end(), slabs_before.begin());
  std::uint64_t pairs = 0;
  std::uint64_t passed = 0;
  for (const Item& item : problem.items()) {
    passed += item.slabs;
    pairs += item.slabs * (slabs_before[item.time.end] - passed);
  }
  return pairs <= kPairsForAny + kPairsForEach * problem.size();
}

void bar(const Problem& problem, Index item, Index other, Bytes other_offset, std::vector<Barred>& barred) {
  for (const Slab& own : problem.slabs_of(item)) {
    for (const Slab& slab : problem.slabs_of(other)) {
      const Bytes bottom = other_offset + slab.bottom;
      const Bytes top = other_offset + slab.top;
      if (own.time.meets(slab.time) && top > own.bottom) {
        barred.push_back({bottom < own.top ? 0 : bottom - own.top + 1, top - own.bottom});
      }
    }
  }
}

/// The first free offset from `lowest` up.
Bytes first_free(const Item& item, Bytes lowest, std::span<const Barred> barred) {
  Bytes offset = item.aligned(lowest);
  for (const Barred& range : barred) {
    if (range.first > offset) {
      break;
    }
    offset = range.end > offset ? item.aligned(range.end) : offset;
  }
  return offset;
}

}  // namespace

std::optional<Offsets> first_fit(const Problem& problem, bool follows_hints) {
  if (!is_sparse(problem)) {
    return std::nullopt;
  }
  std::vector<std::tuple<int, Bytes, Index>> turns;
  for (Index k = 0; k < problem.size(); ++k) {
    const Item& item = problem[k];
    turns.emplace_back(item.fixed ? 0 : (follows_hints && item.hint ? 1 : 2), ~item.size, k);
  }
  std::ranges::sort(turns);

  constexpr Bytes kUnplaced = ~Bytes{0};
  const TimeIndex index(problem);
  Offsets offsets(problem.size(), kUnplaced);
  std::vector<Barred> barred;
  for (const auto& turn : turns) {
    const Index k = std::get<Index>(turn);
    const Item& item = problem[k];
    barred.clear();
    index.for_each_meeting(item.time, [&](Index other) {
      if (offsets[other] != kUnplaced) {
        bar(problem, k, other, offsets[other], barred);
      }
    });
    std::ranges::sort(barred, {}, &Barred::first);
    const Bytes wish = follows_hints ? item.hint.value_or(0) : 0;
    offsets[k] = item.fixed.value_or(first_free(item, wish, barred) == wish ? wish : first_free(item, 0, barred));
  }
  return offsets;
}

}  // namespace warpdice::plan
