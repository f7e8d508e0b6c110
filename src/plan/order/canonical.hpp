// A numbering of a body's statements that depends on their graph alone, and not on the order in which they were
// written.
#pragma once

#include "plan/passes/hazards.hpp"

namespace warpdice::plan {

/// Sorts the statements by their depth, and then by a hash of all that comes before and after them (colour refinement,
/// after Weisfeiler and Leman 1968). The written order decides only between statements that this cannot tell apart.
Order canonical_order(const Body& body, const Graph& graph);

/// Returns the body as if it had been written in this order.
Body rewritten(const Body& body, const Order& order);

}  // namespace warpdice::plan
