// Choosing by weights that lie on a CUDA GPU, with the values that the same weights give on the host.
//
// The weights have one axis and any type. Each call waits for the GPU.
#pragma once

#include <cstdint>
#include <vector>

#include "warpdice/fill.hpp"

namespace warpdice::tensors::cuda {

struct WeightSurvey {
  /// It is not finite if any weight is negative or not finite.
  double largest;
  double sum;
  std::uint64_t nonzero;
};

WeightSurvey survey_weights(const ConstArrayView& weights);

/// Gives what filling `out` from a Categorical would, and builds its table on the GPU.
void fill_by_weights(const ArrayView& out, const ConstArrayView& weights, const DrawIndex& index);

/// One runner in a race of exponential clocks, who arrives at the time clock / rate.
struct Runner {
  std::int64_t number;
  double clock, rate;
};

/// The first `wanted` to arrive, and about as many again, in any order. The clock of runner k is the exponential draw
/// index.offset + k.
std::vector<Runner> early_runners(const ConstArrayView& rates, std::uint64_t wanted, const DrawIndex& index);

}  // namespace warpdice::tensors::cuda
