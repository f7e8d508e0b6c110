// CCCL's distributions and shuffle as rivals. They need CCCL 3.3 or later.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "bench/timing.hpp"

namespace warpdice::bench {

/// The rivals by the names of their jobs. Each writes `count` values of up to 8 bytes to the GPU's memory at `out`.
std::map<std::string, Rival> cccl_rivals(void* out, std::size_t count);

}  // namespace warpdice::bench
