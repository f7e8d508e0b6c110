// A guess at the work of pricing, which decides whether to start a GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "warpdice/pricing.hpp"

namespace warpdice::cli {

/// Starting a GPU takes about as long as a few cores need for this many normals, or steps of a cell.
inline constexpr double kWorthAGpu = 5e8;

struct Effort {
  double normals = 0;
  /// The paths that will be reported as progress, if that is known.
  std::optional<std::uint64_t> paths = {};
  const char* unit = "steps";
};

/// Throws if the trade is invalid.
Effort effort_of(const pricing::Trade& trade);

/// The mean normals of a trade, from a sample of them.
double mean_effort(std::span<const pricing::Trade> trades);

}  // namespace warpdice::cli
