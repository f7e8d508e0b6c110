#include "plan/order/scheduler.hpp"

#include "plan/order/order.hpp"

namespace warpdice::plan {
namespace {

std::uint64_t ordering_steps(const Listing& listing) { return (1U << 24) + 64 * std::uint64_t{listing.steps.size()}; }

struct Searched {
  Schedule schedule;
  Bytes lower_bound;
};

Searched searched(const Listing& listing, const Usage& usage, Search search, Effort& effort) {
  Bytes bound = 0;
  // The inner bodies count with the peaks that were found, which may be this much above the lowest.
  Bytes slack = 0;
  Schedule schedule = schedule_of(listing, usage, [&](const Body& body) {
    Ordering found = best_order(body, search, effort);
    bound = std::max(bound, found.lower_bound - std::min(found.lower_bound, slack));
    slack += peak_of(body, found.order) - found.lower_bound;
    return std::move(found.order);
  });
  return {std::move(schedule), bound};
}

/// Chooses the copies to remove, by quick searches for an order.
class CopyChooser {
 public:
  CopyChooser(const Listing& listing, const Usage& written, bool reorders, Effort& effort)
      : listing_(listing), written_(written), reorders_(reorders), effort_(effort), best_{written, order(written)} {}

  /// Removing a copy makes its target live sooner, which may raise the peak.
  Scheduled choose(Usage without_any, bool are_harmless) && {
    constexpr std::size_t kMaxStepsTried = 1U << 18;
    const std::vector<Index> safe = without_any.removed();
    if (take_if_no_worse(std::move(without_any))) {
      return std::move(best_);
    }
    if (!are_harmless) {
      take_if_no_worse(without_copies(listing_, written_, [](Index, bool is_harmless) { return is_harmless; }));
    }
    for (std::size_t k = 0; k < safe.size() && k * listing_.steps.size() < kMaxStepsTried; ++k) {
      if (const std::vector<bool>& is_removed = best_.usage.is_removed; !is_removed[safe[k]]) {
        take_if_no_worse(
            without_copies(listing_, written_, [&](Index copy, bool) { return copy == safe[k] || is_removed[copy]; }));
      }
    }
    return std::move(best_);
  }

 private:
  Schedule order(const Usage& usage) {
    return reorders_ ? searched(listing_, usage, Search::quick, effort_).schedule
                     : schedule_of(listing_, usage, written_order);
  }

  bool take_if_no_worse(Usage usage) {
    Schedule schedule = order(usage);
    const bool is_no_worse = schedule.peak <= best_.schedule.peak;
    if (is_no_worse) {
      best_ = {std::move(usage), std::move(schedule)};
    }
    return is_no_worse;
  }

