#include "cli/engines/options.hpp"

#include <fmt/format.h>

namespace warpdice::cli {

void add_engines(Command& app) {
  Command command = app.subcommand("engines", "List the engines, or search for a new warp engine");
  auto& options = command.keep<EnginesOptions>();
  command.flag("--search", options.search, "Find parameters with a proved full period, and print them as C++");
  command.count("--lanes", "L", options.lanes, "8, 16, 32 or 64 (default 32)");
  command.count("--seed", "S", options.seed, "Of the search. Without it, one is drawn and reported");
  command.flag("--json", options.json, "Print JSON");
  command.footer(fmt::format("Engines:\n{}\nExample:\n  warpdice engines --search --lanes 16 --seed 1", engine_help()));
  command.on_run([&options] { run_engines(options); });
}

}  // namespace warpdice::cli
