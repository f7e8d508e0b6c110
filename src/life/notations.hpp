// The notations of 2D rules, as Golly's RLE files have them.
#pragma once

#include <string>
#include <string_view>

#include "warpdice/life/rule.hpp"

namespace warpdice::life {

/// Reads B3/S23, b3s23, 23/3, B2/S345/C4, 345/2/4 or Life.
Rule parse_planar_rule(std::string_view text);

/// Whether the text has one of those forms, which Rule::parse would read as a 3D rule.
bool has_planar_notation(std::string_view text);

/// B3/S23, or with decay 345/2/4, which older versions of Golly need.
std::string planar_notation(const Rule& rule);

}  // namespace warpdice::life
