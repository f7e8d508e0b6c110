// The values of cellular automata, as Python has them. Every triple is (z, y, x), the order of its arrays' axes.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <array>

#include "bindings.hpp"
#include "warpdice/life/object.hpp"

namespace warpdice::python {

using Triple = std::array<std::int64_t, 3>;
using Name = std::string_view;

inline life::Point point_of(const Triple& triple) { return {triple[2], triple[1], triple[0]}; }

inline std::optional<life::Point> point_of(const std::optional<Triple>& triple) {
  return triple ? std::optional(point_of(*triple)) : std::nullopt;
}

inline std::string path_of(const nb::bytes& path) { return {path.c_str(), path.size()}; }
inline nb::tuple tuple_of(life::Point point) { return nb::make_tuple(point.z, point.y, point.x); }

inline nb::tuple tuple_of(const life::Object& object) {
  return nb::make_tuple(object.code, to_string(object.kind), object.period, tuple_of(object.displacement),
                        object.population);
}

void bind_census(nb::module_& module);

}  // namespace warpdice::python
