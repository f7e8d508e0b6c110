// A set of byte addresses, kept as disjoint ranges.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "plan/listing.hpp"

namespace warpdice::plan {

class ByteSet {
 public:
  [[nodiscard]] bool is_empty() const { return ends_.empty(); }

  [[nodiscard]] bool holds(Range range) const {
    const auto next = ends_.upper_bound(range.start);
    return range.size() == 0 || (next != ends_.begin() && std::prev(next)->second >= range.end);
  }

  void add(Range range) {
    if (range.start >= range.end) {
      return;
    }
    for (auto next = ends_.upper_bound(range.end); next != ends_.begin() && std::prev(next)->second >= range.start;) {
      range = {std::min(range.start, std::prev(next)->first), std::max(range.end, std::prev(next)->second)};
      ends_.erase(std::prev(next));
    }
    ends_.emplace(range.start, range.end);
  }

  [[nodiscard]] ByteSet common_with(const ByteSet& other) const {
    ByteSet common;
    for (auto a = ends_.begin(), b = other.ends_.begin(); a != ends_.end() && b != other.ends_.end();) {
      common.add({std::max(a->first, b->first), std::min(a->second, b->second)});
      ++(a->second < b->second ? a : b);
    }
    return common;
  }

  /// Returns the parts of a range that are in the set, in increasing order.
  [[nodiscard]] std::vector<Range> parts_of(Range range) const {
    std::vector<Range> parts;
    auto next = ends_.upper_bound(range.start);
    for (next = next == ends_.begin() ? next : std::prev(next); next != ends_.end() && next->first < range.end;
         ++next) {
      const Range part{std::max(next->first, range.start), std::min(next->second, range.end)};
      if (part.start < part.end) {
        parts.push_back(part);
      }
    }
    return parts;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [start, end] : ends_) {
      visit(Range{start, end});
    }
  }

 private:
  std::map<Bytes, Bytes> ends_;
};

}  // namespace warpdice::plan
