// Refuses a command line whose files would destroy each other.
#pragma once

#include "cli/common/invocation.hpp"

namespace warpdice::cli {

/// Throws if an output is the same file as an input or as another output. Call it before any file is opened.
void check_files(const Invocation& invocation);

}  // namespace warpdice::cli
