// Contracts, checked against a model.
#pragma once

#include <cstdint>

#include "pricing/monte_carlo/model.hpp"

namespace warpdice::pricing {

/// With its weights or references filled in, so that they stay when a spot is bumped.
Contract completed(const Contract& contract, const Model& model);

/// The nearest, counted from 1.
std::uint32_t date_at(const Model& model, double time);

}  // namespace warpdice::pricing
