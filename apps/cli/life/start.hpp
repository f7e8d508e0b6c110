// From the options of `life` to a run that is ready to step.
#pragma once

#include <cstdint>
#include <optional>

#include "cli/life/options.hpp"
#include "warpdice/life.hpp"

namespace warpdice::cli {

class LifeStart {
 public:
  /// Checks the options and reads the file.
  explicit LifeStart(const LifeOptions& options);

  /// Without the cells, for a soup.
  [[nodiscard]] const life::World& world() const { return world_; }
  [[nodiscard]] const std::optional<life::Soup>& soup() const { return soup_; }

  [[nodiscard]] const life::Options& engine() const { return engine_; }

  /// `auto` takes a GPU if so many generations repay it.
  [[nodiscard]] Device device_for(std::uint64_t generations) const;

  /// Reports a seed that was drawn.
  void say_seed() const;

  [[nodiscard]] life::Life begin(std::uint64_t generations) const;

 private:
  /// About how many the first step will touch.
  [[nodiscard]] double busy_cells() const;
  [[nodiscard]] unsigned most_ranks() const;
  [[nodiscard]] bool repays_gpu(std::uint64_t generations) const;

  const LifeOptions& options_;
  life::Options engine_;
  life::World world_;
  std::optional<life::Soup> soup_;
};

}  // namespace warpdice::cli
