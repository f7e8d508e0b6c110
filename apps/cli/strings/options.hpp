// The options of `warpdice strings`.
#pragma once

#include <optional>
#include <vector>

#include "cli/common/options.hpp"
#include "warpdice/strings.hpp"

namespace warpdice::cli {

struct StringsOptions {
  struct Lengths {
    std::uint64_t min = 0, max = 0;
  };

  Lengths lengths;
  /// Each --alphabet, --range and --preset, in the order of the command line.
  std::vector<Alphabet> alphabets;
  std::optional<StringEngine> engine;
  bool allows_formulas = false;
  RunOptions run;
};

void add_strings(Command& app);
void run_strings(const StringsOptions& options);

}  // namespace warpdice::cli
