// When a path draws each point of its bridge, and where it keeps it.
#pragma once

#include <cstdint>
#include <vector>

#include "pricing/monte_carlo/model.hpp"

namespace warpdice::pricing {

struct Schedule {
  std::vector<paths::Draw<double>> draws;
  std::vector<paths::StepEnd> ends;
  /// The numbers in a path's state.
  std::uint32_t state_size = 0;
};

Schedule schedule_of(const Model& model);

}  // namespace warpdice::pricing
