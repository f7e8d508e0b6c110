#include "plan/passes/order.hpp"

#include <utility>

namespace warpdice::plan {
namespace {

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
      if (state.waits_for == 0 && state.frees >= state.takes && live_ + state.takes + body_.inner[statement] < peak) {
        run(statement);
      }
    }
  }

  [[nodiscard]] const Order& order() const { return order_; }

 private:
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

Order best_order(const Body& body, const Graph& graph, Effort& effort) {
  const Order written = written_order(body);
  Order best = written;
  for (const Order& start : {written, on_demand(body, graph, false), on_demand(body, graph, true)}) {
    Order order = with_early_frees(body, graph, start);
    if (peak_of(body, order) < peak_of(body, best)) {
      best = std::move(order);
    }
  }
  polish(body, graph, best, effort);
  return peak_of(body, best) < peak_of(body, written) ? best : written;
}

}  // namespace warpdice::plan
