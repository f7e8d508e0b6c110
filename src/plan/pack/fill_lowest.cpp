#include <cmath>
#include <functional>
#include <queue>
#include <utility>

#include "plan/pack/greedy.hpp"

namespace warpdice::plan {
namespace {

/// The buffers that are not placed, in a k-d tree over their first and last sections.
class Waiting {
 public:
  Waiting(const Problem& problem, Preference preference) {
    for (Index k = 0; k < problem.size(); ++k) {
      const Item& item = problem[k];
      const auto size = static_cast<double>(item.size);
      const double length = item.time.length();
      const double merit = preference == Preference::longest ? length + std::log2(size) / 64 : length * size;
      if (!item.fixed) {
        nodes_.push_back({.time = item.time, .item = k, .merit = merit});
      }
    }
    build(0, size());
  }

  [[nodiscard]] bool is_empty() const { return best_in(0, size()) == 0; }

  /// Removes and returns the best buffer whose lifetime lies within the stretch, or kNone.
  Index take_within(Stretch stretch) {
    Found found;
    search(0, size(), stretch, found);
    if (found.node == kNone) {
      return kNone;
    }
    remove(0, size(), found.node);
    return nodes_[found.node].item;
  }

 private:
  /// The node in the middle of a range also summarises that range. A merit of 0 marks a buffer that was taken.
  struct Node {
    Stretch time;
    Index item;
    double merit;
    double best = 0;
    Index latest_first = 0;
    Index earliest_end = 0;
  };

  struct Found {
    Index node = kNone;
    double merit = 0;
  };

  static Index middle_of(Index first, Index end) { return first + (end - first) / 2; }
  [[nodiscard]] Index size() const { return static_cast<Index>(nodes_.size()); }
  [[nodiscard]] double best_in(Index first, Index end) const {
    return first < end ? nodes_[middle_of(first, end)].best : 0;
  }

  void sum_up(Index first, Index end) {
    const Index middle = middle_of(first, end);
    Node& node = nodes_[middle];
    node.best = node.merit;
    node.latest_first = node.merit > 0 ? node.time.first : 0;
    node.earliest_end = node.merit > 0 ? node.time.end : kNone;
    for (const Stretch half : {Stretch{first, middle}, Stretch{middle + 1, end}}) {
      if (half.length() > 0) {
        const Node& child = nodes_[middle_of(half.first, half.end)];
        node.best = std::max(node.best, child.best);
        node.latest_first = std::max(node.latest_first, child.latest_first);
        node.earliest_end = std::min(node.earliest_end, child.earliest_end);
      }
    }
  }

  void build(Index first, Index end, bool by_first = true) {
    if (first == end) {
      return;
    }
    const Index middle = middle_of(first, end);
    const auto key = [by_first](const Node& node) {
      return std::pair(by_first ? node.time.first : node.time.end, node.item);
    };
    std::ranges::nth_element(nodes_.begin() + first, nodes_.begin() + middle, nodes_.begin() + end, {}, key);
    build(first, middle, !by_first);
    build(middle + 1, end, !by_first);
    sum_up(first, end);
  }

  void search(Index first, Index end, Stretch stretch, Found& found) const {
    const Index middle = middle_of(first, end);
    if (best_in(first, end) <= found.merit || nodes_[middle].latest_first < stretch.first ||
        nodes_[middle].earliest_end > stretch.end) {
      return;
    }
    const Node& node = nodes_[middle];
    if (node.merit > found.merit && node.time.first >= stretch.first && node.time.end <= stretch.end) {
      found = {middle, node.merit};
    }
    Stretch sooner{first, middle};
    Stretch later{middle + 1, end};
    if (best_in(later.first, later.end) > best_in(sooner.first, sooner.end)) {
      std::swap(sooner, later);
    }
    search(sooner.first, sooner.end, stretch, found);
    search(later.first, later.end, stretch, found);
  }

