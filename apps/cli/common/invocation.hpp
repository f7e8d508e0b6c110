// A parsed command line, for the checks that are the same in every subcommand.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace warpdice::cli {

enum class OptionRole : std::uint8_t {
  /// It is a part of the job's definition.
  setting,
  /// It changes where or how fast the job runs, but not the result. Ranks of one job may differ in it.
  local_setting,
  input_file,
  output_file,
};

struct GivenOption {
  std::string name;
  /// As it was typed. A flag has none.
  std::string value;
  OptionRole role = OptionRole::setting;
  /// The name of the input option whose file this output may update.
  std::string updates;

  [[nodiscard]] bool is_file() const { return role == OptionRole::input_file || role == OptionRole::output_file; }
};

struct Invocation {
  /// Empty for --help and --version.
  std::string subcommand;
  std::vector<GivenOption> options;
  std::function<void()> run;
};

}  // namespace warpdice::cli
