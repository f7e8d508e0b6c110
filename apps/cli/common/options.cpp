#include "cli/common/options.hpp"

namespace warpdice::cli {

void add_device_options(Command& command, RunOptions& run, const std::string& device_help) {
  command.text("--device", "D", run.device, device_help);
  command.text("--threads", "T", run.threads, "CPU threads (default: all cores)");
  command.flag("--verbose", run.verbose, "Trace allocations, peak memory and launches on standard error");
}

void add_output_options(Command& command, RunOptions& run) {
  command.text("-o,--output", "FILE", run.output, "A .csv, .npy, .bin or .json file, or - for standard output");
  command.text("--format", "F", run.format, "csv, npy, bin or json, whatever the output is called");
  command.flag("--json", run.json, "Print JSON: a summary of the run, with the values unless they go elsewhere");
  add_device_options(command, run, "auto, cpu, cuda[:N] or opencl[:N]. All give the same bits (default auto)");
}

void add_seed_options(Command& command, RunOptions& run) {
  command.text("--seed", "S", run.seed, "Any 64-bit number. Without it, one is drawn and reported");
  command.text("--stream", "K", run.stream, "Which of the seed's independent sequences (default 0)");
}

void add_run_options(Command& command, RunOptions& run) {
  add_seed_options(command, run);
  command.text("--offset", "I", run.offset, "The index of the first draw (default 0)");
  command.text("--cols", "C", run.columns, "Fold the values into rows of C");
  add_output_options(command, run);
}

}  // namespace warpdice::cli