  void remove(Index first, Index end, Index node) {
    const Index middle = middle_of(first, end);
    if (node == middle) {
      nodes_[node].merit = 0;
    } else {
      remove(node < middle ? first : middle + 1, node < middle ? middle : end, node);
    }
    sum_up(first, end);
  }

  std::vector<Node> nodes_;
};

/// The top edge of the buffers placed so far, as level stretches. Each is indexed by its first section.
class Skyline {
 public:
  struct Level {
    Stretch time;
    Bytes height;
  };

  explicit Skyline(std::vector<Bytes> heights)
      : height_(std::move(heights)), end_(height_.size()), first_(height_.size()) {
    for (Index first = 0, end = 0; first < height_.size(); first = end) {
      while (end < height_.size() && height_[end] == height_[first]) {
        ++end;
      }
      set({{first, end}, height_[first]});
    }
  }

  Level take_lowest() {
    for (;;) {
      const auto [height, first] = lowest_.top();
      lowest_.pop();
      if (end_[first] != 0 && height_[first] == height) {
        return {{first, std::exchange(end_[first], 0)}, height};
      }
    }
  }

  /// Puts back a level that was taken, with a part of it raised.
  void raise(const Level& level, Level part) {
    if (level.time.first < part.time.first) {
      set({{level.time.first, part.time.first}, level.height});
    } else if (height_before(part.time) == part.height) {
      part.time.first = first_[part.time.first - 1];
    }
    if (part.time.end < level.time.end) {
      set({{part.time.end, level.time.end}, level.height});
    } else if (height_after(part.time) == part.height) {
      part.time.end = std::exchange(end_[part.time.end], 0);
    }
    set(part);
  }

  [[nodiscard]] Bytes height_before(Stretch time) const {
    return time.first > 0 ? height_[first_[time.first - 1]] : kWall;
  }
  [[nodiscard]] Bytes height_after(Stretch time) const { return time.end < height_.size() ? height_[time.end] : kWall; }

 private:
  static constexpr Bytes kWall = ~Bytes{0};

  void set(const Level& level) {
    height_[level.time.first] = level.height;
    end_[level.time.first] = level.time.end;
    first_[level.time.end - 1] = level.time.first;
    lowest_.emplace(level.height, level.time.first);
  }

  /// At a level's first section: its height and its end, which is 0 for none. At its last: its first.
  std::vector<Bytes> height_;
  std::vector<Index> end_, first_;
  std::priority_queue<std::pair<Bytes, Index>, std::vector<std::pair<Bytes, Index>>, std::greater<>> lowest_;
};

std::vector<Bytes> tops_of_fixed(const Problem& problem) {
  std::vector<Bytes> tops(problem.sections());
  std::priority_queue<std::pair<Bytes, Index>> live;
  for (Index section = 0, k = 0; section < problem.sections(); ++section) {
    for (; k < problem.size() && problem[k].time.first == section; ++k) {
      if (const std::optional<Bytes>& fixed = problem[k].fixed) {
        live.emplace(*fixed + problem[k].size, problem[k].time.end);
      }
    }
    while (!live.empty() && live.top().second <= section) {
      live.pop();
    }
    tops[section] = live.empty() ? 0 : live.top().first;
  }
  return tops;
}

}  // namespace

Offsets fill_lowest(const Problem& problem, Preference preference) {
  Offsets offsets(problem.size());
  std::ranges::transform(problem.items(), offsets.begin(), [](const Item& item) { return item.fixed.value_or(0); });
  Skyline skyline(tops_of_fixed(problem));
  for (Waiting waiting(problem, preference); !waiting.is_empty();) {
    const Skyline::Level level = skyline.take_lowest();
    if (const Index k = waiting.take_within(level.time); k != kNone) {
      offsets[k] = problem[k].aligned(level.height);
      skyline.raise(level, {problem[k].time, offsets[k] + problem[k].size});
    } else {
      skyline.raise(level, {level.time, std::min(skyline.height_before(level.time), skyline.height_after(level.time))});
    }
  }
  return offsets;
}

}  // namespace warpdice::plan
