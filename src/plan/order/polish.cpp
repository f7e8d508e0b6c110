#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "plan/order/order.hpp"

namespace warpdice::plan {
namespace {

/// A set of the statements of a window, with a bit for each.
using Set = std::uint64_t;

/// An exact search over the sets of statements that can have run, for an order that stays under a bound.
class WindowSearch {
 public:
  struct Stake {
    Bytes bytes;
    /// The other statements that use it.
    Set others;
    bool is_new, can_go;
    /// Its parts in an overwrite.
    bool may_be_overwritten = false;
    bool is_result = false;
  };

  struct Task {
    Set before = 0;
    Bytes inner = 0;
    std::vector<Stake> stakes;
  };

  /// `first_load` is the load of the first task, if it runs first.
  WindowSearch(std::vector<Task> tasks, Bytes first_load, Effort& effort)
      : tasks_(std::move(tasks)), live_(first_load - move_of(0, 0, 0).load), effort_(effort) {}

  /// Returns an order under the bound, with the load at each task. The bounds must fall from call to call.
  std::optional<std::vector<std::pair<Index, Bytes>>> under(Bytes bound) {
    bound_ = bound;
    path_.clear();
    return extend(0, live_) ? std::optional(path_) : std::nullopt;
  }

 private:
  struct Move {
    Index task;
    Bytes load, live_after;
  };

  [[nodiscard]] Move move_of(Index number, Set done, Bytes live) const {
    Move move{number, live + tasks_[number].inner, live};
    Bytes result = 0;
    bool has_place = false;
    for (const Stake& stake : tasks_[number].stakes) {
      const Bytes taken = stake.is_new && (stake.others & done) == 0 ? stake.bytes : 0;
      const bool goes = stake.can_go && (stake.others & ~done) == 0;
      move.load += taken;
      move.live_after += taken - (goes ? stake.bytes : 0);
      result += stake.is_result ? taken : 0;
      has_place |= goes && stake.may_be_overwritten;
    }
    move.load -= has_place ? result : 0;
    return move;
  }

  bool extend(Set done, Bytes live) {
    if (path_.size() == tasks_.size()) {
      return true;
    }
    if (dead_ends_.contains(done) || !effort_.spend(4)) {
      return false;
    }
    std::vector<Move> moves;
    for (Index number = 0; number < tasks_.size(); ++number) {
      if ((done >> number & 1) != 0 || (tasks_[number].before & ~done) != 0) {
        continue;
      }
      effort_.spend(1 + tasks_[number].stakes.size() / 8);
      const Move move = move_of(number, done, live);
      if (move.load < bound_ && move.live_after <= live) {
        // Running it now makes no later step worse.
        moves = {move};
        break;
      }
      moves.insert(moves.end(), move.load < bound_ ? 1 : 0, move);
    }
    for (const Move& move : moves) {
      path_.emplace_back(move.task, move.load);
      if (extend(done | Set{1} << move.task, move.live_after)) {
        return true;
      }
      path_.pop_back();
    }
    dead_ends_.insert(done);
    return false;
  }

  std::vector<Task> tasks_;
  Bytes live_;
  Bytes bound_ = 0;
  Effort& effort_;
  std::vector<std::pair<Index, Bytes>> path_;
  std::unordered_set<Set> dead_ends_;
};

class Polisher {
 public:
  Polisher(const Body& body, const Graph& graph, Order& order)
      : body_(body),
        graph_(graph),
        order_(order),
        loads_(loads_of(body, order)),
        place_of_(body.size()),
        first_use_(body.locals.size(), kNone),
        last_use_(body.locals.size()) {
    note_places(0, body.size());
  }

  /// Returns whether the order is proved optimal.
  bool run(Effort& effort) {
    while (!effort.is_spent()) {
      const auto [load, place] = highest_.top();
      highest_.pop();
      if (load == loads_[place] && (load <= body_.at_start || !lower(place, effort))) {
        return is_optimal_;
      }
    }
    return false;
  }

