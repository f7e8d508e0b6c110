// The options that several subcommands share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/common/command.hpp"
#include "io/value_writer.hpp"

namespace warpdice::cli {

/// The options that mean the same in every subcommand that has them.
struct RunOptions {
  std::optional<std::uint64_t> count;
  std::optional<std::uint64_t> columns;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> stream;
  std::uint64_t offset = 0;
  /// It stays a name until the job is known, since looking a GPU up takes time.
  std::string device = "auto";
  std::optional<int> threads;
  std::optional<std::string> output;
  std::optional<io::Format> format;
  bool json = false;
  bool verbose = false;
};

struct FileOptions {
  std::string file;
  std::optional<std::string> output;
  std::optional<std::string> plot;
  bool json = false;
};

/// A parser for Command::value, of a count from `min` to `max`.
std::function<int(std::string_view, std::string_view)> count_within(int min, int max);

/// A parser for Command::value, of a count that is not 0.
std::uint64_t parse_positive(std::string_view text, std::string_view name);

/// A parser for Command::value, of a path that must end in .svg.
std::string parse_svg_path(const std::string& path, std::string_view name);

/// A parser for Command::value, of a point or a comma.
char parse_decimal_mark(std::string_view text, std::string_view name);

void add_device_options(Command& command, RunOptions& run, const std::string& device_help);
void add_output_options(Command& command, RunOptions& run);
void add_seed_options(Command& command, RunOptions& run);
void add_run_options(Command& command, RunOptions& run);

}  // namespace warpdice::cli
