#include "plan/pack/problem.hpp"

#include <numeric>
#include <tuple>
#include <utility>

namespace warpdice::plan {

void Problem::add(Item item, std::span<const Slab> slabs) {
  item.first_slab = static_cast<Index>(slabs_.size());
  item.slabs = static_cast<Index>(slabs.size());
  items_.push_back(item);
  slabs_.insert(slabs_.end(), slabs.begin(), slabs.end());
  common_alignment_ = std::gcd(common_alignment_, item.fixed.value_or(item.alignment));
  has_windows_ |= std::ranges::any_of(slabs, [&](const Slab& slab) { return slab.top - slab.bottom != item.size; });
}

void Problem::finish() {
  struct Event {
    std::int64_t time;
    Index is_start, slab;
  };
  std::vector<Event> events;
  events.reserve(2 * slabs_.size());
  for (Index slab = 0; slab < slabs_.size(); ++slab) {
    events.push_back({slabs_[slab].lower, 1, slab});
    events.push_back({slabs_[slab].upper, 0, slab});
  }
  std::ranges::sort(events, {}, [](const Event& event) { return std::pair(event.time, event.is_start); });
  bool was_start = false;
  for (const Event& event : events) {
    const bool is_start = event.is_start != 0;
    sections_ += std::exchange(was_start, is_start) && !is_start ? 1U : 0U;
    Stretch& time = slabs_[event.slab].time;
    (is_start ? time.first : time.end) = sections_;
  }
  for (Item& item : items_) {
    item.time = {slabs_[item.first_slab].time.first, slabs_[item.first_slab + item.slabs - 1].time.end};
  }
  std::ranges::sort(items_, {}, [](const Item& item) { return std::pair(item.time.first, item.source); });
  common_alignment_ = std::max<Bytes>(common_alignment_, 1);
}

Bytes Problem::padding_of(const Slab& slab) const {
  return has_windows_ ? 0 : rounded_up(slab.top, common_alignment_) - slab.top;
}

std::vector<Bytes> Problem::loads() const {
  std::vector<Bytes> loads(sections_ + 1);
  for (const Slab& slab : slabs_) {
    const Bytes taken = slab.top - slab.bottom + padding_of(slab);
    loads[slab.time.first] += taken;
    loads[slab.time.end] -= taken;
  }
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  loads.pop_back();
  return loads;
}

Bytes Problem::lower_bound() const {
  // The topmost buffer needs no padding.
  Bytes max_padding = 0;
  for (const Slab& slab : slabs_) {
    max_padding = std::max(max_padding, padding_of(slab));
  }
  Bytes bound = 0;
  for (const Bytes load : loads()) {
    bound = std::max(bound, load - max_padding);
  }
  for (const Item& item : items_) {
    bound = std::max(bound, item.fixed.value_or(0) + item.size);
  }
  return bound;
}

Bytes Problem::grain() const {
  Bytes grain = 0;
  for (const Slab& slab : slabs_) {
    grain = std::gcd(std::gcd(grain, slab.bottom), slab.top);
  }
  for (const Item& item : items_) {
    grain = std::gcd(std::gcd(grain, item.size), item.fixed.value_or(0));
  }
  // An alignment that divides the grain changes nothing.
  for (Bytes before = 0; std::exchange(before, grain) != grain;) {
    for (const Item& item : items_) {
      grain = grain % item.alignment == 0 ? grain : std::gcd(grain, item.alignment);
    }
  }
  return std::max<Bytes>(grain, 1);
}

TimeIndex::TimeIndex(const Problem& problem) : problem_(problem), reach_(problem.size()) { build(0, problem.size()); }

Index TimeIndex::build(Index first, Index end) {
  if (first == end) {
    return 0;
  }
  const Index middle = first + (end - first) / 2;
  return reach_[middle] = std::max({problem_[middle].time.end, build(first, middle), build(middle + 1, end)});
}

}  // namespace warpdice::plan
