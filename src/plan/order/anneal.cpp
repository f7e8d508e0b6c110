// A local search over whole orders by threshold accepting (Dueck and Scheuer 1990), for wide graphs whose peaks no
// single cut or window can lower.
#include <utility>

#include "plan/order/order.hpp"

namespace warpdice::plan {
namespace {

/// An order with its loads, which it keeps up to date as neighbours trade places.
class MovableOrder {
 public:
  MovableOrder(const Body& body, const Order& order)
      : body_(body),
        order_(order),
        loads_(loads_of(body, order)),
        live_(order.size() + 1, body.untouched),
        first_user_(body.locals.size(), kNone),
        last_user_(body.locals.size(), kNone),
        shares_(order.size()) {
    for (const Index statement : order) {
      for (const Use& use : body.uses[statement]) {
        const LocalStorage& local = body.locals[use.local];
        Index& first = first_user_[use.local];
        first = first == kNone && !local.is_there_at_start ? statement : first;
        last_user_[use.local] = local.stays ? kNone : statement;
      }
    }
    for (Index local = 0; local < body.locals.size(); ++local) {
      const Bytes bytes = body.locals[local].bytes;
      live_[0] += body.locals[local].is_there_at_start ? bytes : 0;
      if (first_user_[local] != kNone) {
        shares_[first_user_[local]].takes += bytes;
      }
      if (last_user_[local] != kNone) {
        shares_[last_user_[local]].frees += bytes;
      }
    }
    for (Index place = 0; place < order.size(); ++place) {
      update(place);
    }
  }

  [[nodiscard]] const Order& order() const { return order_; }
  [[nodiscard]] const std::vector<Bytes>& loads() const { return loads_; }

  /// The uses that it has looked at since the last call.
  std::uint64_t take_work() { return std::exchange(work_, 0); }

  /// Swaps the statement at a place with the next.
  void swap(Index place) {
    const Index early = order_[place];
    const Index late = order_[place + 1];
    for (const Use& use : body_.uses[late]) {
      if (first_user_[use.local] == early) {
        first_user_[use.local] = late;
        shares_[early].takes -= body_.locals[use.local].bytes;
        shares_[late].takes += body_.locals[use.local].bytes;
      }
    }
    for (const Use& use : body_.uses[early]) {
      if (last_user_[use.local] == late) {
        last_user_[use.local] = early;
        shares_[late].frees -= body_.locals[use.local].bytes;
        shares_[early].frees += body_.locals[use.local].bytes;
      }
    }
    std::swap(order_[place], order_[place + 1]);
    update(place);
    update(place + 1);
  }

 private:
  /// The bytes that a statement allocates and frees in the present order.
  struct Share {
    Bytes takes = 0;
    Bytes frees = 0;
  };

  void update(Index place) {
    const Index statement = order_[place];
    Bytes load = live_[place] + shares_[statement].takes;
    live_[place + 1] = load - shares_[statement].frees;
    work_ += 1 + body_.uses[statement].size();
    for (const auto& [read, result] : body_.overwrites[statement]) {
      if (last_user_[read] == statement && first_user_[result] == statement) {
        load -= body_.locals[result].bytes;
        break;
      }
    }
    loads_[place] = load + body_.inner[statement];
  }

  const Body& body_;
  Order order_;
  /// The bytes that are live during each statement, and before it.
  std::vector<Bytes> loads_, live_;
  /// For each local, the statement that allocates it and the one that frees it, if there are such.
  std::vector<Index> first_user_, last_user_;
  std::vector<Share> shares_;
  std::uint64_t work_ = 0;
};

class Annealer {
 public:
  Annealer(const Body& body, const Graph& graph, const Order& order)
      : body_(body), graph_(graph), state_(body, order), tied_in_(body.size()) {}

