// When each storage is live, in a schedule.
#pragma once

#include "plan/passes/body.hpp"
#include "warpdice/plan/pack.hpp"

namespace warpdice::plan {

/// One for each storage: from its first touch to its last, and through the whole of any loop that it crosses. Times are
/// places in the flattened order. One that is never touched, or lies in another, has no size.
std::vector<Request> lifetimes_of(const Listing& listing, const Usage& usage, const Schedule& schedule);

}  // namespace warpdice::plan
