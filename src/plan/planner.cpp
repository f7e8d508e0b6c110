// Puts the passes together.
#include "warpdice/plan/planner.hpp"

#include "plan/pack/pack.hpp"
#include "plan/passes/contents.hpp"
#include "plan/passes/liveness.hpp"
#include "plan/passes/order.hpp"
#include "plan/planned.hpp"
#include "runtime/fail.hpp"

namespace warpdice::plan {
namespace {

constexpr std::uint64_t kOrderingSteps = 1U << 24;
constexpr std::uint64_t kOrderingStepsForEach = 64;

/// Lays the storages end to end, those that are never touched too.
std::pair<std::vector<Bytes>, Bytes> end_to_end(const Usage& usage) {
  std::vector<Bytes> offsets(usage.storages.size());
  Bytes end = 0;
  for (Index storage = 0; storage < offsets.size(); ++storage) {
    if (usage.locations[storage].storage == storage) {
      offsets[storage] = rounded_up(end, usage.storages[storage].alignment);
      end = offsets[storage] + usage.storages[storage].bytes;
    }
  }
  return {offsets, end};
}

/// Chooses the copies to remove and the order: the lowest peak, and then the fewest copies.
class Chooser {
 public:
  Chooser(const Listing& listing, const Usage& written, bool reorders, Effort& effort)
      : listing_(listing), written_(written), reorders_(reorders), effort_(effort), schedule_(order(written)) {}

  /// Removing a copy makes its target live sooner, which may raise the peak.
  void remove_copies() {
    constexpr std::size_t kMaxStepsTried = 1U << 18;
    bool are_harmless = true;
    Usage all = without_copies(listing_, written_, [&](Index, bool is_harmless) {
      are_harmless &= is_harmless;
      return true;
    });
    const std::vector<Index> safe = all.removed();
    if (safe.empty() || take_if_no_worse(std::move(all))) {
      return;
    }
    if (!are_harmless) {
      take_if_no_worse(without_copies(listing_, written_, [](Index, bool is_harmless) { return is_harmless; }));
    }
    for (std::size_t k = 0; k < safe.size() && k * listing_.steps.size() < kMaxStepsTried; ++k) {
      if (!usage().is_removed[safe[k]]) {
        take_if_no_worse(without_copies(listing_, written_,
                                        [&](Index copy, bool) { return copy == safe[k] || usage().is_removed[copy]; }));
      }
    }
  }

  [[nodiscard]] const Usage& usage() const { return shorter_ ? *shorter_ : written_; }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }

 private:
  Schedule order(const Usage& usage) {
    return schedule_of(listing_, usage, [&](const Body& body) {
      return reorders_ ? best_order(body, Graph(body.size(), hazards_of(body)), effort_) : written_order(body);
    });
  }

  bool take_if_no_worse(Usage usage) {
    Schedule schedule = order(usage);
    const bool is_no_worse = schedule.peak <= schedule_.peak;
    if (is_no_worse) {
      shorter_ = std::move(usage);
      schedule_ = std::move(schedule);
    }
    return is_no_worse;
  }

  const Listing& listing_;
  const Usage& written_;
  bool reorders_;
  Effort& effort_;
  Schedule schedule_;
  std::optional<Usage> shorter_;
};

detail::Planned planned(const Listing& listing, const PlanOptions& options) {
  check_contents(listing);
  const Usage written = usage_of(listing);
  const Schedule as_written = schedule_of(listing, written, written_order);

  const std::uint64_t ordering_steps = kOrderingSteps + kOrderingStepsForEach * listing.steps.size();
  Effort all = effort_for(options.time_limit, ordering_steps + 2 * kUsualSteps);
  Effort ordering(ordering_steps, all);
  Chooser chooser(listing, written, options.reorder, ordering);
  if (options.remove_copies && std::ranges::count(listing.steps, Kind::copy, &Step::kind) > 0) {
    chooser.remove_copies();
  }
  const auto packed = [&](const Usage& usage, const Schedule& schedule) {
    Effort packing(options.time_limit ? ~std::uint64_t{0} : kUsualSteps, all);
    return layout_of(listing, usage, schedule, options.reuse ? &packing : nullptr);
  };
  Layout layout = packed(chooser.usage(), chooser.schedule());
  // An order with a lower peak may still pack worse.
  if (layout.bytes > as_written.peak && layout.schedule.bodies != as_written.bodies) {
    Layout plain = packed(written, as_written);
    if (plain.bytes < layout.bytes) {
      layout = std::move(plain);
    }
  }
  if (const std::string fault = fault_of(listing, layout); !fault.empty()) {
    fail<Error>("plan: the plan failed its check, which is a bug in warpdice: {}", fault);
  }
  return {listing, std::move(layout), as_written.peak, end_to_end(written).second};
}

std::vector<std::string> names_of(const Listing& listing, const std::vector<Index>& steps) {
  std::vector<std::string> names(steps.size());
  std::ranges::transform(steps, names.begin(), [&](Index step) { return listing.steps[step].name; });
  return names;
}

}  // namespace

Layout layout_of(const Listing& listing, const Usage& usage, Schedule schedule, Effort* packing) {
  const std::vector<Request> requests = lifetimes_of(listing, usage, schedule);
  auto [offsets, bytes] = end_to_end(usage);
  if (packing != nullptr) {
    Packing packed = pack_with(requests, std::nullopt, *packing);
    offsets = std::move(packed.offsets);
    bytes = packed.height;
  }
  Layout layout{.schedule = std::move(schedule), .removed = usage.removed(), .places = {}, .bytes = bytes};
  for (const auto& [storage, shift] : usage.locations) {
    layout.places.push_back({offsets[storage] + shift, requests[storage].lower, requests[storage].upper});
    layout.alignment = std::max(layout.alignment, usage.storages[storage].alignment);
  }
  return layout;
}

Plan::Plan(const Program& program, const PlanOptions& options)
    : planned_(std::make_shared<const detail::Planned>(planned(listing_of(program), options))) {}

std::vector<std::string> Plan::order() const {
  return names_of(planned_->listing, flattened(planned_->listing, planned_->layout.schedule));
}
std::vector<std::string> Plan::removed_copies() const { return names_of(planned_->listing, planned_->layout.removed); }

std::vector<Placement> Plan::placements() const {
  const Listing& listing = planned_->listing;
  std::vector<Placement> placements;
  for (Index k = 0; k < listing.arrays.size(); ++k) {
    const Declared& array = listing.arrays[k];
    const Layout::Place& place = planned_->layout.places[listing.root_of(k).storage];
    placements.push_back(
        {array.name, planned_->offset_of(k), array.range.size(), array.root != k, place.lower, place.upper});
  }
  return placements;
}

std::uint64_t Plan::offset_of(AnyArray array) const {
  return planned_->offset_of(planned_->listing.number_of(array, "offset_of"));
}
std::uint64_t Plan::arena_bytes() const { return planned_->layout.bytes; }
std::uint64_t Plan::arena_alignment() const { return planned_->layout.alignment; }
std::uint64_t Plan::lower_bound_bytes() const { return planned_->layout.schedule.peak; }
std::uint64_t Plan::written_order_bytes() const { return planned_->written_order_bytes; }
std::uint64_t Plan::unplanned_bytes() const { return planned_->unplanned_bytes; }

}  // namespace warpdice::plan
