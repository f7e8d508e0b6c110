#include "cli/census/options.hpp"

#include "cli/common/files/file_names.hpp"
#include "io/paths.hpp"
#include "life/names.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

/// A parser of a path that must have the extension, which keeps a slip of the keys from writing over a checkpoint.
auto path_ending_in(std::string extension) {
  return [extension = std::move(extension)](const std::string& path, std::string_view name) {
    if (path != "-" && path != "/dev/null" && !io::names_descriptor(path) && !has_extension(path, extension)) {
      fail("{} takes a {} file, or - for standard output, got '{}'", name, extension, path);
    }
    return path;
  };
}

std::string parse_place(const std::string& path, std::string_view name) {
  if (path.empty() || io::is_standard_output(path)) {
    fail("{} cannot go to standard output; give it a name", name);
  }
  return path;
}

}  // namespace

void add_census(Command& app) {
  Command command = app.subcommand("census", "Count the objects that random soups of an automaton leave behind");
  auto& arguments = command.keep<CensusArguments>();
  command.option(
      "--rule", "R", [&arguments](const std::string& text) { arguments.rule = life::Rule::parse(text); },
      "Such as 4555, 3D4,5/5 or the planar B3/S23P (default 5766)");
  command.option(
      "--rules", "FAMILY", [&arguments](const std::string& text) { arguments.rules = life::parse_rules(text); },
      "Rank the rules of a family, such as 4555:6877, B5/S45:B56/S3456 or '4555;5766'");
  command.value("-n,--count", "N", arguments.run.count, parse_positive,
                "How many soups in all (default 10000, or 1000 for each of --rules)");
  command.value("--soup", "DENSITY", arguments.density, io::parse_real, "The share of living cells (default 0.3)");
  command.value("--soup-size", "N|XxYxZ", arguments.soup_size, parse_sides, "The sides of a soup (default 16)");
  command.value("--symmetry", "S", arguments.symmetry, life::symmetry_named, kSymmetryHelp);
  add_seed_options(command, arguments.run);
  command.describe("--stream", "The stream of the first soup. The others have the next ones (default 0)");
  command.count("--max-generations", "N", arguments.max_generations, "When to give a soup up (default 10000)");
  command.count("--max-population", "N", arguments.max_population,
                "A soup with more cells counts as growing (default: 8 times its box, and at least 16384)");
  command
      .value("--checkpoint", "F", arguments.checkpoint, parse_place,
             "Save the census there every few seconds, and go on from it if it exists")
      .role(OptionRole::output_file);
  command.value("-o,--output", "F.csv", arguments.run.output, path_ending_in(".csv"), "Write the whole table")
      .role(OptionRole::output_file);
  command
      .value("--page", "F.html", arguments.page, path_ending_in(".html"), "Write a page with a picture of each object")
      .role(OptionRole::output_file);
  command.value("--patterns", "DIR", arguments.patterns, parse_place, "Write an RLE3 file of each object")
      .role(OptionRole::output_file);
  command.flag("--json", arguments.run.json, "Print the census as JSON");
  add_device_options(command, arguments.run, "auto, cpu or cuda[:N]. All give the same counts (default auto)");
  command.footer("Example:\n  warpdice census --rule 4555 --soup 0.28 -n 1e6 --seed 1 --page census.html");
  command.on_run([&arguments] { run_census(arguments); });
}

}  // namespace warpdice::cli
