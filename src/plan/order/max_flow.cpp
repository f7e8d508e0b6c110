#include "plan/order/max_flow.hpp"

#include <utility>

namespace warpdice::plan {

Index FlowNetwork::add_node() {
  first_edge_.push_back(kNone);
  return static_cast<Index>(first_edge_.size() - 1);
}

void FlowNetwork::add_edge(Index from, Index to, Bytes capacity) {
  const auto number = static_cast<Index>(edges_.size());
  edges_.push_back({to, std::exchange(first_edge_[from], number), capacity});
  edges_.push_back({from, std::exchange(first_edge_[to], number + 1), 0});
}

std::vector<Index> FlowNetwork::distances(Index end) const {
  std::vector<Index> found(first_edge_.size(), kNone);
  std::vector<Index> queue{end};
  found[end] = 0;
  for (std::size_t k = 0; k < queue.size(); ++k) {
    const Index node = queue[k];
    for (Index edge = first_edge_[node]; edge != kNone; edge = edges_[edge].next) {
      if (const Index to = edges_[edge].to; found[to] == kNone && edges_[end == kSink ? edge ^ 1 : edge].spare > 0) {
        found[to] = found[node] + 1;
        queue.push_back(to);
      }
    }
  }
  return found;
}

Bytes FlowNetwork::blocking_flow(std::vector<Index> to_sink, Effort& effort) {
  std::vector<Index> next_edge = first_edge_;
  std::vector<Index> path;
  Bytes flow = 0;
  for (Index node = kSource; to_sink[kSource] != kNone; node = path.empty() ? kSource : edges_[path.back()].to) {
    if (node == kSink) {
      const auto narrowest = std::ranges::min_element(path, {}, [&](Index edge) { return edges_[edge].spare; });
      const Bytes added = edges_[*narrowest].spare;
      for (const Index edge : path) {
        edges_[edge].spare -= added;
        edges_[edge ^ 1].spare += added;
      }
      flow += added;
      if (!effort.spend(1 + path.size() / 4)) {
        break;
      }
      path.erase(narrowest, path.end());
      continue;
    }
    Index& edge = next_edge[node];
    while (edge != kNone && (edges_[edge].spare == 0 || to_sink[edges_[edge].to] != to_sink[node] - 1)) {
      edge = edges_[edge].next;
    }
    if (edge != kNone) {
      path.push_back(edge);
    } else {
      to_sink[node] = kNone;
      path.resize(path.size() - (path.empty() ? 0 : 1));
    }
  }
  return flow;
}

Bytes FlowNetwork::max_flow(Effort& effort) {
  Bytes flow = 0;
  while (effort.spend(1 + edges_.size() / 2)) {
    std::vector<Index> to_sink = distances(kSink);
    if (to_sink[kSource] == kNone) {
      break;
    }
    flow += blocking_flow(std::move(to_sink), effort);
  }
  return flow;
}

std::vector<bool> FlowNetwork::source_side(bool is_largest) const {
  const std::vector<Index> found = distances(is_largest ? kSink : kSource);
  std::vector<bool> side(found.size());
  for (std::size_t node = 0; node < found.size(); ++node) {
    side[node] = (found[node] == kNone) == is_largest;
  }
  return side;
}

}  // namespace warpdice::plan
