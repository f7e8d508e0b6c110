// The subcommands, and their options as they were typed.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace warpdice::cli {

/// What every command that draws values takes.
struct RunOptions {
  std::optional<std::string> count;
  std::optional<std::string> columns;
  std::optional<std::string> seed;
  std::string stream = "0";
  std::string offset = "0";
  std::string device = "auto";
  std::optional<std::string> threads;
  std::optional<std::string> output;
  std::optional<std::string> format;
  bool json = false;
  bool verbose = false;
};

struct SampleOptions {
  std::string distribution;
  /// By name, without the dashes.
  std::map<std::string, std::string> parameters;
  std::string dtype = "f64";
  std::string algorithm_version = "1";
  std::optional<std::string> plot;
  bool check = false;
  RunOptions run;
};

struct BitsOptions {
  std::string engine = "philox";
  RunOptions run;
};

void run_devices(bool json);
void run_sample(const SampleOptions& options);
void run_bits(const BitsOptions& options);

}  // namespace warpdice::cli
