// A search for offsets within a capacity. It is exact if buffers take their whole size whenever they are live.
//
// Any packing can be let fall until each buffer rests on the ground or on another, so only such packings are tried,
// from the ground up, and parts that no longer touch are solved apart (Moffitt, "MiniMalloc", 2023). The search keeps a
// lower bound on each offset. A buffer with nothing lower beside it either lies at its bound, or on one that is yet to
// be placed.
#pragma once

#include "plan/pack/problem.hpp"

namespace warpdice::plan {

/// The seed picks the order in which buffers are tried. The offsets are set if they fit.
Verdict search_skyline(const Problem& problem, Bytes capacity, std::uint64_t seed, Effort& effort, Offsets& offsets);

}  // namespace warpdice::plan
