// The options of `warpdice sample`.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "cli/common/options.hpp"

namespace warpdice::cli {

struct SampleOptions {
  std::string distribution;
  /// By name, without the dashes.
  std::map<std::string, std::string> parameters;
  std::optional<std::string> dtype;
  std::optional<std::string> component;
  std::string algorithm_version = "1";
  std::optional<std::string> plot;
  bool check = false;
  RunOptions run;
};

void add_sample(Command& app);
void run_sample(const SampleOptions& options);

}  // namespace warpdice::cli
