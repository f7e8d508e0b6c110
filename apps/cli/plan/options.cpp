#include "cli/plan/options.hpp"

namespace warpdice::cli {

void add_memory_options(Command& command, MemoryOptions& options, const std::string& output_help) {
  command.text("--time-limit", "SECONDS", options.time_limit, "For the search, in place of its fixed number of steps");
  command.output_file("--plot", "F.svg", options.plot, "Draw the buffers over time and address");
  command.output_file("-o,--output", "FILE", options.output, output_help);
  command.flag("--json", options.json, "Print JSON: a summary, with the offsets unless they go elsewhere");
}

void add_plan(Command& app) {
  Command command = app.subcommand("plan", "Order an array program's statements, and fit its arrays in one arena");
  auto& options = command.keep<PlanOptions>();
  command.input_file("file", "PROGRAM.json", options.common.file, "Its arrays, inputs, outputs and statements")
      .required();
  command.flag("--keep-order", options.keeps_order, "Leave the statements as they are written");
  command.flag("--keep-copies", options.keeps_copies, "Remove no copy");
  add_memory_options(command, options.common, "A .txt or .json file");
  command.footer("Example:\n  warpdice plan examples/smoothing.json --plot arena.svg");
  command.on_run([&options] { run_plan(options); });
}

}  // namespace warpdice::cli
