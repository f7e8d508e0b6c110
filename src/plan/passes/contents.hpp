// Which bytes of each array hold data, through the written order.
#pragma once

#include "plan/listing.hpp"

namespace warpdice::plan {

/// Loops without a count that made no trip in some run.
struct SkippedLoops {
  /// Their steps, in increasing order.
  std::vector<Index> loops = {};
  /// Reads from this step on are not checked.
  Index end = kNone;

  auto operator<=>(const SkippedLoops&) const = default;
};

/// Throws if a statement reads what nothing wrote, or what was destroyed. A loop without a count is taken to make at
/// least one trip unless it is listed, so the runner checks again when one makes none.
void check_contents(const Listing& listing, const SkippedLoops& skipped = {});

}  // namespace warpdice::plan
