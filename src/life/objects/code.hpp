// The names of objects. They extend Adam Goucher's apgcodes, and Allan Wechsler's format in them, to layers and states.
#pragma once

#include "life/objects/cell_list.hpp"
#include "warpdice/life/object.hpp"

namespace warpdice::life {

inline ObjectKind kind_of(std::uint64_t period, Point displacement) {
  return displacement != Point{} ? ObjectKind::spaceship : period > 1 ? ObjectKind::oscillator : ObjectKind::still;
}

/// The displacement is that of the orientation in the code.
Object object_of(const Orbit& orbit, const Rule& rule);

CellList cells_of_code(std::string_view code);

}  // namespace warpdice::life
