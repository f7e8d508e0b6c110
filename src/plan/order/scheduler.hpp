// Chooses the copies to remove and the order of every body, and bounds what any other choice could gain.
#pragma once

#include "plan/passes/body.hpp"
#include "warpdice/plan/planner.hpp"

namespace warpdice::plan {

struct Scheduled {
  Usage usage;
  Schedule schedule;
  /// No order has a lower peak, whichever copies it removes.
  Bytes lower_bound = 0;
};

/// Aims at the lowest peak, and then at the fewest copies.
Scheduled scheduled(const Listing& listing, const Usage& written, const PlanOptions& options, Effort& effort);

/// No order has a lower peak, whatever it recomputes.
Bytes bound_with_recomputation(const Listing& listing, const Usage& written, const PlanOptions& options,
                               Effort& effort);

}  // namespace warpdice::plan
