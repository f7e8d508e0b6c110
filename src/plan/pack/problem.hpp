// A packing problem with its times numbered, as the packers take it.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "plan/effort.hpp"

namespace warpdice::plan {

/// A range of sections. A section is a moment at which more is live than just before and just after; no other moment
/// matters.
struct Stretch {
  Index first = 0;
  Index end = 0;

  [[nodiscard]] bool meets(Stretch other) const { return first < other.end && other.first < end; }
  [[nodiscard]] Index length() const { return end - first; }
  bool operator==(const Stretch&) const = default;
};

/// The bytes that a buffer takes during [lower, upper), counted from its offset.
struct Slab {
  std::int64_t lower, upper;
  Bytes bottom, top;
  Stretch time = {};
};

struct Item {
  /// Its number in the caller's list.
  Index source;
  Bytes size, alignment;
  std::optional<Bytes> fixed = {};
  std::optional<Bytes> hint = {};
  /// Its lifetime, from its first slab to its last.
  Stretch time = {};
  Index first_slab = 0;
  Index slabs = 0;

  [[nodiscard]] Bytes aligned(Bytes offset) const { return rounded_up(offset, alignment); }
};

/// One for each item of a problem, in its order.
using Offsets = std::vector<Bytes>;

enum class Verdict : std::uint8_t { fits, impossible, unknown };

class Problem {
 public:
  /// The slabs are in order of time, and there is at least one.
  void add(Item item, std::span<const Slab> slabs);

  /// Numbers the sections, and sorts the items by their first.
  void finish();

  [[nodiscard]] Index size() const { return static_cast<Index>(items_.size()); }
  [[nodiscard]] const Item& operator[](Index item) const { return items_[item]; }
  [[nodiscard]] std::span<const Item> items() const { return items_; }
  [[nodiscard]] Index sections() const { return sections_; }

  [[nodiscard]] std::span<const Slab> slabs_of(Index item) const {
    return std::span(slabs_).subspan(items_[item].first_slab, items_[item].slabs);
  }

  [[nodiscard]] bool has_gaps() const { return slabs_.size() > items_.size(); }

  /// Whether some buffer at times takes a part of its size.
  [[nodiscard]] bool has_windows() const { return has_windows_; }

  /// Every offset is a multiple of it.
  [[nodiscard]] Bytes common_alignment() const { return common_alignment_; }

  /// Whether the two are ever live together.
  [[nodiscard]] bool meet(Index a, Index b) const {
    const auto meets_b = [&](const Slab& own) {
      return std::ranges::any_of(slabs_of(b), [&](const Slab& other) { return own.time.meets(other.time); });
    };
    return items_[a].time.meets(items_[b].time) && (!has_gaps() || std::ranges::any_of(slabs_of(a), meets_b));
  }

  /// The bytes that are live in each section, with the padding that alignment forces.
  [[nodiscard]] std::vector<Bytes> loads() const;

  /// No packing has a lower height than this.
  [[nodiscard]] Bytes lower_bound() const;

  /// The optimal height is a multiple of this.
  [[nodiscard]] Bytes grain() const;

 private:
  [[nodiscard]] Bytes padding_of(const Slab& slab) const;

  std::vector<Item> items_;
  std::vector<Slab> slabs_;
  Index sections_ = 0;
  Bytes common_alignment_ = 0;
  bool has_windows_ = false;
};

/// Finds the items whose time meets a stretch.
class TimeIndex {
 public:
  explicit TimeIndex(const Problem& problem);

  template <class Visit>
  void for_each_meeting(Stretch time, const Visit& visit) const {
    walk(0, problem_.size(), time, visit);
  }

 private:
  Index build(Index first, Index end);

  template <class Visit>
  void walk(Index first, Index end, Stretch time, const Visit& visit) const {
    while (first < end) {
      const Index middle = first + (end - first) / 2;
      if (reach_[middle] <= time.first || problem_[first].time.first >= time.end) {
        return;
      }
      walk(first, middle, time, visit);
      if (problem_[middle].time.meets(time)) {
        visit(middle);
      }
      first = middle + 1;
    }
  }

  const Problem& problem_;
  /// For the middle of each range that halving makes, the latest end in that range.
  std::vector<Index> reach_;
};

}  // namespace warpdice::plan
