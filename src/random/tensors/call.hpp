// The checks and the layout that all operations of this folder share.
#pragma once

#include <functional>
#include <string_view>

#include "random/tensors/grid.hpp"
#include "runtime/arrays/strided.hpp"
#include "warpdice/fill.hpp"

namespace warpdice::tensors {

/// Checks that the output's device has these operations, and that its elements are apart.
void check_output(std::string_view operation, const ArrayView& out);

void check_floating(std::string_view operation, std::string_view name, DType dtype);

/// Checks an input that is read once for each element of the output, and so may be the output itself. Returns its
/// strides as broadcast.
Extents input_strides(std::string_view operation, std::string_view name, const ConstArrayView& input,
                      const ArrayView& out);

/// Checks the index, and sets the strides of the output, the draws and the arrays of keys.
Keys lay_out(std::string_view operation, const ArrayView& out, const DrawIndex& index, runtime::Axes& axes);

void for_each_grid(const runtime::Axes& axes, const std::function<void(const Grid&)>& visit);

}  // namespace warpdice::tensors
