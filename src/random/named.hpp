// Distributions by name, for callers that have no C++ types.
#pragma once

#include <span>
#include <string_view>

#include "warpdice/distribution.hpp"

namespace warpdice::random {

/// The parameters come in the order of the members of the distribution's struct, and those left out get their defaults.
/// `categorical` is not among the names, since its table needs a device.
Distribution distribution_named(std::string_view name, std::span<const Parameter> parameters);

}  // namespace warpdice::random
