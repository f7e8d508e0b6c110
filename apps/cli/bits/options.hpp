// The options of `warpdice bits`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"
#include "engines/catalogue.hpp"
#include "warpdice/distance.hpp"

namespace warpdice::cli {

struct BitsOptions {
  /// Null if none was named.
  const engines::EngineInfo* engine = nullptr;
  std::optional<std::string> state;
  std::optional<std::string> save_state;
  Distance skip = 0;
  /// As it was typed, for the summary.
  std::optional<std::string> skip_text;
  std::optional<std::uint64_t> lane;
  RunOptions run;
};

void add_bits(Command& app);
void run_bits(const BitsOptions& options);

}  // namespace warpdice::cli
