// Makes sure that ranks share a job only if all were given the same one.
#pragma once

#include "cli/common/invocation.hpp"

namespace warpdice::cli {

/// Collective. If the ranks have different jobs, each goes on alone. It throws if they would then write one file.
void compare_jobs(const Invocation& invocation);

}  // namespace warpdice::cli
