#pragma once

#include "warpdice/span.hpp"

namespace warpdice::runtime::cuda {

/// Whether any of the values, which are on a GPU, is neither 0 nor as large as a normal f32. Waits for the GPU.
bool underflows_f32(Span<const double> values);

}  // namespace warpdice::runtime::cuda
