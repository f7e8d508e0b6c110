// Tables of option quotes, as a desk saves them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "pricing/formats/calibrated_market.hpp"
#include "warpdice/pricing/calibration.hpp"

namespace warpdice::io {

/// The decimal mark is a point or a comma, or 0 to tell it from the table. The values are left to calibrate() to check.
/// The table's date and forwards fill in today and the dividend yields, where the given market lacks them.
std::vector<pricing::OptionQuote> parse_quotes(std::string_view text, QuotedMarket& given, char decimal = 0);

/// The fraction that text such as "20.5%" stands for. Nothing if it is no number with a percent sign.
std::optional<double> percentage_in(std::string_view text, char decimal = 0);

}  // namespace warpdice::io
