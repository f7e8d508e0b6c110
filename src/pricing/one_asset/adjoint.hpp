// The derivatives of one grid's value by all numbers of the market, from one sweep forwards in time.
#pragma once

#include "pricing/market/inputs.hpp"
#include "pricing/one_asset/setup.hpp"

namespace warpdice::pricing::one_asset {

/// The adjoint keeps 16 bytes for each unit of work, so it takes no more than this.
inline constexpr std::uint64_t kMaxWorkOfAdjoint = std::uint64_t{1} << 23;

struct Derivatives {
  Solution solution;
  /// In the problem's unit of value, by the inputs in the market's units. That by the spot is left at 0.
  Inputs::Gradient gradient;
  /// What a second factor adds to theta.
  double theta_of_variance = 0;
};

Derivatives differentiate(const Market& market, const Setup& setup, uint32_t level, Isa isa);

}  // namespace warpdice::pricing::one_asset
