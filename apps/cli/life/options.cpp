#include "cli/life/options.hpp"

#include <algorithm>

#include "cli/common/files/file_names.hpp"
#include "io/paths.hpp"
#include "life/names.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

/// The extension keeps `life --stats glider.rle3` from writing over the pattern.
std::string parse_stats_path(const std::string& path, std::string_view name) {
  if (!path.empty() && path != "-" && path != "/dev/null" && !io::names_descriptor(path) &&
      !has_extension(path, ".csv")) {
    fail("{} takes a .csv file, or - for standard output, got '{}'", name, path);
  }
  return path.empty() ? "-" : path;
}

std::string parse_record_path(const std::string& path, std::string_view name) {
  if (path.empty() || path == "-") {
    fail("{} needs the name of a file", name);
  }
  return path;
}

void add_start_options(Command& command, LifeOptions& options) {
  command.input_file("pattern", "PATTERN", options.pattern,
                     "RLE3, 2D RLE, .npy, a list of x,y,z, or a recording to go on from");
  command.count("--frame", "G", options.frame, "The generation of a recording to start from (default: its last)");
  command.text(
      "--rule", "R", options.rule,
      "Such as 3D4,5/5, 4555, 4/4/5/M, B5/S45, the planar B3/S23P, or 'Clouds 1' (default: the file's, or 5766 for "
      "a soup). A rule with a name brings its own start");
  command.flag("--rules", options.lists_rules, "List the rules that have names");
  command.value("--size", "N|XxYxZ", options.size, parse_sides, "Of the grid (default: the file's, or 64 for a soup)");
  command.value("--boundary", "B", options.boundary, life::boundary_named,
                "torus, dead or unbounded (default: the file's, or torus for a soup)");
  command.value("--soup", "DENSITY", options.soup_density, io::parse_real,
                "Start from random cells, in place of a file");
  command.value("--soup-size", "N|XxYxZ", options.soup_size, parse_sides, "Only in a box in the middle");
  command.value("--symmetry", "S", options.symmetry, life::symmetry_named, kSymmetryHelp);
}

void add_result_options(Command& command, LifeOptions& options) {
  command
      .value("--stats", "[F.csv]", options.stats, parse_stats_path,
             "Write the population by generation, to standard output if no file is named")
      .role(OptionRole::output_file)
      .value_is_optional();
  command.value("--plot", "F.svg", options.plot, parse_svg_path, "Draw the population by generation")
      .role(OptionRole::output_file);
  command
      .value("--record", "F", options.record, parse_record_path,
             "Record the frames. If the run goes on from the last frame of F, they are added to it")
      .role(OptionRole::output_file)
      .may_update("pattern");
  command.value("--record-every", "K", options.record_every, parse_positive, "Only every Kth generation, and the last");
  command.flag("--force", options.force, "Let --record replace a file that this run does not go on from");
  command
      .output_file("-o,--output", "FILE", options.run.output,
                   "Save the last generation as .rle3, .rle, .npy, .csv, .vox or .vti")
      .may_update("pattern");
  command.value("--format", "F", options.format, io::writer_named,
                "rle3, rle, npy, csv, vox or vti, whatever the output is called");
  command.flag("--json", options.run.json, "Print the summary as JSON");
}

}  // namespace

Sides parse_sides(std::string text, std::string_view name) {
  std::ranges::replace(text, 'X', 'x');
  const std::vector<std::string_view> sides = io::split_list(text, 'x');
  if (sides.empty() || sides.size() > 3 || text.find(',') != std::string::npos) {
    fail("{} must be like 64, 64x32x16 or, for one layer, 64x32, got '{}'", name, text);
  }
  const auto side = [&](std::size_t axis) {
    const std::uint64_t cells = io::parse_unsigned(sides[axis % sides.size()], name);
    if (cells == 0 || cells > life::kReach) {
      fail("each side of {} must be from 1 to 2^24, got {}", name, cells);
    }
    return static_cast<std::int64_t>(cells);
  };
  return {{side(0), side(1), sides.size() == 2 ? 1 : side(2)}, sides.size() == 1};
}

void add_life_options(Command& command, LifeOptions& options) {
  add_start_options(command, options);
  add_seed_options(command, options.run);
  command.count("--steps", "N", options.steps, "How many generations");
  command.flag("--until-stable", options.until_stable,
               "Stop at extinction, a period, or debris and escaping spaceships, within --steps (default 1e5)");
  command.value("--engine", "E", options.stepping.algorithm, life::algorithm_named,
                "auto (default), reference, dense or sparse. All give the same cells");
  command
      .value("--compile", "WHEN", options.stepping.compile, life::compile_named,
             "Compile the rule into CUDA's kernel: auto (long jobs), always or never")
      .role(OptionRole::local_setting);
  add_result_options(command, options);
  add_device_options(command, options.run, "auto, cpu or cuda[:N] (default auto)");
}

void add_life(Command& app) {
  Command command = app.subcommand("life", "Run a 3D cellular automaton");
  auto& options = command.keep<LifeOptions>();
  add_life_options(command, options);
  command.footer(
      "Example:\n  warpdice life --rule 'Clouds 1' --size 256 --soup 0.5 --steps 100 --seed 1 -o clouds.vox");
  command.on_run([&options] { run_life(options); });
}

}  // namespace warpdice::cli
