// Recomputation, or rematerialisation: an array is dropped while memory is short, and its statement runs again before
// the next read.
#pragma once

#include "plan/passes/body.hpp"

namespace warpdice::plan {

struct RecomputeOptions {
  Bytes target;
  /// Whether the first runs may leave their order.
  bool may_reorder;
  /// One greedy pass, to see how well an order suits recomputation.
  bool is_trial = false;
};

/// Where a statement may run again: at any time after its first run, and before `deadline`.
struct Rerun {
  double cost = 0;
  /// The next statement that overwrites one of its reads, if there is one.
  Index deadline = kNone;
};

/// Returns for each statement of a body whether and how it may run again, given the order and the costs. It must be the
/// only writer of its storages, which must belong to the body, and it must not read them.
std::vector<std::optional<Rerun>> reruns_of(const Body& body, const Order& order,
                                            std::span<const std::optional<double>> costs);

/// Adds runs to an order until its peak is within the target, at the least cost that it finds. If it finds no such
/// order, it returns the one with the lowest peak.
Order with_reruns(const Body& body, const Order& order, std::span<const std::optional<Rerun>> reruns,
                  const RecomputeOptions& options, Effort& effort);

/// Does that for each body of a schedule.
Schedule with_recomputation(const Listing& listing, const Usage& usage, const Schedule& start,
                            const RecomputeOptions& options, Effort& effort);

}  // namespace warpdice::plan
