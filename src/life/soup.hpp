// Soups, which are patterns of random cells.
#pragma once

#include "life/steppers/stepper.hpp"

namespace warpdice::life {

/// Checks the soup, and says where it goes.
Box soup_box(const Space& space, const Soup& soup);

/// Draws the soup's cells into `grid`, which holds all of the box or some of its layers.
void pour_soup(Processor& processor, const Soup& soup, const Box& box, const CellView& grid);

}  // namespace warpdice::life
