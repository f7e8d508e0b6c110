// The subcommands, and their options as they were typed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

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

struct SampleOptions {
  std::string distribution;
  /// By name, without the dashes.
  std::map<std::string, std::string> parameters;
  std::optional<std::string> dtype;
  std::optional<std::string> component;
  std::string algorithm_version = "1";
  std::optional<std::string> plot;
  bool check = false;
  RunOptions run;
};

struct BitsOptions {
  std::optional<std::string> engine;
  std::optional<std::string> state;
  std::optional<std::string> save_state;
  std::optional<std::string> skip;
  std::optional<std::string> lane;
  RunOptions run;
};

struct StringsOptions {
  std::string length;
  /// Each --alphabet, --range and --preset in turn, by its name without the dashes.
  std::vector<std::pair<std::string, std::string>> alphabet;
  std::optional<std::string> engine;
  RunOptions run;
};

struct TridiagOptions {
  std::string file;
  std::string method = "auto";
  std::string dtype = "f64";
  std::optional<std::string> decimal;
  bool periodic = false;
  RunOptions run;
};

struct FileOptions {
  std::string file;
  std::optional<std::string> output;
  std::optional<std::string> plot;
  bool json = false;
};

struct MemoryOptions : FileOptions {
  std::optional<std::string> time_limit;
};

struct PlanOptions {
  MemoryOptions common;
  bool keeps_order = false;
  bool keeps_copies = false;
};

struct PackOptions {
  MemoryOptions common;
  std::optional<std::string> capacity;
};

struct PriceOptions {
  FileOptions files;
  std::string format = "json";
  std::string dtype = "f64";
  std::optional<std::string> paths;
  std::optional<std::string> replicas;
  std::optional<std::string> points;
  std::optional<std::string> tolerance;
  bool greeks = false;
  bool explains = false;
  RunOptions run;
};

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

struct ViewOptions {
  LifeOptions life;
  std::optional<std::string> png;
  std::optional<std::string> frames;
  bool benchmarks = false;
  std::optional<std::string> resolution;
  std::optional<std::string> samples;
  std::optional<std::string> camera;
  std::optional<std::string> cut;
  std::optional<std::string> colour;
  std::string speed = "15";
  std::string cache = "512";
  bool is_still = false;
  bool is_paused = false;
};

struct EnginesOptions {
  bool search = false;
  std::optional<std::string> lanes;
  std::optional<std::string> seed;
  bool json = false;
};

void run_devices(bool json);
void run_sample(const SampleOptions& options);
void run_bits(const BitsOptions& options);
void run_strings(const StringsOptions& options);
void run_tridiag(const TridiagOptions& options);
void run_plan(const PlanOptions& options);
void run_pack(const PackOptions& options);
void run_price(const PriceOptions& options);
void run_life(const LifeOptions& options);
void run_view(const ViewOptions& options);
void run_engines(const EnginesOptions& options);

/// A line for each engine.
std::string engine_help();

}  // namespace warpdice::cli
