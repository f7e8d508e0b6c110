#include "plan/order/order.hpp"

#include <tuple>
#include <utility>

#include "plan/order/canonical.hpp"
#include "plan/order/cuts.hpp"

namespace warpdice::plan {
namespace {

constexpr std::uint64_t kBoundingSteps = 1U << 21;
constexpr std::uint64_t kImprovingSteps = 1U << 21;
constexpr std::uint64_t kAnnealingSteps = 1U << 25;
constexpr std::uint64_t kAnnealingStepsForEach = 1U << 15;
/// In a larger body, the annealing would not get to slide each statement even once.
constexpr Index kMaxAnnealed = 1U << 16;
/// In a larger body, a single pass takes as long as the searches may.
constexpr Index kMaxSearched = 1U << 18;

/// The predecessors of each statement, in the order in which to run them. It estimates as if they formed a tree.
Lists<Index> neediest_first(const Body& body, const Graph& graph) {
  std::vector<double> need(body.size());
  std::vector<double> result(body.size());
  Lists<Index> sorted;
  std::vector<Index> before;
  for (Index statement = 0; statement < body.size(); ++statement) {
    before.assign(graph.before[statement].begin(), graph.before[statement].end());
    std::ranges::sort(before, {}, [&](Index other) { return std::pair(result[other] - need[other], other); });
    before.erase(std::ranges::unique(before).begin(), before.end());
    double held = 0;
    for (const Index other : before) {
      need[statement] = std::max(need[statement], held + need[other]);
      held += result[other];
      sorted.add(other);
    }
    sorted.end_list();
    for (const Use& use : body.uses[statement]) {
      result[statement] += use.writes ? static_cast<double>(body.locals[use.local].bytes) : 0;
    }
    need[statement] = std::max(need[statement], held + result[statement] + static_cast<double>(body.inner[statement]));
  }
  return sorted;
}

/// Simulates running statements one by one, and tracks what each of the others would allocate and free.
class Simulator {
 public:
  Simulator(const Body& body, const Graph& graph)
      : body_(body),
        graph_(graph),
        states_(body.size()),
        live_(body.untouched),
        users_(Lists<Index>::sorted_into(body.locals.size(), [&](const auto& put) {
          for (Index statement = 0; statement < body.size(); ++statement) {
            std::ranges::for_each(body.uses[statement], [&](const Use& use) { put(use.local, statement); });
          }
        })) {
    for (Index k = 0; k < body.locals.size(); ++k) {
      const LocalStorage& local = body.locals[k];
      uses_left_.push_back(static_cast<Index>(users_[k].size()));
      live_ += local.is_there_at_start ? local.bytes : 0;
      for (const Index user : users_[k]) {
        states_[user].takes += local.is_there_at_start ? 0 : local.bytes;
        states_[user].frees += uses_left_[k] == 1 && !local.stays ? local.bytes : 0;
      }
    }
    for (Index statement = body.size(); statement-- > 0;) {
      states_[statement].waits_for = static_cast<Index>(graph.before[statement].size());
      changed_.push_back(statement);
    }
  }

  /// Does nothing if the statement has already run.
  void run(Index statement) {
    if (std::exchange(states_[statement].has_run, true)) {
      return;
    }
    order_.push_back(statement);
    live_ += states_[statement].takes - states_[statement].frees;
    for (const Use& use : body_.uses[statement]) {
      const LocalStorage& local = body_.locals[use.local];
      const bool is_new = uses_left_[use.local]-- == users_[use.local].size() && !local.is_there_at_start;
      const bool is_nearly_free = uses_left_[use.local] == 1 && !local.stays;
      for (const Index user : is_new || is_nearly_free ? users_[use.local] : std::span<const Index>()) {
        states_[user].takes -= is_new ? local.bytes : 0;
        states_[user].frees += is_nearly_free ? local.bytes : 0;
        changed_.push_back(user);
      }
    }
    for (const Index next : graph_.after[statement]) {
      if (--states_[next].waits_for == 0) {
        changed_.push_back(next);
      }
    }
  }

