// When each storage is live, in a schedule.
#pragma once

#include "plan/passes/body.hpp"
#include "warpdice/plan/pack.hpp"

namespace warpdice::plan {

/// Returns a request for each storage. It is live from its first touch to its last, and throughout any loop that it
/// crosses. Times are places in the flattened order. One that is never touched, or lies in another, has no size.
std::vector<Request> lifetimes_of(const Listing& listing, const Usage& usage, const Schedule& schedule);

}  // namespace warpdice::plan
