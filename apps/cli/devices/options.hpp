// The options of `warpdice devices`.
#pragma once

#include "cli/common/command.hpp"

namespace warpdice::cli {

void add_devices(Command& app);
void run_devices(bool json);

}  // namespace warpdice::cli
