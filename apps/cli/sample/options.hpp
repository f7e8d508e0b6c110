// The options of `warpdice sample`.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "cli/common/options.hpp"
#include "warpdice/random.hpp"

namespace warpdice::cli {

struct SampleOptions {
  std::string distribution;
  /// By name, without the dashes. How each is read depends on the distribution, so Choice parses them and the type.
  std::map<std::string, std::string> parameters;
  std::optional<std::string> dtype;
  std::optional<std::uint64_t> component;
  AlgorithmVersion algorithm_version;
  std::optional<std::string> plot;
  bool check = false;
  RunOptions run;
};

void add_sample(Command& app);
void run_sample(const SampleOptions& options);

}  // namespace warpdice::cli
