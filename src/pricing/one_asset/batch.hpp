// Many solves at once, on the host's threads or on a GPU. Both give the same bits.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pricing/host_threads.hpp"
#include "pricing/one_asset/setup.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing::one_asset {

struct Solve {
  const Setup* setup;
  uint32_t level;
};

std::vector<Solution> solve_all(Workspace& workspace, std::span<const Solve> solves);

}  // namespace warpdice::pricing::one_asset
