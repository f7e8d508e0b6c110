// What may run again, and how a program's target is shared between its loops.
#include "plan/passes/recompute.hpp"

#include "plan/order/order.hpp"

namespace warpdice::plan {
namespace {

class Fitter {
 public:
  Fitter(const Listing& listing, const Usage& usage, const Schedule& start, bool may_reorder, Effort& effort)
      : listing_(listing), may_reorder_(may_reorder), effort_(effort), schedule_(start), bodies_(start.bodies.size()) {
    // The bodies come from the last loop to the first.
    auto loop = static_cast<Index>(bodies_.size());
    schedule_of(listing, usage, [&](const Body& body) {
      bodies_[--loop] = body;
      return order_of(loop);
    });
  }

  Schedule fit(Bytes target) && {
    schedule_.peak = fit(0, target);
    return std::move(schedule_);
  }

 private:
  /// A body numbers its statements in the written order.
  [[nodiscard]] std::vector<Index> steps_of(Index loop) const {
    std::vector<Index> steps = schedule_.bodies[loop];
    std::ranges::sort(steps);
    return steps;
  }

  [[nodiscard]] Order order_of(Index loop) const {
    const std::vector<Index> steps = steps_of(loop);
    Order order;
    for (const Index step : schedule_.bodies[loop]) {
      order.push_back(static_cast<Index>(std::ranges::lower_bound(steps, step) - steps.begin()));
    }
    return order;
  }

  /// Returns the body's new peak. A run in a loop costs once in each trip, so a loop gets all the memory that its outer
  /// body can give up.
  Bytes fit(Index loop, Bytes target) {
    Body& body = bodies_[loop];
    const std::vector<Index> steps = steps_of(loop);
    Order order = order_of(loop);
    std::vector<std::optional<double>> costs(steps.size());
    std::ranges::transform(steps, costs.begin(), [&](Index step) { return listing_.steps[step].cost; });
    const std::vector<std::optional<Rerun>> reruns = reruns_of(body, order, costs);
    const std::vector<Bytes> held = held_in(body, order, reruns);
    for (Index place = 0; place < order.size(); ++place) {
      const Step& step = listing_.steps[steps[order[place]]];
      if (Bytes& inner = body.inner[order[place]]; step.kind == Kind::loop && held[place] > target) {
        inner = fit(step.loop, target - std::min(target, held[place] - inner));
      }
    }
    if (may_reorder_ && peak_of(body, order) > target) {
      order = best_start(body, std::move(order), costs, target);
    }
    order = with_reruns(body, order, reruns_of(body, order, costs), {target, may_reorder_}, effort_);
    schedule_.bodies[loop].resize(order.size());
    std::ranges::transform(order, schedule_.bodies[loop].begin(), [&](Index statement) { return steps[statement]; });
    return peak_of(body, order);
  }

  /// The order with the lowest peak may be wasteful everywhere else, and that shows once the peak is gone. So this
  /// tries others too, and returns the one that gets nearest to the target, or gets there at the least cost.
  Order best_start(const Body& body, Order lowest, std::span<const std::optional<double>> costs, Bytes target) {
    constexpr std::uint64_t kTrialSteps = 1U << 21;
    constexpr std::uint64_t kTrialStepsForEach = 256;
    std::vector<Order> orders = canonical_orders(body);
    orders.push_back(std::move(lowest));
    std::vector<std::pair<Bytes, double>> ratings;
    bool is_cut_short = false;
    for (const Order& order : orders) {
      Effort trial(kTrialSteps + kTrialStepsForEach * body.size(), effort_);
      const Order tried = with_reruns(body, order, reruns_of(body, order, costs), {target, true, true}, trial);
      is_cut_short |= trial.is_spent();
      auto& [peak, cost] = ratings.emplace_back(std::max(target, peak_of(body, tried)), 0);
      std::vector<bool> has_run(body.size());
      for (const Index statement : tried) {
        cost += has_run[statement] ? costs[statement].value_or(0) : 0;
        has_run[statement] = true;
      }
    }
    // Trials that ran out of steps say little, since any order's peak falls as fast at first.
    const auto best =
        is_cut_short && std::ranges::min(ratings).first > target ? ratings.begin() : std::ranges::min_element(ratings);
    return std::move(orders[static_cast<std::size_t>(best - ratings.begin())]);
  }

  /// The load at each place, if all that can be recomputed is dropped.
  static std::vector<Bytes> held_in(const Body& body, const Order& order,
                                    std::span<const std::optional<Rerun>> reruns) {
    Body lean = body;
    for (Index statement = 0; statement < body.size(); ++statement) {
      for (const Use& use : body.uses[statement]) {
        lean.locals[use.local].bytes *= use.writes && reruns[statement] ? 0U : 1U;
      }
    }
    std::vector<Bytes> loads = loads_of(lean, order);
    for (Index place = 0; place < order.size(); ++place) {
      for (const Use& use : body.uses[order[place]]) {
        loads[place] += body.locals[use.local].bytes - lean.locals[use.local].bytes;
      }
    }
    return loads;
  }

  const Listing& listing_;
  bool may_reorder_;
  Effort& effort_;
  Schedule schedule_;
  std::vector<Body> bodies_;
};

}  // namespace

std::vector<std::optional<Rerun>> reruns_of(const Body& body, const Order& order,
                                            std::span<const std::optional<double>> costs) {
  std::vector<Index> writers(body.locals.size());
  for (const Use& use : body.uses.between(0, body.size())) {
    writers[use.local] += use.writes ? 1 : 0;
  }
  std::vector<std::optional<Rerun>> reruns(body.size());
  std::vector<Index> next_write(body.locals.size(), kNone);
  for (auto place = static_cast<Index>(order.size()); place-- > 0;) {
    const Index statement = order[place];
    bool is_repeatable = std::ranges::any_of(body.uses[statement], &Use::writes);
    Index deadline = kNone;
    for (const Use& use : body.uses[statement]) {
      const LocalStorage& local = body.locals[use.local];
      if (use.writes) {
        is_repeatable &= writers[use.local] == 1 && !use.reads && !local.is_there_at_start && local.bytes > 0;
        next_write[use.local] = place;
      } else {
        deadline = std::min(deadline, next_write[use.local]);
      }
    }
    if (const std::optional<double>& cost = costs[statement]; cost && is_repeatable) {
      reruns[statement] = {*cost, deadline == kNone ? kNone : order[deadline]};
    }
  }
  return reruns;
}

Schedule with_recomputation(const Listing& listing, const Usage& usage, const Schedule& start,
                            const RecomputeOptions& options, Effort& effort) {
  return Fitter(listing, usage, start, options.may_reorder, effort).fit(options.target);
}

}  // namespace warpdice::plan
