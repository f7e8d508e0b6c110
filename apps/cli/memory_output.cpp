#include "memory_output.hpp"

#include "file_names.hpp"
#include "io/input.hpp"
#include "io/numbers.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

std::string checked_output(const MemoryOptions& options, std::string_view extension) {
  const std::string path = options.output.value_or("-");
  if (path != "-" && !path.starts_with("/dev/") && !has_extension(path, extension) && !has_extension(path, ".json")) {
    fail("-o must end in {} or .json, got '{}'", extension, path);
  }
  if (has_extension(path, ".json") && is_same_file(path, options.file)) {
    fail("-o would replace the input '{}'", path);
  }
  if (options.plot && !has_extension(*options.plot, ".svg")) {
    fail("--plot takes an .svg file, got '{}'", *options.plot);
  }
  return path;
}

}  // namespace

std::optional<std::chrono::duration<double>> time_limit_of(const MemoryOptions& options) {
  if (!options.time_limit) {
    return std::nullopt;
  }
  const double seconds = io::parse_real(*options.time_limit, "--time-limit");
  if (!(seconds >= 0)) {
    fail("--time-limit must be at least 0 seconds, got '{}'", io::excerpt(*options.time_limit));
  }
  return std::chrono::duration<double>(seconds);
}

MemoryOutput::MemoryOutput(const MemoryOptions& options, std::string_view extension)
    : options_(options),
      is_file_(options.output && options.output != "-" && options.output != "/dev/stdout"),
      is_json_(is_file_ ? has_extension(options.output.value_or(""), ".json") : options.json),
      output_(checked_output(options, extension)) {
  if (options.plot) {
    plot_.emplace(*options.plot);
  }
}

void MemoryOutput::plot(io::ArenaChart chart) {
  if (plot_) {
    plot_->write(io::to_svg(std::move(chart)));
    plot_->commit();
  }
}

void MemoryOutput::complete(Record& summary) const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  summary.insert(summary.end(),
                 {{"device", std::string("cpu")}, {"ranks", std::uint64_t{1}}, {"seconds", elapsed.count()}});
}

void MemoryOutput::write(const std::function<std::string()>& plain, Record summary,
                         const std::function<Record()>& details) {
  Record all = is_json_ ? details() : Record();
  all.insert(all.begin(), summary.begin(), summary.end());
  output_.write(is_json_ ? to_json(all) + "\n" : plain());
  output_.commit();
  if (is_file_ && options_.json) {
    summary.push_back({"output", options_.output.value_or("")});
    complete(summary);
    io::Output("-").write(to_json(summary) + "\n");
  }
}

void MemoryOutput::write_failure(const Record& summary) const {
  if (options_.json) {
    io::Output("-").write(to_json(summary) + "\n");
  }
}

}  // namespace warpdice::cli
