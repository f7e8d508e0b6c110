#include "cli/pack/options.hpp"

namespace warpdice::cli {

void add_pack(Command& app) {
  Command command = app.subcommand("pack", "Give offsets to buffers whose lifetimes are known");
  auto& options = command.keep<PackOptions>();
  command
      .input_file("file", "BUFFERS.csv", options.common.file,
                  "A table of id,lower,upper,size and perhaps alignment, gaps, hint and offset")
      .required();
  command.count("--capacity", "C", options.capacity, "Find a fit, or prove that there is none. Without it, minimise");
  add_memory_options(command, options.common, "A .csv or .json file");
  command.describe("--time-limit", "For the search (default: 60 with --capacity, else a fixed number of steps)");
  command.footer("Example:\n  warpdice pack examples/buffers.csv --capacity 4096");
  command.on_run([&options] { run_pack(options); });
}

}  // namespace warpdice::cli
