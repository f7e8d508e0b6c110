// What is worth telling a user about a result, beyond the prices.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pricing/pde/mesh.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

/// For a job that has been priced, and so has passed its checks.
std::vector<std::string> doubts_about(const Market& market, std::span<const double> dates);
std::vector<std::string> doubts_about(const Mesh& mesh);

/// If a tolerance was not met.
std::optional<std::string> shortfall_of(const Valuation& valuation, const Sampling& sampling);

/// NaN where a price has no more time value than rounding could cause.
std::vector<double> implied_volatilities(const Mesh& mesh, Right right, std::span<const double> strikes,
                                         std::span<const double> prices, Precision precision);

}  // namespace warpdice::pricing
