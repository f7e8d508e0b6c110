// The options of `warpdice price`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"

namespace warpdice::cli {

struct PriceOptions {
  FileOptions files;
  std::optional<std::string> market;
  std::string format = "json";
  std::string dtype = "f64";
  std::optional<std::string> paths;
  std::optional<std::string> replicas;
  std::optional<std::string> points;
  std::optional<std::string> tolerance;
  std::optional<std::string> method;
  std::optional<std::string> steps;
  bool greeks = false;
  bool first_order = false;
  bool explains = false;
  RunOptions run;
};

void add_price(Command& app);
void run_price(const PriceOptions& options);

}  // namespace warpdice::cli
