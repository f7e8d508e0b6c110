// The options of `warpdice plan`.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "cli/common/options.hpp"

namespace warpdice::cli {

struct MemoryOptions : FileOptions {
  std::optional<std::chrono::duration<double>> time_limit;
};

struct PlanOptions {
  MemoryOptions common;
  bool keeps_order = false;
  bool keeps_copies = false;
  bool ignores_hints = false;
  std::optional<std::uint64_t> capacity;
};

void add_plan(Command& app);
void run_plan(const PlanOptions& options);
void add_memory_options(Command& command, MemoryOptions& options, const std::string& output_help);

}  // namespace warpdice::cli
