// Sums whose order is the same on every device.
#pragma once

#include "warpdice/array_view.hpp"

namespace warpdice::random::gradients {

/// Checks that an output is f32 or f64, on the CPU or CUDA.
void check_output(std::string_view operation, const ArrayView& out);

/// As sum_to, for the terms times any factors. Both are broadcast to `shape`.
void sum_products(const ArrayView& out, const Extents& shape, const ConstArrayView& terms,
                  const ConstArrayView* factors);

}  // namespace warpdice::random::gradients
