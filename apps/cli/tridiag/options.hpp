// The options of `warpdice tridiag`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"

namespace warpdice::cli {

struct TridiagOptions {
  std::string file;
  std::string method = "auto";
  std::string dtype = "f64";
  std::optional<std::string> decimal;
  bool periodic = false;
  RunOptions run;
};

void add_tridiag(Command& app);
void run_tridiag(const TridiagOptions& options);

}  // namespace warpdice::cli
