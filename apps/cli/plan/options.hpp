// The options of `warpdice plan`.
#pragma once

#include <chrono>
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
};

void add_plan(Command& app);
void run_plan(const PlanOptions& options);
void add_memory_options(Command& command, MemoryOptions& options, const std::string& output_help);

}  // namespace warpdice::cli
