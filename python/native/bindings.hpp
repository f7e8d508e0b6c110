// The parts of the module. The Python files check the arguments' types and shapes, and give the public names.
#pragma once

#include <nanobind/nanobind.h>

namespace warpdice::python {

namespace nb = nanobind;

void bind_memory(nb::module_& module);
void bind_random(nb::module_& module);
void bind_numpy(nb::module_& module);
void bind_selection(nb::module_& module);
void bind_small_draws(nb::module_& module);
void bind_tensors(nb::module_& module);
void bind_tridiagonal(nb::module_& module);
void bind_life(nb::module_& module);
void bind_pricing(nb::module_& module);
void bind_book(nb::module_& module);
void bind_simulation(nb::module_& module);
void bind_plan(nb::module_& module);
void bind_torch(nb::module_& module);
void bind_xla(nb::module_& module);

}  // namespace warpdice::python
