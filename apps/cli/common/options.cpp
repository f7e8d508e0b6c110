#include "cli/common/options.hpp"

#include <utility>

#include "cli/common/files/file_names.hpp"
#include "runtime/fail.hpp"
#include "runtime/messages.hpp"

namespace warpdice::cli {
namespace {

io::Format parse_format(std::string_view text, std::string_view name) {
  if (const std::optional<io::Format> format = io::format_named(text)) {
    return *format;
  }
  fail("{} must be csv, npy, bin or json, got '{}'", name, text);
}

}  // namespace

std::function<int(std::string_view, std::string_view)> count_within(int min, int max) {
  return [min, max](std::string_view text, std::string_view name) {
    const std::uint64_t count = io::parse_unsigned(text, name);
    if (std::cmp_less(count, min) || std::cmp_greater(count, max)) {
      fail("{} must be from {} to {}, got {}", name, min, max, count);
    }
    return static_cast<int>(count);
  };
}

std::uint64_t parse_positive(std::string_view text, std::string_view name) {
  const std::uint64_t count = io::parse_unsigned(text, name);
  if (count == 0) {
    fail("{} must be at least 1, got 0", name);
  }
  return count;
}

char parse_decimal_mark(std::string_view text, std::string_view name) {
  if (text != "." && text != ",") {
    fail("{} must be . or a comma, got '{}'", name, runtime::excerpt(text));
  }
  return text.front();
}

std::string parse_svg_path(const std::string& path, std::string_view name) {
  if (!has_extension(path, ".svg")) {
    fail("{} must end in .svg, got '{}'", name, path);
  }
  return path;
}

void add_device_options(Command& command, RunOptions& run, const std::string& device_help) {
  constexpr int kMaxThreads = 4096;
  command.text("--device", "D", run.device, device_help).role(OptionRole::local_setting);
  command.value("--threads", "T", run.threads, count_within(1, kMaxThreads), "CPU threads (default: all cores)")
      .role(OptionRole::local_setting);
  command.flag("--verbose", run.verbose, "Trace allocations, peak memory and launches on standard error")
      .role(OptionRole::local_setting);
}

void add_output_options(Command& command, RunOptions& run) {
  command.output_file("-o,--output", "FILE", run.output, "A .csv, .npy, .bin or .json file, or - for standard output");
  command.value("--format", "F", run.format, parse_format, "csv, npy, bin or json, whatever the output is called");
  command.flag("--json", run.json, "Print JSON: a summary of the run, with the values unless they go elsewhere");
  add_device_options(command, run, "auto, cpu, cuda[:N] or opencl[:N]. All give the same bits (default auto)");
}

void add_seed_options(Command& command, RunOptions& run) {
  command.count("--seed", "S", run.seed, "Any 64-bit number. Without it, one is drawn and reported");
  command.count("--stream", "K", run.stream, "Which of the seed's independent sequences (default 0)");
}

void add_run_options(Command& command, RunOptions& run) {
  add_seed_options(command, run);
  command.count("--offset", "I", run.offset, "The index of the first draw (default 0)");
  command.value("--cols", "C", run.columns, parse_positive, "Fold the values into rows of C");
  add_output_options(command, run);
}

}  // namespace warpdice::cli
