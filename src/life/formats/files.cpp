// Tells the formats apart.
#include <algorithm>
#include <filesystem>

#include "io/input.hpp"
#include "io/npy.hpp"
#include "life/builder.hpp"
#include "life/formats/formats.hpp"
#include "life/formats/recording_format.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice {

namespace io {

PatternWriter writer_named(std::string_view format, std::string_view what) {
  constexpr std::pair<std::string_view, PatternWriter> kWriters[] = {
      {"rle3", write_rle3},       {"npy", write_grid}, {"csv", write_coordinates},
      {"txt", write_coordinates}, {"vox", write_vox},  {"vti", write_vti}};
  for (const auto& [name, writer] : kWriters) {
    if (same_letters(name, format)) {
      return writer;
    }
  }
  fail("{} must be rle3, npy, csv, vox or vti, got '{}'", what, format);
}

PatternWriter writer_for_path(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return writer_named(extension.substr(extension.empty() ? 0 : 1), fmt::format("the extension of '{}'", path));
}

void check_room_for(const Output& output, PatternWriter writer, const life::Space& space) {
  if ((writer == write_grid || writer == write_vti) && space.boundary != life::Boundary::unbounded) {
    output.require_room(life::volume_of(space.size));
  }
}

}  // namespace io

namespace life {
namespace {

World frame_of(const Recording& recording, std::optional<std::uint64_t> generation) {
  const std::uint64_t last = recording.frame(recording.size() - 1).generation;
  if (!generation && recording.ending() == Recording::Ending::damaged) {
    fail("the recording is damaged after generation {0}; ask for a frame up to that one, as by --frame {0}", last);
  }
  return recording.world(recording.number_of(generation.value_or(last)));
}

World read_any(io::Input& input, const LoadOptions& options) {
  if (options.generation) {
    fail("only a recording has frames to choose from");
  }
  if (input.bytes().starts_with(io::kNpyMagic)) {
    return io::read_grid(input.bytes());
  }
  const std::string_view text = input.text();
  return io::is_rle3(text) ? io::read_rle3(text, options.rule) : io::read_coordinates(text);
}

}  // namespace

World load(const std::string& path, const LoadOptions& options) {
  io::Input input(path);
  const auto recording = input.bytes().starts_with(io::kRecordingMagic) ? std::optional(Recording(path)) : std::nullopt;
  try {
    World world = recording ? frame_of(*recording, options.generation) : read_any(input, options);
    world.rule = options.rule.value_or(world.rule);
    world.space = {options.size.value_or(world.space.size), options.boundary.value_or(world.space.boundary)};
    check_world(world);
    return world;
  } catch (const InvalidArgument& error) {
    const std::string name = fmt::format("'{}': ", path);
    fail("{}{}", std::string_view(error.what()).starts_with(name) ? "" : name, error.what());
  }
}

void save(const std::string& path, const World& world) {
  const io::PatternWriter writer = io::writer_for_path(path);
  check_world(world);
  io::Output output(path);
  writer(output, world);
  output.commit();
}

}  // namespace life
}  // namespace warpdice
