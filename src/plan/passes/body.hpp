// The statements of one loop, or of the program, as the ordering sees them: each inner loop is one statement.
#pragma once

#include <functional>

#include "plan/passes/overwrites.hpp"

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
  Lists<Use> uses = {};
  Lists<Overwrite> overwrites = {};
  /// The peak inside each statement that is a loop.
  std::vector<Bytes> inner = {};
  /// The statements that must keep their order, whatever their arrays.
  std::vector<Index> with_effects = {};
  std::vector<LocalStorage> locals = {};
  /// The bytes that are live at the start, and those that stay live throughout without being used.
  Bytes at_start = 0;
  Bytes untouched = 0;

  [[nodiscard]] Index size() const { return uses.size(); }
};

/// A statement that is in it again starts a new life for each storage that it writes.
using Order = std::vector<Index>;

/// A local is live from place `first` to place `last`. For one that stays, `last` is past the end of the order.
struct Life {
  Index local, first, last;
  /// The local's life before this one, if it has one.
  Index earlier;
};

struct Profile {
  std::vector<Life> lives;
  /// For each local, its last life.
  std::vector<Index> latest;
  /// The bytes that are live during each statement of the order, if each overwrites what it may.
  std::vector<Bytes> loads;
};

Profile profile_of(const Body& body, const Order& order);
std::vector<Bytes> loads_of(const Body& body, const Order& order);
Bytes peak_of(const Body& body, const Order& order);
Order written_order(const Body& body);

/// The bytes of the inputs, of the outputs, or of the arrays of one statement, whichever are the most. No order needs
/// less, whatever it recomputes.
Bytes least_footprint(const Body& body);

/// For each storage: the innermost loop whose body has all its touches, or kNone if it has none.
std::vector<Index> owners_of(const Listing& listing, const Usage& usage);

struct Schedule {
  /// For each loop, its steps.
  std::vector<std::vector<Index>> bodies;
  Bytes peak = 0;
};

/// Calls `choose` to order each body, from the last loop to the first, so that inner ones come first.
Schedule schedule_of(const Listing& listing, const Usage& usage, const std::function<Order(const Body&)>& choose);

/// Returns all steps in their scheduled order, with each loop before its body, and without step 0.
std::vector<Index> flattened(const Listing& listing, const Schedule& schedule);

}  // namespace warpdice::plan
