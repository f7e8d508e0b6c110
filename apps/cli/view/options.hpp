// The options of `warpdice view`.
#pragma once

#include <optional>
#include <string>

#include "cli/life/options.hpp"

namespace warpdice::cli {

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

void add_view(Command& app);
void run_view(const ViewOptions& options);

}  // namespace warpdice::cli
