// A warp engine's step is a linear map on its d state bits. Its period is 2^d - 1 if its polynomial is primitive.
#pragma once

#include "engines/warp/polynomial.hpp"
#include "warpdice/kernel/warp_parameters.hpp"

namespace warpdice::engines {

constexpr unsigned state_bits(const WarpParameters& engine) { return 32 * engine.state_words(); }

/// The minimal polynomial of one state bit. If its degree is d, it is the step's characteristic polynomial.
Polynomial polynomial_of(const WarpParameters& engine);

/// A proof, for a degree of 256, 512, 1024 or 2048: z has the order 2^degree - 1.
bool is_primitive(const Polynomial& polynomial);

bool has_full_period(const WarpParameters& engine);

}  // namespace warpdice::engines