  void run_what_frees(Bytes peak) {
    while (!changed_.empty()) {
      const Index statement = changed_.back();
      changed_.pop_back();
      const State& state = states_[statement];
      if (state.waits_for == 0 && state.frees >= state.takes && load_of(statement) < peak) {
        run(statement);
      }
    }
  }

  [[nodiscard]] const Order& order() const { return order_; }

 private:
  [[nodiscard]] Bytes load_of(Index statement) const {
    const Bytes load = live_ + states_[statement].takes + body_.inner[statement];
    for (const auto& [read, result] : body_.overwrites[statement]) {
      if (uses_left_[read] == 1 && uses_left_[result] == users_[result].size()) {
        return load - body_.locals[result].bytes;
      }
    }
    return load;
  }

  struct State {
    Bytes takes = 0;
    Bytes frees = 0;
    Index waits_for = 0;
    bool has_run = false;
  };

  const Body& body_;
  const Graph& graph_;
  std::vector<State> states_;
  Bytes live_;
  Lists<Index> users_;
  std::vector<Index> uses_left_, changed_;
  Order order_;
};

/// Whether each statement must follow the one before it.
bool is_chain(const Graph& graph) {
  for (Index statement = 1; statement < graph.before.size(); ++statement) {
    if (std::ranges::count(graph.before[statement], statement - 1) == 0) {
      return false;
    }
  }
  return true;
}

/// The best first.
std::vector<Order> greedy_orders(const Body& body, const Graph& graph) {
  std::vector<std::tuple<Bytes, std::size_t, Order>> rated;
  for (const Order& start : {written_order(body), on_demand(body, graph, false), on_demand(body, graph, true)}) {
    Order order = with_early_frees(body, graph, start);
    rated.emplace_back(peak_of(body, order), rated.size(), std::move(order));
  }
  std::ranges::sort(rated);
  std::vector<Order> orders;
  std::ranges::for_each(rated, [&](auto& entry) { orders.push_back(std::move(std::get<Order>(entry))); });
  return orders;
}

/// Lowers the peak of the order and raises the bound, until they meet or neither moves.
void improve(const Body& body, const Graph& graph, Ordering& found, Effort& all) {
  // The search of a body that fits in one window may end in a proof.
  Effort effort(body.size() <= kWidestWindow ? 4 * kImprovingSteps : kImprovingSteps + 16 * std::uint64_t{body.size()},
                all);
  for (Bytes before = ~Bytes{0}, peak = peak_of(body, found.order); found.lower_bound < peak && peak < before;) {
    if (body.size() <= kMaxSearched) {
      reorder_by_cuts(body, graph, found.order, found.lower_bound, effort);
    }
    before = peak_of(body, found.order);
    const bool is_optimal = polish(body, graph, found.order, effort);
    peak = peak_of(body, found.order);
    found.lower_bound = is_optimal ? peak : found.lower_bound;
  }
}

void raise_bound(const Body& body, const Graph& graph, Ordering& found, Effort& effort) {
  if (found.lower_bound < peak_of(body, found.order)) {
    Effort share(kBoundingSteps, effort);
    found.lower_bound = std::max(found.lower_bound, cut_bound(body, graph, found.order, share));
  }
}

/// Its result is the same for every valid way to write the body.
Ordering from_canonical_order(const Body& written, const Graph& written_graph, Effort& effort) {
  const Order numbering = canonical_order(written, written_graph);
  const Body body = rewritten(written, numbering);
  const Graph graph(body.size(), hazards_of(body));
  Ordering best{{}, least_footprint(body)};
  for (Order& start : greedy_orders(body, graph)) {
    Ordering found{std::move(start), best.lower_bound};
    improve(body, graph, found, effort);
    if (best.order.empty() || peak_of(body, found.order) < peak_of(body, best.order)) {
      raise_bound(body, graph, found, effort);
      best.order = std::move(found.order);
    }
    best.lower_bound = found.lower_bound;
    if (best.lower_bound == peak_of(body, best.order) || body.size() > kMaxSearched) {
      break;
    }
  }
  if (const Bytes enough = best.lower_bound + best.lower_bound / 100;
      peak_of(body, best.order) > enough && body.size() <= kMaxAnnealed) {
    anneal(body, graph, best.order, enough, std::min(kAnnealingSteps, kAnnealingStepsForEach * body.size()), effort);
    best.order = with_early_frees(body, graph, best.order);
    improve(body, graph, best, effort);
  }
  std::ranges::for_each(best.order, [&](Index& statement) { statement = numbering[statement]; });
  return best;
}

}  // namespace

Order on_demand(const Body& body, const Graph& graph, bool by_need) {
  const Lists<Index> sorted = by_need ? neediest_first(body, graph) : Lists<Index>();
  const Lists<Index>& before = by_need ? sorted : graph.before;
  Order order;
  std::vector<Index> seen(body.size());
  std::vector<bool> is_wanted(body.size());
  std::vector<Index> path;
  for (Index last = 0; last < body.size(); ++last) {
    for (path.assign(graph.after[last].empty() ? 1 : 0, last); !path.empty();) {
      const Index statement = path.back();
      if (seen[statement] == before[statement].size()) {
        order.push_back(statement);
        path.pop_back();
      } else if (const Index needed = before[statement][seen[statement]++]; !is_wanted[needed]) {
        is_wanted[needed] = true;
        path.push_back(needed);
      }
    }
  }
  return order;
}

Order with_early_frees(const Body& body, const Graph& graph, const Order& order) {
  const Bytes peak = peak_of(body, order);
  Simulator simulator(body, graph);
  for (const Index statement : order) {
    simulator.run_what_frees(peak);
    simulator.run(statement);
  }
  return simulator.order();
}

std::vector<Order> canonical_orders(const Body& body) {
  const Order numbering = canonical_order(body, Graph(body.size(), hazards_of(body)));
  const Body renumbered = rewritten(body, numbering);
  std::vector<Order> orders = greedy_orders(renumbered, Graph(body.size(), hazards_of(renumbered)));
  for (Order& order : orders) {
    std::ranges::for_each(order, [&](Index& statement) { statement = numbering[statement]; });
  }
  return orders;
}

Ordering best_order(const Body& body, Search search, Effort& effort) {
  const Graph graph(body.size(), hazards_of(body));
  Order written = written_order(body);
  const Bytes written_peak = peak_of(body, written);
  Ordering best{{}, least_footprint(body)};
  if (best.lower_bound == written_peak || is_chain(graph)) {
    return {std::move(written), written_peak};
  }
  if (search == Search::bound && body.size() > kMaxAnnealed) {
    best.order = std::move(written);
    raise_bound(body, graph, best, effort);
    return best;
  }
  best.order = std::move(greedy_orders(body, graph).front());
  if (search == Search::thorough) {
    Ordering found = from_canonical_order(body, graph, effort);
    best.lower_bound = found.lower_bound;
    // So that the result seldom depends on the written order, that is searched only if it is better as it stands.
    if (peak_of(body, found.order) <= written_peak) {
      best.order = std::move(found.order);
    } else {
      improve(body, graph, best, effort);
    }
  } else {
    if (search == Search::bound) {
      raise_bound(body, graph, best, effort);
    }
    if (best.lower_bound < peak_of(body, best.order) && polish(body, graph, best.order, effort)) {
      best.lower_bound = peak_of(body, best.order);
    }
  }
  if (peak_of(body, best.order) >= written_peak) {
    best.order = std::move(written);
  }
  return best;
}

}  // namespace warpdice::plan
