// What `view` and `census` share with `life`.
#pragma once

#include "cli/common/report.hpp"
#include "cli/life/start.hpp"

namespace warpdice::cli {

struct LifeReport {
  std::uint64_t generation;
  Record record;
  std::string text;
};

/// Steps to the end, and writes the files that the options ask for. With `only_streams_stats`, it ends the process
/// quietly once their reader has gone.
LifeReport step_life(const LifeOptions& options, const LifeStart& start, bool only_streams_stats = false);

std::vector<std::int64_t> list_of(life::Point point);
Record record_of(const life::Object& object);

/// Whether the options send data to standard output.
bool prints_data(const LifeOptions& options);

/// Prints on standard output, or on standard error if it would mix with data there.
void print_report(const std::string& report, bool beside_data);

}  // namespace warpdice::cli
