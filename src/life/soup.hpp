// Random starts.
#pragma once

#include "life/stepper.hpp"

namespace warpdice::life {

/// Checks the soup, and says where it goes.
Box soup_box(const Space& space, const Soup& soup);

/// `grid` is that of a window which has the box, or else some of its layers.
void pour_soup(Processor& processor, const Soup& soup, const Box& box, const CellView& grid);

}  // namespace warpdice::life
