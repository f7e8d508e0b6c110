// Puts the passes together.
#include "plan/planned.hpp"

#include <fmt/format.h>

#include "plan/order/scheduler.hpp"
#include "plan/pack/pack.hpp"
#include "plan/passes/contents.hpp"
#include "plan/passes/recompute.hpp"
#include "runtime/fail.hpp"

namespace warpdice::plan {
namespace {

constexpr std::uint64_t kAllSteps = ~std::uint64_t{0};
constexpr std::uint64_t kRecomputingSteps = 1U << 26;
constexpr std::uint64_t kRecomputingStepsForEach = 1U << 13;

/// Each search has a fixed number of steps of its own, so that a hint never takes any from the plan without hints.
class Planner {
 public:
  Planner(const Listing& listing, const PlanOptions& options)
      : listing_(listing),
        options_(options),
        all_(effort_for(options.time_limit, kAllSteps)),
        plain_(usage_of(listing, false)),
        as_written_(schedule_of(listing, plain_, written_order)),
        without_hints_(scheduled(listing, plain_, options, all_)) {
    const auto has_hints = [](const Step& step) { return !step.may_overwrite.empty(); };
    if (options.reuse && options.in_place && std::ranges::any_of(listing.steps, has_hints)) {
      hinted_ = usage_of(listing, true);
      with_hints_ = scheduled(listing, *hinted_, options, all_);
    }
  }

  detail::Planned plan() {
    Bytes bound = (with_hints_ ? *with_hints_ : without_hints_).lower_bound;
    const Bytes capacity = options_.capacity.value_or(~Bytes{0});
    if (lowest().schedule.peak <= capacity) {
      minimise();
    }
    if (!best_ || best_->bytes > capacity) {
      bound = fit_by_recomputing(capacity, bound);
    }
    Layout& layout = best_.value();  // NOLINT(bugprone-unchecked-optional-access): one of the two made it
    if (const std::string fault = fault_of(listing_, layout); !fault.empty()) {
      fail<Error>("plan: the plan failed its check, which is a bug in warpdice: {}", fault);
    }
    bound = std::min(bound, layout.peak.bytes);
    return {listing_, std::move(layout), bound, as_written_.peak, plain_.end_to_end().second};
  }

 private:
  [[nodiscard]] const Scheduled& lowest() const {
    return with_hints_ && with_hints_->schedule.peak < without_hints_.schedule.peak ? *with_hints_ : without_hints_;
  }

  /// Packs a schedule, unless its peak shows that it cannot do better than the best so far.
  void consider(const Usage& usage, const Schedule& schedule, std::uint64_t steps, LayoutOptions how = {}) {
    if (best_ && best_->bytes <= std::max(schedule.peak, how.capacity.value_or(0))) {
      return;
    }
    Effort packing(steps, all_);
    how.packing = options_.reuse ? &packing : nullptr;
    Layout layout = layout_of(listing_, usage, schedule, how);
    if (!best_ || layout.bytes < best_->bytes) {
      best_ = std::move(layout);
    }
  }

  /// An order with a lower peak may still pack worse, and so may longer chains of overwrites.
  void minimise() {
    const std::uint64_t steps = options_.time_limit ? kAllSteps : kUsualSteps;
    if (const Scheduled& hinted = lowest(); &hinted != &without_hints_) {
      consider(hinted.usage, hinted.schedule, kUsualSteps / 4);
      consider(hinted.usage, hinted.schedule, options_.time_limit ? steps : steps / 4, {.overwrites_all = true});
    }
    consider(without_hints_.usage, without_hints_.schedule, steps);
    if (without_hints_.schedule.bodies != as_written_.bodies) {
      consider(plain_, as_written_, steps);
    }
    if (hinted_) {
      consider(*hinted_, schedule_of(listing_, *hinted_, written_order), 0, {.overwrites_all = true});
    }
  }

  /// Returns the lower bound that holds for the result.
  Bytes fit_by_recomputing(Bytes capacity, Bytes bound) {
    const auto has_cost = [](const Step& step) { return step.cost.has_value(); };
    const bool may_recompute = options_.reuse && std::ranges::any_of(listing_.steps, has_cost);
    const Usage& written = hinted_ ? *hinted_ : plain_;
    if (may_recompute) {
      bound = std::min(bound, bound_with_recomputation(listing_, written, options_, all_));
    }
    if (bound > capacity) {
      throw DoesNotFit(fmt::format("plan: no plan fits in {} bytes: it is proved that it needs at least {}{}", capacity,
                                   bound, may_recompute ? "" : ", since no statement has a cost and may run again"),
                       bound);
    }
    const Scheduled& first = with_hints_ ? *with_hints_ : without_hints_;
    Bytes least = first.schedule.peak;
    if (may_recompute && !try_to_fit(first.usage, first.schedule, capacity, least) && !first.usage.removed().empty()) {
      // An array that is built in the target of a removed copy may no longer be recomputed.
      try_to_fit(written, schedule_of(listing_, written, written_order), capacity, least);
    }
    if (!best_ || best_->bytes > capacity) {
      throw DoesNotFit(
          fmt::format("plan: found no plan that fits in {} bytes; the best {} {}, and none needs less than {}",
                      capacity, least > capacity ? "has a peak of" : "takes",
                      least > capacity || !best_ ? least : best_->bytes, bound),
          bound);
    }
    return bound;
  }

  /// A peak within the capacity may not pack into it, so each round aims lower. `least` gets the lowest peak.
  bool try_to_fit(const Usage& usage, const Schedule& start, Bytes capacity, Bytes& least) {
    constexpr int kRounds = 6;
    Bytes target = capacity;
    for (int round = 0; round < kRounds; ++round) {
      Effort effort = all_.part(
          std::max(kRecomputingSteps >> std::min(round, 2), kRecomputingStepsForEach * listing_.steps.size()));
      const Schedule schedule = with_recomputation(listing_, usage, start, {target, options_.reorder}, effort);
      least = std::min(least, schedule.peak);
      if (schedule.peak > capacity) {
        return false;
      }
      if (hinted_) {
        consider(usage, schedule, kUsualSteps / 8, {.capacity = capacity, .overwrites_all = true});
      }
      consider(usage, schedule, kUsualSteps / (round == 0 ? 2 : 4), {.capacity = capacity});
      const Bytes bytes = best_.value().bytes;  // NOLINT(bugprone-unchecked-optional-access): made just above
      if (bytes <= capacity || schedule.peak > target) {
        return bytes <= capacity;
      }
      const Bytes step = std::max<Bytes>({(bytes - capacity) / 2, (capacity >> 9) << round, 1});
      target = schedule.peak - std::min(schedule.peak, step);
    }
    return false;
  }

  const Listing& listing_;
  const PlanOptions& options_;
  Effort all_;
  Usage plain_;
  Schedule as_written_;
  Scheduled without_hints_;
  std::optional<Usage> hinted_;
  std::optional<Scheduled> with_hints_;
  std::optional<Layout> best_;
};

}  // namespace

detail::Planned planned(const Listing& listing, const PlanOptions& options) {
  check_contents(listing);
  return Planner(listing, options).plan();
}

}  // namespace warpdice::plan
