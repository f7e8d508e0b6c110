// The options of `warpdice strings`.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/common/options.hpp"

namespace warpdice::cli {

struct StringsOptions {
  std::string length;
  /// Each --alphabet, --range and --preset in turn, by its name without the dashes.
  std::vector<std::pair<std::string, std::string>> alphabet;
  std::optional<std::string> engine;
  RunOptions run;
};

void add_strings(Command& app);
void run_strings(const StringsOptions& options);

}  // namespace warpdice::cli
