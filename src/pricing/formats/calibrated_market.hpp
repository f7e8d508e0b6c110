// The market that a calibration starts from, and the file that it writes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pricing/formats/job_values.hpp"
#include "warpdice/pricing/calibration.hpp"

namespace warpdice::io {

inline constexpr ChoiceNames kSmileModels = "local_volatility|surface|local_vol,heston";
inline constexpr ChoiceNames kArbitrageKinds = "bounds,parity,call_spread,butterfly,calendar_spread";

struct QuotedMarket {
  pricing::Market market;
  Times times;
};

/// Both are JSON with a job's keys, of which the market's count. The changes overrule the file.
QuotedMarket read_quoted_market(const std::optional<std::string>& path, std::string_view changes);

/// For one asset with a surface or Heston's model. It is JSON that market_of() reads, without a final line break.
std::string market_text(const pricing::Market& market, const std::optional<pricing::Calendar>& calendar);

}  // namespace warpdice::io
