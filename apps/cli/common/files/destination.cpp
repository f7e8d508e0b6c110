#include "cli/common/files/destination.hpp"

#include <cstdio>
#include <filesystem>
#include <utility>

#include "cli/common/ranks/ranks.hpp"
#include "io/paths.hpp"
#include "io/string_writer.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

io::Format format_of_path(const std::string& path, bool has_strings) {
  const std::string extension = std::filesystem::path(path).extension().string();
  if (const auto format = io::format_named(extension.empty() ? "" : extension.substr(1))) {
    return *format;
  }
  if (has_strings) {
    return io::Format::lines;
  }
  fail("-o must end in .csv, .npy, .bin or .json, or come with --format, got '{}'", path);
}

}  // namespace

Destination::Destination(const RunOptions& options, io::Format plain_format, bool prints_values)
    : wants_json_(options.json),
      has_strings_(plain_format == io::Format::lines),
      path_(options.output),
      format_(plain_format) {
  if (!path_ && prints_values) {
    path_ = "-";
  }
  if (path_ == "") {
    fail("-o needs a file name, got an empty one");
  }
  // Only the root writes, and a path may mean something else on another host.
  is_standard_output_ = team().of_root(path_ && io::is_standard_output(*path_));
  if (options.format) {
    format_ = *options.format;
  } else if (is_standard_output()) {
    format_ = options.json ? io::Format::json : plain_format;
  } else if (path_ && path_ != "/dev/null") {
    format_ = format_of_path(*path_, has_strings_);
  } else {
    format_ = io::Format::bin;
  }
}

io::Sink& Destination::open(const std::string& path, io::Readers readers) {
  if (!team().is_root()) {
    return shared_.emplace(team(), nullptr);
  }
  io::Output& output = output_.emplace(path, io::Staging::unnamed, readers);
  if (format_ == io::Format::bin || format_ == io::Format::npy) {
    refuse_terminal(output, "-o FILE or --format csv");
  }
  if (team().size() > 1) {
    return shared_.emplace(team(), &output);
  }
  return output;
}

void Destination::start(Record summary, const io::Layout& layout, int threads, io::Readers readers) {
  summary_ = std::move(summary);
  if (!path_) {
    return;
  }
  io::Sink& output = open(*path_, readers);
  sink_ = &output;
  if (output_) {
    output_->use_threads(threads);
  }
  if (format_ == io::Format::json) {
    // The values are the last member of the object that describes them.
    const std::string object = to_json(summary_);
    output.write(object.substr(0, object.rfind('\n')) + ",\n  \"values\": ");
  }
  if (has_strings_) {
    writer_ = std::make_unique<io::StringWriter>(output, format_, layout);
  } else {
    writer_ = std::make_unique<io::ValueWriter>(output, format_, layout, threads);
  }
  if (shared_) {
    shared_->keep_on_root_alone();
  }
}

void Destination::write(std::uint64_t first, const void* values, std::size_t count) {
  if (writer_) {
    writer_->write(first, values, count);
  }
  if (shared_) {
    shared_->end_round();
  }
}

void Destination::end_values() {
  if (shared_) {
    shared_->finish_rounds();
  }
  if (writer_ && team().is_root()) {
    writer_->finish();
    sink_->write(format_ == io::Format::json ? "\n}\n" : "");
  }
}

void Destination::commit() {
  keep_ranks(1);
  if (output_) {
    output_->commit();
    output_.reset();
  }
}

void Destination::finish(const Device& device, const Record& findings, const std::string& text) {
  commit();
  std::string report = text;
  const bool summary_went_with_values = is_standard_output() && format_ == io::Format::json && findings.empty();
  if (wants_json_ && !summary_went_with_values) {
    if (path_) {
      summary_.push_back({"output", *path_});
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    summary_.insert(summary_.end(), {{"device", device.name()}, {"ranks", rank_count()}, {"seconds", elapsed.count()}});
    summary_.insert(summary_.end(), findings.begin(), findings.end());
    report = to_json(summary_) + "\n";
  }
  if (is_standard_output()) {
    std::fputs(report.c_str(), stderr);
  } else if (!report.empty()) {
    io::Output("-").write(report);
  }
}

}  // namespace warpdice::cli
