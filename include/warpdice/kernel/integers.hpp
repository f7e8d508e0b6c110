// Uniform integers, for kernel::Generator and the warp engines. The type of the result changes no value.
#pragma once

#include "detail/prepared.hpp"

namespace warpdice::kernel {

/// Every number of [low, high) is exactly as likely.
template <class Integer>
struct Integers : detail::Prepared<detail::IntegersSampler, double, Integer> {
  /// With `endpoint`, the range has `high` too.
  WARPDICE_FUNCTION Integers(Integer low, Integer high, bool endpoint = false)
      : Integers::Prepared({static_cast<std::uint64_t>(low),
                            static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) - (endpoint ? 0U : 1U)},
                           endpoint ? low <= high : low < high) {}
};

}  // namespace warpdice::kernel
