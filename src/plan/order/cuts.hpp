// The least that can be live during one statement, over all orders. The statements that run before it are a closed set
// of the graph, and the cheapest such set is a minimum cut (Picard 1976), with a hyperedge for each storage (Lawler
// 1973).
#pragma once

#include "plan/passes/hazards.hpp"

namespace warpdice::plan {

/// No order has a lower peak. `order` is any valid one, and a good one saves work.
Bytes cut_bound(const Body& body, const Graph& graph, const Order& order, Effort& effort);

/// Moves the statements that a minimum cut finds on the wrong side of the peak across it, again and again. It stops at
/// `enough`, and keeps the best order that it met.
void reorder_by_cuts(const Body& body, const Graph& graph, Order& order, Bytes enough, Effort& effort);

}  // namespace warpdice::plan
