#include "plan/order/cuts.hpp"

#include <array>

#include "plan/order/max_flow.hpp"
#include "plan/order/order.hpp"

namespace warpdice::plan {
namespace {

constexpr Index kSource = FlowNetwork::kSource;
constexpr Index kSink = FlowNetwork::kSink;

/// The cut at one place of an order. Only the statements within `reach` of it may change sides.
class Cut {
 public:
  Cut(const Body& body, const Graph& graph, const Order& order, Index place, Index reach, Effort& effort)
      : body_(body), statement_(order[place]), node_of_(body.size()), stakes_(body.locals.size()) {
    effort.spend(2 * std::uint64_t{body.size()});
    add_statements(graph, order, place, reach);
    add_storages();
    const Bytes fixed = load_;
    const FlowNetwork plain = network_;
    bool has_flow = false;
    for (const auto& [read, result] : body.overwrites[statement_]) {
      if (stakes_[read].is_used_after || stakes_[result].is_used_before) {
        continue;
      }
      // The result costs bytes only if another user of the read is left for later.
      FlowNetwork network = plain;
      add_hyperedge(network, body.locals[result].bytes, kSource, network.add_node(), read);
      const Bytes load = fixed - body.locals[result].bytes + network.max_flow(effort);
      if (!std::exchange(has_flow, true) || load < load_) {
        load_ = load;
        network_ = std::move(network);
      }
    }
    load_ += has_flow ? 0 : network_.max_flow(effort);
  }

  [[nodiscard]] Bytes load() const { return load_; }

  /// For each statement, whether it runs before the one that is cut at.
  [[nodiscard]] std::vector<bool> runs_before(bool as_many_as_possible) const {
    const std::vector<bool> side = network_.source_side(as_many_as_possible);
    std::vector<bool> found(body_.size());
    for (Index statement = 0; statement < body_.size(); ++statement) {
      found[statement] = statement != statement_ && side[node_of_[statement]];
    }
    return found;
  }

 private:
  struct Stake {
    bool is_used_before = false;
    bool is_used_here = false;
    bool is_used_after = false;
  };

  /// Those that must run before the statement are the source, and those that must run after it are the sink.
  void add_statements(const Graph& graph, const Order& order, Index place, Index reach) {
    const Index first = place - std::min(place, reach);
    const Index end = place + 1 + std::min(body_.size() - place - 1, reach);
    for (Index k = 0; k < body_.size(); ++k) {
      node_of_[order[k]] = k < first ? kSource : (k >= end ? kSink : kNone);
    }
    for (Index k = place + 1; k-- > first;) {
      if (k == place || node_of_[order[k]] == kSource) {
        std::ranges::for_each(graph.before[order[k]], [&](Index other) { node_of_[other] = kSource; });
      }
    }
    for (Index k = place; k < end; ++k) {
      if (k == place || node_of_[order[k]] == kSink) {
        std::ranges::for_each(graph.after[order[k]], [&](Index other) { node_of_[other] = kSink; });
      }
    }
    for (Index k = first; k < end; ++k) {
      if (const Index statement = order[k]; k != place && node_of_[statement] == kNone) {
        node_of_[statement] = network_.add_node();
        free_.push_back(statement);
        for (const Index other : graph.before[statement]) {
          if (node_of_[other] != kSource) {
            network_.add_edge(node_of_[statement], node_of_[other]);
          }
        }
      }
    }
  }

  void add_storages() {
    for (Index statement = 0; statement < body_.size(); ++statement) {
      for (const Use& use : body_.uses[statement]) {
        stakes_[use.local].is_used_before |= node_of_[statement] == kSource;
        stakes_[use.local].is_used_here |= statement == statement_;
        stakes_[use.local].is_used_after |= node_of_[statement] == kSink;
      }
    }
    free_users_ = Lists<Index>::sorted_into(stakes_.size(), [&](const auto& put) {
      for (const Index statement : free_) {
        std::ranges::for_each(body_.uses[statement], [&](const Use& use) { put(use.local, node_of_[statement]); });
      }
    });
    load_ = body_.untouched + body_.inner[statement_];
    for (Index k = 0; k < stakes_.size(); ++k) {
      const LocalStorage& local = body_.locals[k];
      Stake& stake = stakes_[k];
      stake.is_used_before |= local.is_there_at_start;
      stake.is_used_after |= local.stays;
      if (stake.is_used_here || (stake.is_used_before && stake.is_used_after)) {
        load_ += local.bytes;
      } else if (local.bytes > 0 && !free_users_[k].empty()) {
        const Index entry = stake.is_used_before ? kSource : network_.add_node();
        add_hyperedge(network_, local.bytes, entry, stake.is_used_after ? kSink : network_.add_node(), k);
      }
    }
  }

  /// The edge from `entry` to `exit` is cut if the storage has users on both sides.
  void add_hyperedge(FlowNetwork& network, Bytes bytes, Index entry, Index exit, Index local) const {
    network.add_edge(entry, exit, bytes);
    for (const Index user : free_users_[local]) {
      if (entry != kSource) {
        network.add_edge(user, entry);
      }
      if (exit != kSink) {
        network.add_edge(exit, user);
      }
    }
  }

