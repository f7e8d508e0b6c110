// The options of `warpdice life`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"
#include "life/formats/formats.hpp"
#include "warpdice/life.hpp"

namespace warpdice::cli {

struct LifeOptions {
  std::optional<std::string> pattern;
  /// --rule, --size, --boundary and --frame.
  life::LoadOptions world;
  std::optional<double> soup_density;
  std::optional<life::Point> soup_size;
  life::Options stepping;
  std::optional<std::uint64_t> steps;
  bool until_stable = false;
  std::optional<std::string> stats;
  std::optional<std::string> plot;
  std::optional<std::string> record;
  std::uint64_t record_every = 1;
  bool force = false;
  /// The writer that --format names, or null.
  io::PatternWriter format = nullptr;
  bool lists_rules = false;
  RunOptions run;
};

void add_life(Command& app);
void run_life(const LifeOptions& options);
void add_life_options(Command& command, LifeOptions& options);

}  // namespace warpdice::cli
