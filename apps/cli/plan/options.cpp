#include "cli/plan/options.hpp"

#include "runtime/fail.hpp"
#include "runtime/messages.hpp"

namespace warpdice::cli {
namespace {

std::chrono::duration<double> parse_seconds(std::string_view text, std::string_view name) {
  const double seconds = io::parse_real(text, name);
  if (!(seconds >= 0)) {
    fail("{} must be at least 0 seconds, got '{}'", name, runtime::excerpt(text));
  }
  return std::chrono::duration<double>(seconds);
}

}  // namespace

void add_memory_options(Command& command, MemoryOptions& options, const std::string& output_help) {
  command.value("--time-limit", "SECONDS", options.time_limit, parse_seconds,
                "For the search, in place of its fixed number of steps");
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
  command.flag("--no-in-place", options.ignores_hints, "Let no result overwrite what its statement reads");
  command.count("--capacity", "C", options.capacity,
                "Fit the arena in C bytes, by running statements with a cost again");
  add_memory_options(command, options.common, "A .txt or .json file");
  command.footer("Example:\n  warpdice plan examples/smoothing.json --plot arena.svg");
  command.on_run([&options] { run_plan(options); });
}

}  // namespace warpdice::cli
