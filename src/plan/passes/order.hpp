// Orders of a body's statements with a low peak.
#pragma once

#include "plan/passes/hazards.hpp"

namespace warpdice::plan {

/// Returns the written order, unless another has a lower peak. Given enough effort, it is optimal for up to 64
/// statements.
Order best_order(const Body& body, const Graph& graph, Effort& effort);

/// Runs each statement as late as possible, just before the first that needs it. With `by_need`, the predecessor that
/// needs the most memory goes first (Sethi and Ullman 1970; Liu 1987).
Order on_demand(const Body& body, const Graph& graph, bool by_need);

/// Moves up each statement that frees at least what it takes, as far as the peak does not rise.
Order with_early_frees(const Body& body, const Graph& graph, const Order& order);

/// Searches the orders of the statements around the peak, as long as that lowers it.
void polish(const Body& body, const Graph& graph, Order& order, Effort& effort);

}  // namespace warpdice::plan
