// Alias analysis: which storage each name stands for, at each step.
#pragma once

#include <map>

#include "plan/listing.hpp"

namespace warpdice::plan {

/// Tracks which storage each double buffer lies in, as the program runs in its written order.
class Bindings {
 public:
  enum class Parity : std::uint8_t { even, odd, unknown };
  /// The parity of each pair's swaps, keyed by the pair's first root.
  using Parities = std::map<Index, Parity>;

  explicit Bindings(const Listing& listing);

  void enter(Index loop);
  void leave(Index loop);

  /// Returns the storage of a root. If a loop without a count may have swapped it, the second is the other candidate.
  [[nodiscard]] std::pair<Index, Index> places_of(Index root) const;

  [[nodiscard]] const Parities& swaps_in_trip(Index loop) const { return in_trip_[listing_.steps[loop].loop]; }

 private:
  static Parity sum(Parity a, Parity b);

  const Listing& listing_;
  /// For each loop: the swaps of one trip, and of all its trips.
  std::vector<Parities> in_trip_, in_loop_;
  std::vector<Parity> now_;
  std::vector<Parities> at_entry_;
};

/// Calls visit(step) in the written order, and left(loop) after a body, with the bindings as they are there. A loop is
/// visited inside itself, where its condition is read.
template <class Visit, class Left>
void walk(const Listing& listing, Index loop, Bindings& bindings, const Visit& visit, const Left& left) {
  bindings.enter(loop);
  visit(loop);
  for (Index step = loop + 1; step < listing.steps[loop].end; step = listing.steps[step].end) {
    if (listing.steps[step].kind == Kind::loop) {
      walk(listing, step, bindings, visit, left);
    } else {
      visit(step);
    }
  }
  bindings.leave(loop);
  left(loop);
}

struct Touch {
  Index storage;
  bool writes;
  /// False if the array may lie in either of two storages. A second touch then names the other.
  bool is_certain;
  /// It keeps the storage alive but orders nothing: the two buffers of a pair that shares no block are always apart.
  bool is_shadow;
  Range range;
  /// It is a read that the statement may overwrite, or the result that may do so.
  bool is_hinted = false;
};

/// The storages that each step touches, reads first, and a last list for the outputs. A loop writes what it swaps.
using Touches = Lists<Touch>;

Touches touches_of(const Listing& listing, bool with_hints);

/// Returns the storages, with each pair's alignments made equal, and sizes padded to the smallest alignment.
std::vector<Storage> storages_of(const Listing& listing);

}  // namespace warpdice::plan