  const Body& body_;
  Index statement_;
  std::vector<Index> node_of_, free_;
  std::vector<Stake> stakes_;
  /// For each local, the nodes of its users that may run on either side.
  Lists<Index> free_users_;
  FlowNetwork network_;
  Bytes load_ = 0;
};

/// Returns the order in which each statement is on its side of the one at `place`. Those that cross it stop right
/// beside it or, with `goes_far`, go on until they meet a statement that they depend on.
Order repartitioned(const Graph& graph, const Order& order, Index place, const std::vector<bool>& runs_before,
                    bool goes_far) {
  // Statements that keep their places have even keys, and the others go between them.
  std::vector<std::int64_t> keys(order.size());
  const std::int64_t middle = 2 * std::int64_t{place};
  for (Index k = 0; k < order.size(); ++k) {
    std::int64_t& key = keys[order[k]] = 2 * std::int64_t{k};
    if (k > place && runs_before[order[k]]) {
      key = goes_far && !graph.before[order[k]].empty() ? 0 : middle - 1;
      std::ranges::for_each(graph.before[order[k]], [&](Index other) { key = std::max(key, keys[other] | 1); });
    }
  }
  for (Index k = place; k-- > 0;) {
    if (std::int64_t& key = keys[order[k]]; !runs_before[order[k]]) {
      key = goes_far && !graph.after[order[k]].empty() ? 2 * std::ssize(order) : middle + 1;
      std::ranges::for_each(graph.after[order[k]], [&](Index other) { key = std::min(key, (keys[other] - 1) | 1); });
    }
  }
  Order changed(order.size());
  std::iota(changed.begin(), changed.end(), 0);
  std::ranges::sort(changed, {}, [&](Index k) { return std::pair(keys[order[k]], k); });
  std::ranges::for_each(changed, [&](Index& k) { k = order[k]; });
  return changed;
}

struct Rated {
  Order order;
  Index place;
  Bytes peak;
  /// The sum of a high power of the loads, which also falls when one of several equal peaks does.
  double pressure = 0;

  Rated(const Body& body, Order given, Bytes scale) : order(std::move(given)) {
    const std::vector<Bytes> loads = loads_of(body, order);
    place = static_cast<Index>(std::ranges::max_element(loads) - loads.begin());
    peak = loads[place];
    for (const Bytes load : loads) {
      double power = static_cast<double>(load) / static_cast<double>(scale);
      for (int squaring = 0; squaring < 4; ++squaring) {
        power *= power;
      }
      pressure += power;
    }
  }

  bool operator<(const Rated& other) const { return std::pair(peak, pressure) < std::pair(other.peak, other.pressure); }
};

}  // namespace

Bytes cut_bound(const Body& body, const Graph& graph, const Order& order, Effort& effort) {
  const std::vector<Bytes> loads = loads_of(body, order);
  Order places = written_order(body);
  std::ranges::sort(places, {}, [&](Index place) { return std::pair(~loads[place], place); });
  Bytes bound = least_footprint(body);
  // No cut at a statement is above its load in this order.
  for (auto place = places.begin(); place != places.end() && loads[*place] > bound && !effort.is_spent(); ++place) {
    bound = std::max(bound, Cut(body, graph, order, *place, body.size(), effort).load());
  }
  return bound;
}

void reorder_by_cuts(const Body& body, const Graph& graph, Order& order, Bytes enough, Effort& effort) {
  constexpr std::array<Index, 4> kReaches = {4096, 512, 128, 32};
  constexpr std::size_t kMaxFailures = 16;
  const Bytes scale = std::max<Bytes>(peak_of(body, order), 1);
  Rated best(body, order, scale);
  Rated now = best;
  for (std::size_t failures = 0; failures < kMaxFailures && best.peak > enough;) {
    const Cut cut(body, graph, now.order, now.place, kReaches.at(failures / 4), effort);
    if (!effort.spend(16 * std::uint64_t{body.size()}) || (cut.load() >= now.peak && failures == 0)) {
      break;
    }
    std::vector<Rated> tried;
    for (const bool as_many_as_possible : {false, true}) {
      const std::vector<bool> runs_before = cut.runs_before(as_many_as_possible);
      for (const bool goes_far : {false, true}) {
        const Order changed = repartitioned(graph, now.order, now.place, runs_before, goes_far);
        tried.emplace_back(body, with_early_frees(body, graph, changed), scale);
      }
    }
    // A move may raise another peak, which the next few may lower again.
    now = std::move(*std::ranges::min_element(tried, std::less<>()));
    failures = now < best ? 0 : failures + 1;
    if (failures == 0) {
      best = now;
    } else if (failures % 4 == 0) {
      now = best;
    }
  }
  order = std::move(best.order);
}

}  // namespace warpdice::plan
