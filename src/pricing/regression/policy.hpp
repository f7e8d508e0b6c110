// Longstaff and Schwartz's method (2001): going back from the last opportunity to exercise, it regresses what the paths
// get by waiting on what the holder knows.
#pragma once

#include <cstdint>
#include <vector>

#include "pricing/regression/basis.hpp"
#include "warpdice/device.hpp"

namespace warpdice::pricing::regression {

struct Training {
  /// On the device: the columns of each opportunity, as kernels.hpp has them, and then the paths' totals without any
  /// exercise, which are overwritten.
  double* columns;
  /// A multiple of 128.
  std::uint32_t paths;
  std::uint32_t opportunities;
  /// Whether the contract ends with the last opportunity, so that waiting is worth 0 there.
  bool ends_with_exercise;
};

/// Returns the rule of each opportunity, as Basis describes it.
std::vector<double> fit(const Device& device, const Basis& basis, const Training& training);

}  // namespace warpdice::pricing::regression
