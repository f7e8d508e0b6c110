// An exact search that also serves buffers with windows, which can interlock and so have no order from the ground up.
#pragma once

#include "plan/pack/problem.hpp"

namespace warpdice::plan {

/// Keeps each buffer as low as the choices so far allow. Of two slabs that overlap, it puts one below and then the
/// other.
Verdict search_pairs(const Problem& problem, Bytes capacity, Effort& effort, Offsets& offsets);

}  // namespace warpdice::plan
