// The options of `warpdice life`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"

namespace warpdice::cli {

struct LifeOptions {
  std::optional<std::string> pattern;
  std::optional<std::string> frame;
  std::optional<std::string> rule;
  std::optional<std::string> size;
  std::optional<std::string> boundary;
  std::optional<std::string> soup;
  std::optional<std::string> soup_size;
  std::string engine = "auto";
  std::string compile = "auto";
  std::optional<std::string> steps;
  bool until_stable = false;
  std::optional<std::string> stats;
  std::optional<std::string> plot;
  std::optional<std::string> record;
  std::string record_every = "1";
  bool lists_rules = false;
  RunOptions run;
};

void add_life(Command& app);
void run_life(const LifeOptions& options);
void add_life_options(Command& command, LifeOptions& options);

}  // namespace warpdice::cli
