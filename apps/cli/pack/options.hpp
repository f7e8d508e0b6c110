// The options of `warpdice pack`.
#pragma once

#include <cstdint>
#include <optional>

#include "cli/plan/options.hpp"

namespace warpdice::cli {

struct PackOptions {
  MemoryOptions common;
  std::optional<std::uint64_t> capacity;
};

void add_pack(Command& app);
void run_pack(const PackOptions& options);

}  // namespace warpdice::cli
