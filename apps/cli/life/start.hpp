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

  /// For a soup, it has no cells yet.
  [[nodiscard]] const life::World& world() const { return world_; }
  [[nodiscard]] const std::optional<life::Soup>& soup() const { return soup_; }
  /// It is set if the soup is the named rule's own.
  [[nodiscard]] const std::optional<life::Example>& example() const { return example_; }

  /// The parts of world() that neither the file nor the options give, and that are only placeholders.
  [[nodiscard]] io::MissingParts missing() const { return missing_; }

  /// Throws if any of the parts is missing, and names the options that give them.
  void require(io::MissingParts parts = {.rule = true, .size = true, .boundary = true}) const;

  /// Throws if an output is the pattern's file, and `writer` would change its format. Null stands for a recording.
  void check_update(const std::optional<std::string>& output, std::string_view option, io::PatternWriter writer) const;

  /// `auto` takes a GPU if so many generations repay it.
  [[nodiscard]] Device device_for(std::uint64_t generations) const;

  /// Reports a seed that was drawn.
  void say_seed() const;

  [[nodiscard]] life::Life begin(std::uint64_t generations) const;

 private:
  void read_file(const std::string& path);
  void choose_soup();
  /// About how many cells the first step will touch.
  [[nodiscard]] double busy_cells() const;
  [[nodiscard]] unsigned max_ranks() const;
  [[nodiscard]] bool repays_gpu(std::uint64_t generations) const;

  const LifeOptions& options_;
  life::World world_;
  io::MissingParts missing_;
  io::PatternWriter own_format_ = nullptr;
  std::optional<life::Soup> soup_;
  std::optional<life::Example> example_;
};

}  // namespace warpdice::cli
