// Soups, which are patterns of random cells.
#pragma once

#include "life/steppers/stepper.hpp"

namespace warpdice::life {

/// Checks the soup, and says where it goes.
Box soup_box(const Space& space, const Soup& soup);

/// For each cell of a symmetric soup, the index of the draw that it takes. It is empty for a soup without symmetry.
/// Throws unless the rule and the box have the symmetry.
std::vector<std::uint32_t> symmetric_draws(const Rule& rule, Symmetry symmetry, Point size);

/// Draws a soup on the host, with a byte for each of its cells. `draws` is from symmetric_draws().
void draw_soup(const Device& cpu, const Soup& soup, std::span<const std::uint32_t> draws,
               std::span<std::uint8_t> cells);

/// Draws the soup's cells into `grid`, which holds all of the box or some of its layers.
void pour_soup(Processor& processor, const Soup& soup, const Box& box, const CellView& grid);

}  // namespace warpdice::life
