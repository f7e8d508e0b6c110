#include "plan/passes/body.hpp"

namespace warpdice::plan {
namespace {

class BodyMaker {
 public:
  BodyMaker(const Listing& listing, const Usage& usage)
      : listing_(listing),
        usage_(usage),
        owners_(owners_of(listing, usage)),
        overwrites_(overwrites_of(listing, usage, owners_)),
        is_input_(usage.touched_by(0)),
        is_output_(usage.touched_by(listing.step_count())),
        local_of_(owners_.size(), kNone),
        use_of_(owners_.size(), kNone) {}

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
      for (const auto& [read, result] : overwrites_[step]) {
        body.overwrites.add({local_of_[read], local_of_[result]});
      }
      body.uses.end_list();
      body.overwrites.end_list();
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
  Lists<Overwrite> overwrites_;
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

Profile profile_of(const Body& body, const Order& order) {
  const auto end = static_cast<Index>(order.size());
  Profile profile{.lives = {}, .latest = std::vector(body.locals.size(), kNone), .loads = std::vector<Bytes>(end + 2)};
  auto& [lives, latest, loads] = profile;
  lives.reserve(body.locals.size() + order.size() - std::min(end, body.size()));
  std::vector<bool> has_run(body.size());
  // A place, and the lives of a read and a result there.
  std::vector<std::pair<Index, Overwrite>> hints;
  for (Index place = 0; place < end; ++place) {
    const Index statement = order[place];
    for (const Use& use : body.uses[statement]) {
      Index& life = latest[use.local];
      if (life == kNone || (use.writes && has_run[statement])) {
        lives.push_back({use.local, body.locals[use.local].is_there_at_start ? 0 : place, place, life});
        life = static_cast<Index>(lives.size() - 1);
      }
      lives[life].last = place;
    }
    for (const auto& [read, result] : body.overwrites[statement]) {
      hints.emplace_back(place, Overwrite{latest[read], latest[result]});
    }
    has_run[statement] = true;
  }
  loads[0] = body.untouched;
  for (Index life = 0; life < lives.size(); ++life) {
    const LocalStorage& local = body.locals[lives[life].local];
    lives[life].last = local.stays && latest[lives[life].local] == life ? end : lives[life].last;
    loads[lives[life].first] += local.bytes;
    loads[lives[life].last + 1] -= local.bytes;
  }
  loads.resize(end);
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  for (Index place = 0; place < end; ++place) {
    loads[place] += body.inner[order[place]];
  }
  for (Index taken = kNone; const auto& [place, pair] : hints) {
    if (place != taken && lives[pair.read].last == place && lives[pair.result].first == place) {
      loads[taken = place] -= body.locals[lives[pair.result].local].bytes;
    }
  }
  return profile;
}

std::vector<Bytes> loads_of(const Body& body, const Order& order) { return profile_of(body, order).loads; }

Bytes peak_of(const Body& body, const Order& order) {
  return std::max(body.at_start, order.empty() ? 0 : std::ranges::max(loads_of(body, order)));
}

Order written_order(const Body& body) {
  Order order(body.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Bytes least_footprint(const Body& body) {
  Bytes at_end = body.untouched;
  std::ranges::for_each(body.locals, [&](const LocalStorage& local) { at_end += local.stays ? local.bytes : 0; });
  Bytes least = std::max(body.at_start, at_end);
  for (Index statement = 0; statement < body.size(); ++statement) {
    Bytes bytes = body.untouched;
    std::ranges::for_each(body.uses[statement], [&](const Use& use) { bytes += body.locals[use.local].bytes; });
    const std::span<const Overwrite> overwrites = body.overwrites[statement];
    least = std::max(least, bytes - (overwrites.empty() ? 0 : body.locals[overwrites[0].result].bytes));
  }
  return least;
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
