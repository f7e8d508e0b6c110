// What the commands that use the planner share.
#pragma once

#include <string>

#include "cli/common/report.hpp"
#include "cli/plan/options.hpp"
#include "warpdice/plan/planner.hpp"

namespace warpdice::cli {

/// The order, the arrays and the sizes, for people.
std::string text_of(const plan::Plan& plan);

Record sizes_of(const plan::Plan& plan);

}  // namespace warpdice::cli
