// Draws from weights that are used only once.
#pragma once

#include <cstdint>
#include <span>

#include "warpdice/random.hpp"

namespace warpdice::random {

/// Gives what filling `out` from a Categorical would. For few draws, it works out only the columns that they meet.
void fill_by_weights(Generator& generator, Span<std::int64_t> out, std::span<const double> weights);

}  // namespace warpdice::random
