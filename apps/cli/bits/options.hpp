// The options of `warpdice bits`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"

namespace warpdice::cli {

struct BitsOptions {
  std::optional<std::string> engine;
  std::optional<std::string> state;
  std::optional<std::string> save_state;
  std::optional<std::string> skip;
  std::optional<std::string> lane;
  RunOptions run;
};

void add_bits(Command& app);
void run_bits(const BitsOptions& options);

}  // namespace warpdice::cli
