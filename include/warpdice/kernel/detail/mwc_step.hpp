// The step, the skip and the seeding of the engine `mwc`, compiled as C++.
#pragma once

#include "sampler.hpp"

namespace warpdice::detail {

inline constexpr auto kMwcKind = static_cast<std::uint32_t>(DrawKind::mwc);

#include "../portable/mwc.inc"

}  // namespace warpdice::detail
