// The statements of one loop, or of the program, as the ordering sees them: each inner loop is one statement.
#pragma once

#include <functional>

#include "plan/passes/copies.hpp"

namespace warpdice::plan {

struct Use {
  Index local;
  bool reads, writes;
};

/// A storage, as one body sees it. One that an outer body owns is live throughout, and so counts as 0 bytes here.
struct LocalStorage {
  Bytes bytes;
  bool is_there_at_start, stays;
};

/// Its statements are numbered in the written order.
struct Body {
  /// For each statement, the storages that it uses, each at most once. A use that neither reads nor writes only keeps
  /// it alive.
  Lists<Use> uses;
  /// The peak inside each statement that is a loop.
  std::vector<Bytes> inner;
  /// The statements that must keep their order, whatever their arrays.
  std::vector<Index> with_effects;
  std::vector<LocalStorage> locals;
  /// The bytes that are live at the start, and those that stay live throughout without being used.
  Bytes at_start = 0;
  Bytes untouched = 0;

  [[nodiscard]] Index size() const { return uses.size(); }
};

using Order = std::vector<Index>;

/// The bytes that are live during each statement of the order.
std::vector<Bytes> loads_of(const Body& body, const Order& order);
Bytes peak_of(const Body& body, const Order& order);
Order written_order(const Body& body);

/// For each storage: the innermost loop whose body has all its touches, or kNone if it has none.
std::vector<Index> owners_of(const Listing& listing, const Usage& usage);

struct Schedule {
  /// For each loop, its steps.
  std::vector<std::vector<Index>> bodies;
  Bytes peak = 0;
};

/// Calls `choose` to order each body, the inner ones first.
Schedule schedule_of(const Listing& listing, const Usage& usage, const std::function<Order(const Body&)>& choose);

/// Returns all steps in their scheduled order, with each loop before its body, and without step 0.
std::vector<Index> flattened(const Listing& listing, const Schedule& schedule);

}  // namespace warpdice::plan