  const Listing& listing_;
  const Usage& written_;
  bool reorders_;
  Effort& effort_;
  Scheduled best_;
};

/// Returns the usage with no bytes for the storages that the chosen steps write, or for those that they read.
template <class IsChosen>
Usage with_free_storages(const Listing& listing, Usage usage, bool of_writes, const IsChosen& is_chosen) {
  for (Index step = 1; step < listing.step_count(); ++step) {
    for (const Touch& touch : is_chosen(listing.steps[step]) ? usage.touches[step] : std::span<const Touch>()) {
      usage.storages[touch.storage].bytes *= touch.writes == of_writes ? 0 : 1;
    }
  }
  return usage;
}

bool is_copy(const Step& step) { return step.kind == Kind::copy; }

/// For each step, whether it is a copy whose target nothing touches afterwards. Removing it shortens its source's life.
std::vector<bool> dead_copies(const Listing& listing, const Usage& usage) {
  std::vector<bool> is_dead(usage.touches.size());
  std::vector<bool> is_needed = usage.touched_by(listing.step_count());
  for (Index step = listing.step_count(); step-- > 1;) {
    const std::span<const Touch> touches = usage.touches[step];
    is_dead[step] = is_copy(listing.steps[step]) && std::ranges::none_of(touches, [&](const Touch& touch) {
                      return touch.writes && is_needed[touch.storage];
                    });
    for (const Touch& touch : is_dead[step] ? std::span<const Touch>() : touches) {
      is_needed[touch.storage] = true;
    }
  }
  return is_dead;
}

/// Removing a copy also removes its hazards, unless it alone writes its target, and writes all of it. Returns the usage
/// in which the other copies may run at any time, and dead ones touch nothing.
Usage with_loose_copies(const Listing& listing, const Usage& written) {
  std::vector<Index> writes(written.storages.size());
  for (const Touch& touch : written.touches.between(0, listing.step_count())) {
    writes[touch.storage] += touch.writes ? 1 : 0;
  }
  const auto is_entangled = [&](const Touch& touch) {
    return touch.writes && (writes[touch.storage] > 1 || touch.range.size() < listing.storages[touch.storage].bytes);
  };
  const std::vector<bool> is_dead = dead_copies(listing, written);
  Usage usage{{}, written.storages, written.locations, written.is_removed};
  for (Index step = 0; step < written.touches.size(); ++step) {
    const bool is_loose = step < listing.step_count() && is_copy(listing.steps[step]) &&
                          std::ranges::any_of(written.touches[step], is_entangled);
    for (Touch touch : is_dead[step] ? std::span<const Touch>() : written.touches[step]) {
      touch.is_shadow |= is_loose;
      usage.touches.add(touch);
    }
    usage.touches.end_list();
  }
  return usage;
}

/// A removed copy's source and target share their bytes, so a bound can count either of them, but not both.
template <class BoundOf>
Bytes bound_without_copies(const Listing& listing, const Usage& written, const BoundOf& bound_of) {
  Bytes bound = 0;
  for (const bool frees_targets : {false, true}) {
    const Usage usage = with_free_storages(listing, written, frees_targets, is_copy);
    bound = std::max(bound, bound_of(with_loose_copies(listing, usage)));
  }
  return bound;
}

Bytes bound_over_orders(const Listing& listing, const Usage& usage, Effort& all) {
  Effort effort(ordering_steps(listing) / 4, all);
  return searched(listing, usage, Search::bound, effort).lower_bound;
}

}  // namespace

Scheduled scheduled(const Listing& listing, const Usage& written, const PlanOptions& options, Effort& effort) {
  bool are_harmless = true;
  std::optional<Scheduled> chosen;
  // A copy that must stay in this written order may be removable in another.
  const bool may_remove_copies = options.remove_copies && std::ranges::any_of(listing.steps, is_copy);
  if (may_remove_copies) {
    Usage without_any = without_copies(listing, written, [&](Index, bool is_harmless) {
      are_harmless &= is_harmless;
      return true;
    });
    if (!without_any.removed().empty()) {
      Effort choosing(ordering_steps(listing) / 2, effort);
      chosen = CopyChooser(listing, written, options.reorder, choosing).choose(std::move(without_any), are_harmless);
    }
  }
  Scheduled result = chosen ? std::move(*chosen) : Scheduled{written, schedule_of(listing, written, written_order)};
  if (options.reorder) {
    Effort ordering(3 * ordering_steps(listing), effort);
    auto [schedule, bound] = searched(listing, result.usage, Search::thorough, ordering);
    if (schedule.peak <= result.schedule.peak) {
      result.schedule = std::move(schedule);
    }
    result.lower_bound = bound;
  }
  const auto bound_of = [&](const Usage& usage) { return bound_over_orders(listing, usage, effort); };
  if (may_remove_copies || !options.reorder) {
    result.lower_bound = may_remove_copies ? bound_without_copies(listing, written, bound_of) : bound_of(written);
  }
  return result;
}

Bytes bound_with_recomputation(const Listing& listing, const Usage& written, const PlanOptions& options,
                               Effort& effort) {
  const auto bound_of = [&](const Usage& usage) {
    // What can be recomputed need only be there for the statements that touch it.
    Bytes bound = 0;
    schedule_of(listing, usage, [&](const Body& body) {
      bound = std::max(bound, least_footprint(body));
      return written_order(body);
    });
    const auto has_cost = [](const Step& step) { return step.cost.has_value(); };
    return std::max(bound, bound_over_orders(listing, with_free_storages(listing, usage, true, has_cost), effort));
  };
  const bool may_remove_copies = options.remove_copies && std::ranges::any_of(listing.steps, is_copy);
  return may_remove_copies ? bound_without_copies(listing, written, bound_of) : bound_of(written);
}

}  // namespace warpdice::plan
