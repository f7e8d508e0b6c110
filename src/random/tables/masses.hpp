// The arithmetic of an alias table, which the host and CUDA share.
#pragma once

#include <cstdint>

#include "warpdice/kernel/detail/formulas.hpp"

namespace warpdice::random {

using Mass = __uint128_t;

/// Rounds as a cast does, which would be a slow call. The mass is below 2^126.
WARPDICE_FUNCTION double to_double(Mass mass) {
  const auto high = static_cast<std::uint64_t>(mass >> 64);
  const auto low = static_cast<std::uint64_t>(mass);
  if (high == 0) {
    return static_cast<double>(low);
  }
#if defined(__CUDA_ARCH__)
  const int shift = 65 - __clzll(static_cast<long long>(high));
#else
  const int shift = 65 - __builtin_clzll(high);
#endif
  const auto top = static_cast<std::int64_t>(mass >> shift) | (low << (64 - shift) != 0 ? 1 : 0);
  return static_cast<double>(top) * static_cast<double>(std::uint64_t{1} << shift);
}

/// A weight over the largest, in units of 2^-62.
WARPDICE_FUNCTION std::uint64_t share_of(double weight, double largest) {
  const double normal = weight > detail::ScalarFormulas<double>::kSmallestNormal ? weight : 0;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(normal / largest * 0x1p62));
}

/// A weight's mass is its share times the number of weights. The masses' mean is then the capacity of a column.
class MassScale {
 public:
  MassScale(std::uint64_t size, Mass all_shares)
      : size_(size),
        capacity_(all_shares),
        min_heavy_share_(static_cast<std::uint64_t>((all_shares - 1) / size + 1)),
        real_capacity_(to_double(all_shares)) {}

  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t size() const { return size_; }
  [[nodiscard]] WARPDICE_FUNCTION Mass capacity() const { return capacity_; }
  [[nodiscard]] WARPDICE_FUNCTION bool is_light(std::uint64_t share) const { return share < min_heavy_share_; }
  [[nodiscard]] WARPDICE_FUNCTION Mass mass_of(Mass shares) const { return shares * size_; }

  /// That of a column with this mass of its own, which is below the capacity.
  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t threshold_of(Mass mass) const {
    return static_cast<std::uint64_t>(detail::minimum(to_double(mass) / real_capacity_, 1 - 0x1p-53) * 0x1p64);
  }

 private:
  std::uint64_t size_;
  Mass capacity_;
  std::uint64_t min_heavy_share_;
  double real_capacity_;
};

}  // namespace warpdice::random
