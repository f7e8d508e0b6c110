// The options that several subcommands share.
#pragma once

#include <optional>
#include <string>

#include "cli/common/command.hpp"

namespace warpdice::cli {

/// What every command that draws values takes.
struct RunOptions {
  std::optional<std::string> count;
  std::optional<std::string> columns;
  std::optional<std::string> seed;
  std::optional<std::string> stream;
  std::string offset = "0";
  std::string device = "auto";
  std::optional<std::string> threads;
  std::optional<std::string> output;
  std::optional<std::string> format;
  bool json = false;
  bool verbose = false;
};

struct FileOptions {
  std::string file;
  std::optional<std::string> output;
  std::optional<std::string> plot;
  bool json = false;
};

void add_device_options(Command& command, RunOptions& run, const std::string& device_help);
void add_output_options(Command& command, RunOptions& run);
void add_seed_options(Command& command, RunOptions& run);
void add_run_options(Command& command, RunOptions& run);

}  // namespace warpdice::cli
