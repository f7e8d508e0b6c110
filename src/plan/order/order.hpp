// Orders of a body's statements with a low peak.
#pragma once

#include "plan/passes/hazards.hpp"

namespace warpdice::plan {

/// The most statements that polish() orders at once.
inline constexpr Index kWidestWindow = 64;

enum class Search : std::uint8_t {
  /// Greedy orders, and a local search from the best. The lower bound is a weak one.
  quick,
  /// That, and a strong lower bound.
  bound,
  /// Also a search from an order that does not depend on the written one.
  thorough,
};

struct Ordering {
  Order order;
  /// No order has a lower peak.
  Bytes lower_bound;
};

/// Returns the written order, unless another has a lower peak. Given enough effort, it is optimal for up to 64
/// statements.
Ordering best_order(const Body& body, Search search, Effort& effort);

/// Returns a few greedy orders that do not depend on the written one.
std::vector<Order> canonical_orders(const Body& body);

/// Runs each statement as late as possible, just before the first that needs it. With `by_need`, the predecessor that
/// needs the most memory goes first (Sethi and Ullman 1970; Liu 1987).
Order on_demand(const Body& body, const Graph& graph, bool by_need);

/// Moves up each statement that frees at least what it takes, as far as the peak does not rise.
Order with_early_frees(const Body& body, const Graph& graph, const Order& order);

/// Improves the whole order by a random search of so many steps, or until its peak is `enough`.
void anneal(const Body& body, const Graph& graph, Order& order, Bytes enough, std::uint64_t steps, Effort& effort);

/// Searches the orders of the statements around the peak, as long as that lowers it. Returns whether it has proved
/// the order optimal.
bool polish(const Body& body, const Graph& graph, Order& order, Effort& effort);

}  // namespace warpdice::plan
