// What the commands that use the planner share.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "cli/common/report.hpp"
#include "cli/plan/options.hpp"
#include "warpdice/plan/planner.hpp"

namespace warpdice::cli {

std::optional<std::chrono::duration<double>> time_limit_of(const MemoryOptions& options);

/// The order, the arrays and the sizes, for people.
std::string text_of(const plan::Plan& plan);

Record sizes_of(const plan::Plan& plan);

}  // namespace warpdice::cli
