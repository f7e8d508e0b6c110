// letters.inc, as C++.
#pragma once

#include "warpdice/kernel/classic.hpp"
#include "warpdice/kernel/detail/sampler.hpp"

namespace warpdice::detail {

inline constexpr auto kStringsKind = static_cast<uint32_t>(DrawKind::strings);

#include "letters.inc"

}  // namespace warpdice::detail
