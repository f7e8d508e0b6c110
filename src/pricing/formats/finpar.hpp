// FinPar's input files, in both dialects.
#pragma once

#include <string_view>

#include "pricing/finpar.hpp"

namespace warpdice::io {

inline constexpr std::size_t kMaxFinparBytes = std::size_t{64} << 20;

pricing::finpar::OptionPricing parse_option_pricing(std::string_view text);
pricing::finpar::LocVolCalib parse_locvol_calib(std::string_view text);

}  // namespace warpdice::io
