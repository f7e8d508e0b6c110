// Buffers over time and address, as SVG.
#pragma once

#include <string>
#include <vector>

#include "warpdice/plan/planner.hpp"

namespace warpdice::io {

struct ArenaChart {
  std::string title, subtitle, time_name;
  /// Those with the same name get the same colour.
  std::vector<plan::Placement> boxes;
  std::uint64_t height;
};

/// Of very many boxes, it draws the largest and says so.
std::string to_svg(ArenaChart chart);

}  // namespace warpdice::io
