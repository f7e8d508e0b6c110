// Patterns that are too wide to draw cell by cell.
#pragma once

#include "life/steppers/bricks.hpp"

namespace warpdice::viewer {

/// Each bit of each plane is set if any of its 2 x 2 x 2 is. Places, which count from -kReach, are halved.
life::Bricks halved(const life::CellView& cells, const Device& cpu);

}  // namespace warpdice::viewer
