// Pictures of patterns as SVG, for pages and notebooks. They need no OpenGL.
#pragma once

#include <string>

#include "warpdice/life/pattern.hpp"

namespace warpdice::io {

/// An <svg> element of `pixels` a side. Cells in one layer are seen from above if `is_flat`, and others as cubes. A
/// large pattern is drawn with one cube for several cells, which keeps the text below a megabyte.
std::string pattern_svg(const life::Pattern& pattern, unsigned states, bool is_flat, int pixels);

}  // namespace warpdice::io
