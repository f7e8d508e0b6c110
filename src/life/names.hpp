// The choices of a run, from their names in any letter case.
#pragma once

#include <string_view>

#include "warpdice/life.hpp"

namespace warpdice::life {

/// `what` names the thing in the error.
Boundary boundary_named(std::string_view name, std::string_view what = "the boundary");
Algorithm algorithm_named(std::string_view name, std::string_view what);
Symmetry symmetry_named(std::string_view name, std::string_view what);
Compile compile_named(std::string_view name, std::string_view what);

}  // namespace warpdice::life