 private:
  bool lower(Index place, Effort& effort) {
    constexpr Index kNarrowestWindow = 16;
    constexpr std::uint64_t kStepsInWindow = 1U << 16;
    constexpr std::uint64_t kStepsInWhole = 1U << 23;
    for (Index most = kNarrowestWindow; most <= kWidestWindow; most *= 2) {
      const Index width = std::min(most, body_.size());
      for (const Index quarters : {2U, 1U, 3U}) {
        const Index first = std::min(place - std::min(place, width * quarters / 4), body_.size() - width);
        Effort share(width == body_.size() ? kStepsInWhole : kStepsInWindow, effort);
        const bool is_lower = reorder(first, first + width, loads_[place], share);
        if (is_lower || width == body_.size()) {
          is_optimal_ = width == body_.size() && !share.is_spent();
          return is_lower && width < body_.size();
        }
      }
    }
    return false;
  }

  /// Reorders the window to the lowest peak that it finds under the bound.
  bool reorder(Index first, Index end, Bytes bound, Effort& effort) {
    WindowSearch search(tasks_of(first, end, effort), loads_[first], effort);
    const Order before(order_.begin() + first, order_.begin() + end);
    bool is_lower = false;
    while (const auto path = search.under(bound)) {
      bound = 0;
      for (Index place = first; const auto& [task, load] : *path) {
        order_[place] = before[task];
        bound = std::max(bound, loads_[place++] = load);
      }
      is_lower = true;
    }
    if (is_lower) {
      note_places(first, end);
    }
    return is_lower;
  }

  std::vector<WindowSearch::Task> tasks_of(Index first, Index end, Effort& effort) const {
    std::unordered_map<Index, Set> users;
    std::vector<WindowSearch::Task> tasks(end - first);
    for (Index place = first; place < end; ++place) {
      for (const Use& use : body_.uses[order_[place]]) {
        users[use.local] |= Set{1} << (place - first);
      }
      for (const Index other : graph_.before[order_[place]]) {
        tasks[place - first].before |= place_of_[other] >= first ? Set{1} << (place_of_[other] - first) : 0;
      }
      effort.spend(4 * body_.uses[order_[place]].size() + graph_.before[order_[place]].size());
    }
    for (Index place = first; place < end; ++place) {
      tasks[place - first].inner = body_.inner[order_[place]];
      for (const Use& use : body_.uses[order_[place]]) {
        const LocalStorage& local = body_.locals[use.local];
        tasks[place - first].stakes.push_back({local.bytes, users[use.local] & ~(Set{1} << (place - first)),
                                               !local.is_there_at_start && first_use_[use.local] >= first,
                                               !local.stays && last_use_[use.local] < end});
        for (const auto& [read, result] : body_.overwrites[order_[place]]) {
          tasks[place - first].stakes.back().may_be_overwritten |= read == use.local;
          tasks[place - first].stakes.back().is_result |= result == use.local;
        }
      }
    }
    return tasks;
  }

  void note_places(Index first, Index end) {
    for (Index place = first; place < end; ++place) {
      place_of_[order_[place]] = place;
      highest_.emplace(loads_[place], place);
      for (const Use& use : body_.uses[order_[place]]) {
        last_use_[use.local] = last_use_[use.local] < end ? place : last_use_[use.local];
      }
    }
    for (Index place = end; place-- > first;) {
      for (const Use& use : body_.uses[order_[place]]) {
        first_use_[use.local] = first_use_[use.local] >= first ? place : first_use_[use.local];
      }
    }
  }

  const Body& body_;
  const Graph& graph_;
  Order& order_;
  std::vector<Bytes> loads_;
  std::vector<Index> place_of_, first_use_, last_use_;
  /// Loads and their places, of which some are out of date.
  std::priority_queue<std::pair<Bytes, Index>> highest_;
  bool is_optimal_ = false;
};

}  // namespace

bool polish(const Body& body, const Graph& graph, Order& order, Effort& effort) {
  return body.size() <= 1 || Polisher(body, graph, order).run(effort);
}

}  // namespace warpdice::plan
