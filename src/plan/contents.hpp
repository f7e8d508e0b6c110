// Which bytes of each array hold data, through the written order.
#pragma once

#include "plan/listing.hpp"

namespace warpdice::plan {

/// Throws InvalidArgument for a read of what nothing wrote or a write in its block destroyed, and for writes that
/// collide.
void check_contents(const Listing& listing);

}  // namespace warpdice::plan
