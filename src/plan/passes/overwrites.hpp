// In-place reuse: where a statement's result may take the place of an array that it reads for the last time.
#pragma once

#include "plan/passes/copies.hpp"

namespace warpdice::plan {

/// Two storages, or two locals of a body. If `read` dies in the statement and `result` is born in it, they may start at
/// the same offset. The result is never the larger.
struct Overwrite {
  Index read, result;
};

/// Returns, for each step, the hints that are safe in any order, the tightest fit first. `owners` is from owners_of().
Lists<Overwrite> overwrites_of(const Listing& listing, const Usage& usage, std::span<const Index> owners);

}  // namespace warpdice::plan
