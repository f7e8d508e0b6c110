#include "plan/passes/body.hpp"

namespace warpdice::plan {
namespace {

class BodyMaker {
 public:
  BodyMaker(const Listing& listing, const Usage& usage)
      : listing_(listing),
        usage_(usage),
        owners_(owners_of(listing, usage)),
        is_input_(owners_.size()),
        is_output_(owners_.size()),
        local_of_(owners_.size(), kNone),
        use_of_(owners_.size(), kNone) {
    for (const Touch& touch : usage.touches[0]) {
      is_input_[touch.storage] = true;
    }
    for (const Touch& touch : usage.touches[listing.step_count()]) {
      is_output_[touch.storage] = true;
    }
  }

  /// `peaks` has those of the inner loops.
  Body body_of(Index loop, std::span<const Index> steps, std::span<const Bytes> peaks) {
    Body body;
    std::vector<Index> storages;
    std::vector<Use> uses;
    for (const Index step : steps) {
      uses.clear();
      for (const Touch& touch : usage_.touches.between(step, listing_.steps[step].end)) {
        const Index storage = touch.storage;
        if (owners_[storage] >= step) {
          continue;
        }
        if (local_of_[storage] == kNone) {
          local_of_[storage] = static_cast<Index>(storages.size());
          storages.push_back(storage);
          body.locals.push_back(
              {owners_[storage] == loop ? usage_.storages[storage].bytes : 0, is_input_[storage], is_output_[storage]});
        }
        if (use_of_[storage] == kNone) {
          use_of_[storage] = static_cast<Index>(uses.size());
          uses.push_back({local_of_[storage], false, false});
        }
        Use& use = uses[use_of_[storage]];
        (touch.writes ? use.writes : use.reads) |= !touch.is_shadow;
      }
      for (const Use& use : uses) {
        body.uses.add(use);
        use_of_[storages[use.local]] = kNone;
      }
      if (listing_.steps[step].has_effects) {
        body.with_effects.push_back(body.size());
      }
      body.uses.end_list();
      body.inner.push_back(listing_.steps[step].kind == Kind::loop ? peaks[listing_.steps[step].loop] : 0);
    }
    if (loop == 0) {
      count_inputs(body);
    }
    for (const Index storage : storages) {
      local_of_[storage] = kNone;
    }
    return body;
  }

 private:
  void count_inputs(Body& body) const {
    for (Index storage = 0; storage < owners_.size(); ++storage) {
      const Bytes bytes = usage_.storages[storage].bytes;
      const bool is_kept = is_output_[storage] && local_of_[storage] == kNone;
      body.at_start += is_input_[storage] || is_kept ? bytes : 0;
      body.untouched += is_kept ? bytes : 0;
    }
  }

  const Listing& listing_;
  const Usage& usage_;
  std::vector<Index> owners_;
  std::vector<bool> is_input_, is_output_;
  /// For each storage: its number in the body at hand, and its place among the uses of the statement at hand.
  std::vector<Index> local_of_, use_of_;
};

void flatten(const Listing& listing, const Schedule& schedule, Index loop, std::vector<Index>& steps) {
  for (const Index step : schedule.bodies[loop]) {
    steps.push_back(step);
    if (listing.steps[step].kind == Kind::loop) {
      flatten(listing, schedule, listing.steps[step].loop, steps);
    }
  }
}

}  // namespace

std::vector<Bytes> loads_of(const Body& body, const Order& order) {
  std::vector<Index> first(body.locals.size(), kNone);
  std::vector<Index> last(body.locals.size());
  for (Index place = 0; place < order.size(); ++place) {
    for (const Use& use : body.uses[order[place]]) {
      first[use.local] = std::min(first[use.local], place);
      last[use.local] = place;
    }
  }
  std::vector<Bytes> loads(order.size() + 1);
  loads[0] = body.untouched;
  for (Index k = 0; k < body.locals.size(); ++k) {
    const LocalStorage& local = body.locals[k];
    loads[local.is_there_at_start ? 0 : first[k]] += local.bytes;
    loads[local.stays ? order.size() : last[k] + 1] -= local.bytes;
  }
  loads.pop_back();
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  for (Index place = 0; place < order.size(); ++place) {
    loads[place] += body.inner[order[place]];
  }
  return loads;
}

Bytes peak_of(const Body& body, const Order& order) {
  return std::max(body.at_start, order.empty() ? 0 : std::ranges::max(loads_of(body, order)));
}

Order written_order(const Body& body) {
  Order order(body.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<Index> owners_of(const Listing& listing, const Usage& usage) {
  std::vector<Index> owners(usage.storages.size(), kNone);
  for (Index step = 0; step < usage.touches.size(); ++step) {
    const bool is_edge = step == 0 || step == listing.step_count();
    for (const Touch& touch : usage.touches[step]) {
      Index& owner = owners[touch.storage];
      owner = is_edge ? 0 : (owner == kNone ? listing.steps[step].parent : owner);
      while (owner != 0 && step >= listing.steps[owner].end) {
        owner = listing.steps[owner].parent;
      }
    }
  }
  return owners;
}

Schedule schedule_of(const Listing& listing, const Usage& usage, const std::function<Order(const Body&)>& choose) {
  Schedule schedule{.bodies = std::vector<std::vector<Index>>(listing.loops.size())};
  std::vector<Bytes> peaks(listing.loops.size());
  BodyMaker maker(listing, usage);
  for (Index step = listing.step_count(); step-- > 0;) {
    if (const Index loop = listing.steps[step].loop; loop != kNone) {
      std::vector<Index> steps = listing.body_of(step);
      std::erase_if(steps, [&](Index inner) -> bool { return usage.is_removed[inner]; });
      const Body body = maker.body_of(step, steps, peaks);
      const Order order = choose(body);
      peaks[loop] = peak_of(body, order);
      for (const Index statement : order) {
        schedule.bodies[loop].push_back(steps[statement]);
      }
    }
  }
  schedule.peak = peaks[0];
  return schedule;
}

std::vector<Index> flattened(const Listing& listing, const Schedule& schedule) {
  std::vector<Index> steps;
  flatten(listing, schedule, 0, steps);
  return steps;
}

}  // namespace warpdice::plan
