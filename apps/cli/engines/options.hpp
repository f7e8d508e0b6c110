// The options of `warpdice engines`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"

namespace warpdice::cli {

struct EnginesOptions {
  bool search = false;
  std::optional<std::uint64_t> lanes;
  std::optional<std::uint64_t> seed;
  bool json = false;
};

void add_engines(Command& app);
void run_engines(const EnginesOptions& options);

/// A line of help for each engine.
std::string engine_help();

}  // namespace warpdice::cli
