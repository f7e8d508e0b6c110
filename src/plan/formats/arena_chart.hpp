// Buffers over time and address, as SVG.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "warpdice/plan/planner.hpp"

namespace warpdice::io {

struct ArenaChart {
  struct Peak {
    std::int64_t time;
    std::uint64_t bytes;
  };

  std::string title, subtitle, time_name;
  /// Those with the same name get the same colour.
  std::vector<plan::Placement> boxes;
  std::uint64_t height;
  /// The time at which the most bytes are live, to be marked.
  std::optional<Peak> peak = {};
};

/// Of very many boxes, it draws the largest and says so.
std::string to_svg(ArenaChart chart);

}  // namespace warpdice::io
