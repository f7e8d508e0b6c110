// The Greeks of a PDE's price, from several grids.
#pragma once

#include <span>

#include "pricing/one_asset/adjoint.hpp"

namespace warpdice::pricing::one_asset {

/// Solves the grids up to about this level again, with their derivatives. Returns nothing if they are too large for
/// that.
std::vector<Derivatives> derivatives_for(const Job& job, const Setup& setup, uint32_t level, const Device& host);

void report_greeks(const Job& job, const Setup& setup, std::vector<Derivatives> grids, Valuation& valuation);

}  // namespace warpdice::pricing::one_asset
