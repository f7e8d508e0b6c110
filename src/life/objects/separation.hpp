// Tells the objects of a periodic pattern apart, however close they lie.
#pragma once

#include "life/objects/cell_list.hpp"

namespace warpdice::life {

/// Splits the first phase into parts, each of which evolves alone just as it does among the others. Cells belong
/// together if they touch, if one takes part in the other's birth, or if they keep a birth from happening.
std::vector<CellList> separated(const Orbit& orbit, const ListStepper& stepper);

}  // namespace warpdice::life
