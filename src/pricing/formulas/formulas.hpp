// Prices by closed forms, and by Fourier integrals.
#pragma once

#include <optional>
#include <string_view>

#include "pricing/job.hpp"

namespace warpdice::pricing {

/// What in the job has no formula, in words that follow "there is no closed form for". Nothing if it has one.
std::optional<std::string_view> why_no_formula(const Job& job);

/// Throws Error if the formula does not reach its accuracy.
Valuation price_by_formula(const Job& job);

}  // namespace warpdice::pricing
