// The options of `warpdice view`.
#pragma once

#include <optional>

#include "cli/life/options.hpp"
#include "viewer/session.hpp"

namespace warpdice::cli {

struct ViewOptions {
  LifeOptions life;
  /// What the options say of the session. Its show comes from `life`.
  viewer::Session session;
  bool benchmarks = false;
  /// Their defaults depend on --benchmark.
  std::optional<viewer::PictureSize> resolution;
  std::optional<int> samples;
};

void add_view(Command& app);
void run_view(const ViewOptions& options);

}  // namespace warpdice::cli
