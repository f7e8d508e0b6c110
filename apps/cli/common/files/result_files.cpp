#include "cli/common/files/result_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/common/files/file_names.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "io/paths.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

std::string checked_output(const FileOptions& options, std::initializer_list<std::string_view> extensions) {
  const std::string path = options.output.value_or("-");
  const auto ends_in = [&](std::string_view extension) { return has_extension(path, extension); };
  if (path != "-" && !path.starts_with("/dev/") && !io::names_descriptor(path) &&
      std::ranges::none_of(extensions, ends_in) && !ends_in(".json")) {
    fail("-o must end in {} or .json, got '{}'", fmt::join(extensions.begin(), extensions.end(), ", "), path);
  }
  if (options.plot && !has_extension(*options.plot, ".svg")) {
    fail("--plot takes an .svg file, got '{}'", *options.plot);
  }
  return path;
}

}  // namespace

ResultFiles::ResultFiles(const FileOptions& options, std::initializer_list<std::string_view> extensions)
    : options_(options),
      is_file_(!io::is_standard_output(options.output.value_or("-"))),
      is_json_(is_file_ ? has_extension(options.output.value_or(""), ".json") : options.json),
      output_(checked_output(options, extensions)) {
  if (options.plot) {
    plot_.emplace(*options.plot);
  }
}

void ResultFiles::plot(std::string_view svg) {
  if (plot_) {
    plot_->write(svg);
    plot_->commit();
  }
}

void ResultFiles::write(const std::function<std::string()>& plain, Record summary,
                        const std::function<Record()>& details, const Device& device) {
  Record all = is_json_ ? details() : Record();
  all.insert(all.begin(), summary.begin(), summary.end());
  write_text(is_json_ ? to_json(all) + "\n" : plain(), std::move(summary), device);
}

void ResultFiles::write_text(std::string_view text, Record summary, const Device& device) {
  output_.write(text);
  output_.commit();
  if (is_file_ && options_.json) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    summary.insert(summary.end(), {{"output", options_.output.value_or("")},
                                   {"device", device.name()},
                                   {"ranks", rank_count()},
                                   {"seconds", elapsed.count()}});
    io::Output("-").write(to_json(summary) + "\n");
  }
}

void ResultFiles::write_failure(const Record& summary) const {
  if (options_.json) {
    io::Output("-").write(to_json(summary) + "\n");
  }
}

}  // namespace warpdice::cli
