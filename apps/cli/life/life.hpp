// What `view` shares with `life`.
#pragma once

#include "cli/common/report.hpp"
#include "cli/life/history.hpp"
#include "cli/life/start.hpp"

namespace warpdice::cli {

struct LifeReport {
  std::uint64_t generation;
  Record record;
  std::string text;
};

/// Steps to the end, and writes the files that the options ask for.
LifeReport step_life(const LifeOptions& options, const LifeStart& start, LifeHistory& history);

/// Whether the options send data to standard output.
bool prints_data(const LifeOptions& options);

/// On standard output, or on standard error if that has data.
void print_report(const std::string& report, bool beside_data);

}  // namespace warpdice::cli
