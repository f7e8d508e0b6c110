// When each storage is live, in a schedule.
#pragma once

#include "plan/passes/body.hpp"
#include "warpdice/plan/pack.hpp"

namespace warpdice::plan {

/// Times are places in the flattened order.
struct Lifetimes {
  /// A life that a run of a repeated statement starts.
  struct Birth {
    std::int64_t time;
    Index storage, life;
  };

  /// The first life of each storage, and then those that recomputation adds. A life lasts from its first touch to its
  /// last, and throughout any loop that it crosses. A storage that is never touched, or lies in another, has no size.
  std::vector<Request> lives;
  std::vector<Birth> births;
  /// Pairs of lives of which one ends where the other begins, and may hand its place on. They are in order of time.
  std::vector<Overwrite> overwrites;
};

Lifetimes lifetimes_of(const Listing& listing, const Usage& usage, const Schedule& schedule);

}  // namespace warpdice::plan
