// Tells the formats apart, and loads and saves patterns.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "io/input.hpp"
#include "io/npy.hpp"
#include "life/builder.hpp"
#include "life/formats/formats.hpp"
#include "life/formats/recording_format.hpp"
#include "life/geometry.hpp"
#include "life/notations.hpp"
#include "runtime/fail.hpp"

namespace warpdice {

namespace io {

PatternWriter writer_named(std::string_view format, std::string_view what) {
  constexpr std::pair<std::string_view, PatternWriter> kWriters[] = {
      {"rle3", write_rle3},       {"rle", write_rle}, {"npy", write_grid}, {"csv", write_coordinates},
      {"txt", write_coordinates}, {"vox", write_vox}, {"vti", write_vti}};
  for (const auto& [name, writer] : kWriters) {
    if (same_letters(name, format)) {
      return writer;
    }
  }
  fail("{} must be rle3, rle, npy, csv, vox or vti, got '{}'", what, format);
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

namespace {

life::World frame_of(const life::Recording& recording, std::optional<std::uint64_t> generation) {
  const std::uint64_t last = recording.frame(recording.size() - 1).generation;
  if (!generation && recording.ending() == life::Recording::Ending::damaged) {
    fail("the recording is damaged after generation {0}; ask for a frame up to that one, as by --frame {0}", last);
  }
  return recording.world(recording.number_of(generation.value_or(last)));
}

bool holds_rle(Input& input) {
  return !input.bytes().starts_with(kNpyMagic) && !input.bytes().starts_with(kRecordingMagic) && is_rle(input.text());
}

PatternFile read_single_frame(Input& input, const life::LoadOptions& options) {
  if (options.generation) {
    fail("only a recording has frames to choose from");
  }
  if (input.bytes().starts_with(kNpyMagic)) {
    return {read_grid(input.bytes()), {.rule = true, .boundary = true}, write_grid};
  }
  const std::string_view text = input.text();
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    fail("it is empty, and should hold RLE, RLE3 or coordinates");
  }
  if (is_rle(text)) {
    const life::World world = read_rle(text, options.rule);
    const bool is_open = world.space.boundary == life::Boundary::unbounded;
    return {world, {.size = is_open}, write_rle};
  }
  if (!is_rle3(text)) {
    return {read_coordinates(text), {.rule = true, .size = true, .boundary = true}, write_coordinates};
  }
  PatternFile file{.world = {}, .missing = {}, .writer = write_rle3};
  file.world = read_rle3(text, options.rule, file.missing);
  return file;
}

void apply(const life::LoadOptions& options, PatternFile& file) {
  life::World& world = file.world;
  world.rule = options.rule.value_or(world.rule);
  world.space = {options.size.value_or(world.space.size), options.boundary.value_or(world.space.boundary)};
  file.missing = {.rule = file.missing.rule && !options.rule,
                  .size = file.missing.size && !options.size && world.space.boundary != life::Boundary::unbounded,
                  .boundary = file.missing.boundary && !options.boundary};
}

/// The placeholders must hold the cells, or the checks would speak of a rule or a grid that nobody chose.
void fit_placeholders(life::World& world, MissingParts missing) {
  if (missing.rule) {
    const unsigned states = std::max(life::highest_state(world.pattern) + 1, 2U);
    world.rule = life::Rule(world.rule.survival(), world.rule.birth(), states);
  }
  if (missing.size) {
    const life::Box bounds = world.pattern.summary().bounds.value_or(life::Box{});
    world.space.size = each_axis(bounds.high + life::cube(1), life::cube(1), std::ranges::max);
    if (missing.boundary && life::min_of(bounds.low) < 0) {
      world.space.boundary = life::Boundary::unbounded;
    }
  }
}

/// Such as "a, b and c".
std::string listed(std::span<const std::string_view> items, std::string_view conjunction) {
  return items.size() == 1
             ? std::string(items.front())
             : fmt::format("{} {} {}", fmt::join(items.first(items.size() - 1), ", "), conjunction, items.back());
}

}  // namespace

PatternFile read_pattern_file(const std::string& path, life::LoadOptions options, const TypedOptions& typed) {
  Input input(path);
  if (typed.rule) {
    const bool is_planar = life::has_planar_notation(*typed.rule) && holds_rle(input);
    options.rule = is_planar ? life::parse_planar_rule(*typed.rule) : life::Rule::parse(*typed.rule);
  }
  const auto recording =
      input.bytes().starts_with(kRecordingMagic) ? std::optional(life::Recording(path)) : std::nullopt;
  try {
    PatternFile file = recording ? PatternFile{frame_of(*recording, options.generation), {}, nullptr}
                                 : read_single_frame(input, options);
    if (options.size && typed.size_is_one_side && options.rule.value_or(file.world.rule).is_planar()) {
      options.size->z = 1;
    }
    apply(options, file);
    fit_placeholders(file.world, file.missing);
    check_world(file.world);
    return file;
  } catch (const InvalidArgument& error) {
    const std::string name = fmt::format("'{}': ", path);
    fail("{}{}", std::string_view(error.what()).starts_with(name) ? "" : name, error.what());
  }
}

void require_parts(const std::string& path, MissingParts missing, const PartNames& names) {
  std::vector<std::string_view> parts;
  std::vector<std::string_view> options;
  for (const auto& [is_missing, part, option] : {std::tuple{missing.rule, "rule", names.rule},
                                                 {missing.size, "size", names.size},
                                                 {missing.boundary, "boundary", names.boundary}}) {
    if (is_missing) {
      parts.emplace_back(part);
      options.push_back(option);
    }
  }
  if (!parts.empty()) {
    fail("'{}' does not hold its {}; give {}{}", path, listed(parts, "or"), listed(options, "and"),
         missing.boundary ? " (torus, dead or unbounded)" : "");
  }
}

bool is_recording(const std::string& path) {
  std::error_code ignored;
  std::string start(kRecordingMagic.size(), '\0');
  return path != "-" && std::filesystem::is_regular_file(path, ignored) &&
         std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) && start == kRecordingMagic;
}

}  // namespace io

namespace life {

World load(const std::string& path, const LoadOptions& options) {
  const io::PatternFile file = io::read_pattern_file(path, options);
  io::require_parts(path, file.missing, {"LoadOptions::rule", "LoadOptions::size", "LoadOptions::boundary"});
  return file.world;
}

Pattern load_pattern(const std::string& path) { return io::read_pattern_file(path, {}).world.pattern; }

void save(const std::string& path, const World& world) {
  const io::PatternWriter writer = io::writer_for_path(path);
  check_world(world);
  io::Output output(path);
  writer(output, world);
  output.commit();
}

}  // namespace life
}  // namespace warpdice
