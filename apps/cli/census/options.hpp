// The options of `warpdice census`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/life/options.hpp"
#include "warpdice/life/census.hpp"

namespace warpdice::cli {

/// What is not given comes from the checkpoint, or else has its default.
struct CensusArguments {
  std::optional<life::Rule> rule;
  std::vector<life::Rule> rules;
  std::optional<double> density;
  std::optional<Sides> soup_size;
  std::optional<life::Symmetry> symmetry;
  std::optional<std::uint64_t> max_generations, max_population;
  std::optional<std::string> checkpoint, page, patterns;
  RunOptions run;
};

void add_census(Command& app);
void run_census(const CensusArguments& arguments);

}  // namespace warpdice::cli