  void run(Order& best, Bytes enough, std::uint64_t steps, Effort& effort) {
    constexpr int kStages = 128;
    constexpr double kCooling = 0.965;
    // As a multiple of the mean size of a storage.
    constexpr double kFirstThreshold = 20;
    double total = 0;
    std::ranges::for_each(body_.locals, [&](const LocalStorage& local) { total += static_cast<double>(local.bytes); });
    double threshold = kFirstThreshold * total / static_cast<double>(body_.locals.size());
    Bytes peak = std::ranges::max(state_.loads());
    Bytes lowest = peak;
    for (int stage = 0; stage < kStages && lowest > enough && effort.spend(body_.size() / 8); ++stage) {
      scale_ = 1 / static_cast<double>(peak);
      squarings_ = 1 + 4 * stage / kStages;
      threshold *= kCooling;
      for (Effort share(steps / kStages, effort); !share.is_spent();) {
        share.spend(4 + slide(threshold * scale_ * (1 << squarings_)));
      }
      peak = std::ranges::max(state_.loads());
      if (peak < lowest) {
        lowest = peak;
        best = state_.order();
      }
    }
  }

 private:
  /// The search lowers the sum of these over all places. The power rises as it goes on, until only the peaks count.
  [[nodiscard]] double pressure_at(Index place) const {
    double power = static_cast<double>(static_cast<std::int64_t>(state_.loads()[place])) * scale_;
    for (int squaring = 0; squaring < squarings_; ++squaring) {
      power *= power;
    }
    return power;
  }

  /// Slides a random statement in one direction, pushing along a few that must stay beyond it, and leaves them where
  /// the pressure, blurred by the threshold, is lowest. Returns the steps that it took.
  __attribute__((flatten)) std::uint64_t slide(double threshold) {
    constexpr Index kMaxGroup = 24;
    constexpr Index kMaxDistance = 256;
    constexpr double kMinAttention = 0.05;
    const auto start = static_cast<Index>(rng_.word() % body_.size());
    if (rng_.unit() > pressure_at(start) + kMinAttention) {
      return 0;
    }
    const bool is_forward = rng_.word() % 2 == 0;
    const auto max_group = static_cast<Index>(1 + rng_.word() % (1 + rng_.word() % kMaxGroup));
    // Short slides are cheaper, so they are more frequent.
    const std::uint64_t word = rng_.word();
    const Index distance = std::min(is_forward ? body_.size() - 1 - start : start,
                                    static_cast<Index>(1 + word % (kMaxDistance >> rng_.word() % 4)));
    std::uint64_t ties = 0;
    const auto tie = [&](Index statement) {
      ties += (is_forward ? graph_.after : graph_.before)[statement].size();
      std::ranges::for_each((is_forward ? graph_.after : graph_.before)[statement],
                            [&](Index other) { tied_in_[other] = slides_; });
    };
    ++slides_;
    tie(state_.order()[start]);
    swaps_.clear();
    std::size_t kept = 0;
    double change = 0;
    double least = 0;
    for (Index moved = 1, group = 1; moved <= distance && group <= max_group; ++moved) {
      const Index place = is_forward ? start + moved : start - moved;
      if (const Index met = state_.order()[place]; tied_in_[met] == slides_) {
        tie(met);
        ++group;
        continue;
      }
      for (Index k = 0; k < group; ++k) {
        const Index first = swaps_.emplace_back(is_forward ? place - 1 - k : place + k);
        change -= pressure_at(first) + pressure_at(first + 1);
        state_.swap(first);
        change += pressure_at(first) + pressure_at(first + 1);
      }
      if (const double blurred = change - threshold * rng_.unit(); blurred < least) {
        least = blurred;
        kept = swaps_.size();
      }
    }
    for (; swaps_.size() > kept; swaps_.pop_back()) {
      state_.swap(swaps_.back());
    }
    return (ties + state_.take_work()) / 4;
  }

  const Body& body_;
  const Graph& graph_;
  MovableOrder state_;
  Random rng_{1};
  double scale_ = 1;
  int squarings_ = 0;
  /// For each statement, the last slide that could not pass it.
  std::vector<std::uint64_t> tied_in_;
  std::uint64_t slides_ = 0;
  std::vector<Index> swaps_;
};

}  // namespace

void anneal(const Body& body, const Graph& graph, Order& order, Bytes enough, std::uint64_t steps, Effort& effort) {
  Annealer(body, graph, order).run(order, enough, steps, effort);
}

}  // namespace warpdice::plan
