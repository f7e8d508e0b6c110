#include "cli/life/options.hpp"

namespace warpdice::cli {

void add_life_options(Command& command, LifeOptions& options) {
  command.text("pattern", "PATTERN", options.pattern, "RLE3, .npy, a list of x,y,z, or a recording to go on from");
  command.text("--frame", "G", options.frame, "The generation of a recording to start from (default: its last)");
  command.text("--rule", "R", options.rule, "Such as 3D4,5/5, 4555, 4/4/5/M, B5/S45 or 'Clouds 1' (default 5766)");
  command.flag("--rules", options.lists_rules, "List the rules that have names");
  command.text("--size", "N|XxYxZ", options.size, "Of the grid (default: the file's, or 64)");
  command.text("--boundary", "B", options.boundary, "torus (default), dead or unbounded");
  command.text("--soup", "DENSITY", options.soup, "Start from random cells, in place of a file");
  command.text("--soup-size", "N|XxYxZ", options.soup_size, "Only in a box in the middle");
  command.text("--steps", "N", options.steps, "How many generations");
  command.flag("--until-stable", options.until_stable, "Stop at extinction or a period, within --steps (default 1e5)");
  command.text("--engine", "E", options.engine, "auto (default), reference, dense or sparse. All give the same cells");
  command.text("--compile", "WHEN", options.compile,
               "Compile the rule into CUDA's kernel: auto (long jobs), always or never");
  command
      .option(
          "--stats", "[F.csv]", [&options](const std::string& typed) { options.stats = typed.empty() ? "-" : typed; },
          "Write the population by generation, to standard output if no file is named")
      .value_is_optional();
  command.text("--plot", "F.svg", options.plot, "Draw the population by generation");
  command.text("--record", "F", options.record, "Record the frames. If F is also the PATTERN, they are added to it");
  command.text("--record-every", "K", options.record_every, "Only every Kth generation, and the last");
  add_run_options(command, options.run);
  command.remove("--cols");
  command.remove("--offset");
  command.describe("--output", "Save the last generation as .rle3, .npy, .csv, .vox or .vti");
  command.describe("--format", "rle3, npy, csv, vox or vti, whatever the output is called");
  command.describe("--device", "auto, cpu or cuda[:N] (default auto)");
  command.describe("--json", "Print the summary as JSON");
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
