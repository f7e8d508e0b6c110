// What the fill of NormalVectors shares with its gradient.
#pragma once

#include "warpdice/distribution.hpp"

namespace warpdice::random {

/// Checks the covariance's place and shape, and the tolerance.
const ConstArrayView& covariance_of(const NormalVectors& distribution, const Device& device);

}  // namespace warpdice::random
