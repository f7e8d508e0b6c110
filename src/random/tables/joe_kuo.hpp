// Joe and Kuo's direction numbers for Sobol's sequence (2008).
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpdice::random {

/// 64 numbers of 64 bits for each dimension.
std::vector<std::uint64_t> joe_kuo_directions(std::size_t dims);

}  // namespace warpdice::random
