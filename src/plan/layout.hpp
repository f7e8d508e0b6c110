// A schedule with a place for each life of each storage.
#pragma once

#include <map>

#include "plan/passes/body.hpp"

namespace warpdice::plan {

struct Layout {
  struct Place {
    Bytes offset;
    std::int64_t lower, upper;
  };

  /// A root takes a new place just before a statement that runs more than once writes it.
  struct Move {
    Index root;
    Place place;
  };

  /// The first time at which the most bytes are live, and the storages that hold them.
  struct Peak {
    Bytes bytes = 0;
    std::int64_t time = -1;
    std::vector<Index> storages = {};
  };

  Schedule schedule;
  std::vector<Index> removed;
  /// The place of each storage. Of one that moves, it is the first, or the last if it is an output.
  std::vector<Place> places = {};
  /// Keyed by the number of a loop, and a position in its body.
  std::map<std::pair<Index, Index>, std::vector<Move>> moves = {};
  Peak peak = {};
  Bytes bytes = 0;
  Bytes alignment = 1;

  [[nodiscard]] std::span<const Move> moves_at(Index loop, Index position) const {
    const auto found = moves.find({loop, position});
    return found == moves.end() ? std::span<const Move>() : found->second;
  }
};

struct LayoutOptions {
  /// Without an effort to pack them with, the storages lie end to end.
  Effort* packing = nullptr;
  /// The search for a packing stops at one that fits it.
  std::optional<Bytes> capacity = {};
  /// If false, a result overwrites a read only where the schedule's peak needs that.
  bool overwrites_all = false;
};

Layout layout_of(const Listing& listing, const Usage& usage, Schedule schedule, const LayoutOptions& options);

/// Returns what is wrong with the layout, or an empty string.
std::string fault_of(const Listing& listing, const Layout& layout);

}  // namespace warpdice::plan
