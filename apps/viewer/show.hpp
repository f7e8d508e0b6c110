// What the viewer shows: the frames of a recording, or those of a run that it steps itself.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "volume.hpp"
#include "warpdice/life.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::viewer {

struct Show {
  /// With a recording, `start` gives only the rule and the space.
  std::optional<life::Recording> recording = std::nullopt;
  life::World start{};
  std::optional<life::Soup> soup = std::nullopt;
  /// The number of the last frame. None for a run without end.
  std::optional<std::size_t> last = std::nullopt;
  /// A frame at which playing pauses, since the pattern is at its best there.
  std::optional<std::size_t> highlight = std::nullopt;
  life::Options algorithm{};
  /// Called only when there is stepping to do, since a GPU is slow to start.
  std::function<Device()> device = [] { return Device::cpu(); };
  Device cpu = Device::cpu();
};

/// A run from that world, without end.
Show with_world(Show show, const life::World& world);

/// A recording's frames, or a run from any other file. One without a rule keeps the show's, and one without a size gets
/// at least the show's.
Show with_file(Show show, const std::string& path);

/// A run from those cells under another rule. If that has fewer states, the decaying cells go.
Show with_rule(Show show, const life::World& now, const life::Rule& rule);

/// A run from a named rule's own start.
Show with_example(const Show& show, const life::Rule& rule, const life::Example& example);

/// A run of the same rule, from a soup.
Show reseeded(Show show, const life::Soup& soup);

/// One generation, ready to draw.
struct Frame {
  std::size_t number;
  life::World world;
  life::Summary summary;
  Volume volume;

  [[nodiscard]] std::size_t bytes() const;
};

Frame frame_of(std::size_t number, const life::World& world, const Device& cpu);

std::size_t bytes_of(const life::Pattern& pattern);

}  // namespace warpdice::viewer
