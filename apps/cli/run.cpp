#include "run.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <limits>
#include <utility>

#include "device_choice.hpp"
#include "io/numbers.hpp"
#include "io/string_writer.hpp"
#include "progress.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

/// Starting a GPU takes about as long as a few cores need for this many values.
constexpr std::uint64_t kWorthAGpu = 250'000'000;

io::Layout layout_of(const RunOptions& options, const RunKind& kind) {
  io::Layout layout{.dtype = kind.dtype, .count = std::nullopt, .columns = kind.dims};
  if (options.count) {
    layout.count = io::parse_unsigned(*options.count, "-n");
  }
  if (kind.dims) {
    if (options.columns) {
      fail("--cols does not go with vectors: each draw is a row of {} values", *kind.dims);
    }
    if (constexpr std::uint64_t kMost = std::uint64_t{1} << 60; layout.count.value_or(0) > kMost / *kind.dims) {
      fail("there can be at most 2^60 values, got {} rows of {}", layout.count.value_or(0), *kind.dims);
    }
    layout.count = layout.count.value_or(0) * *kind.dims;
  }
  if (options.columns) {
    const std::uint64_t columns = io::parse_unsigned(*options.columns, "--cols");
    if (columns == 0) {
      fail("--cols must be at least 1, got 0");
    }
    if (layout.count.value_or(0) % columns != 0) {
      fail("-n counts values, so --cols must divide it, got -n {} and --cols {}", layout.count.value_or(0), columns);
    }
    layout.columns = columns;
  }
  return layout;
}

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

bool is_standard_output(const std::optional<std::string>& path) { return path == "-" || path == "/dev/stdout"; }

}  // namespace

Run::Run(const RunOptions& options, const RunKind& kind)
    : options_(options),
      kind_(kind),
      layout_(layout_of(options, kind)),
      threads_(threads_of(options)),
      seed_(options.seed ? Seed{io::parse_unsigned(*options.seed, "--seed")} : random_seed()),
      stream_{io::parse_unsigned(options.stream.value_or("0"), "--stream")},
      offset_(io::parse_unsigned(options.offset, "--offset")),
      path_(options.output),
      format_(kind.plain_format) {
  choose_destination();
  device_ = device_of(options, {.repays_gpu = kind.gains_from_gpu && layout_.count >= kWorthAGpu});
}

void Run::choose_destination() {
  const bool has_strings = kind_.plain_format == io::Format::lines;
  if (!path_ && kind_.prints_values) {
    path_ = "-";
  }
  if (path_ == "") {
    fail("-o needs a file name, got an empty one");
  }
  if (options_.format) {
    const auto format =
        has_strings && options_.format == "txt" ? io::Format::lines : io::format_named(*options_.format);
    if (!format) {
      fail("--format must be {}csv, npy, bin or json, got '{}'", has_strings ? "txt, " : "", *options_.format);
    }
    format_ = *format;
  } else if (is_standard_output(path_)) {
    format_ = options_.json ? io::Format::json : kind_.plain_format;
  } else if (path_ && path_ != "/dev/null") {
    format_ = format_of_path(*path_, has_strings);
  } else {
    format_ = io::Format::bin;
  }
  if (!layout_.count && (!is_standard_output(path_) || format_ == io::Format::npy || format_ == io::Format::json)) {
    fail("-n is needed for a file, for npy and for JSON: without it the output has no end");
  }
}

void Run::check_offset() const {
  if (draws() > std::numeric_limits<std::uint64_t>::max() - offset_) {
    fail("--offset plus -n must be below 2^64, got {} and {}; go on in another --stream", offset_, draws());
  }
}

std::unique_ptr<io::Writer> Run::start_output(const std::string& path) {
  io::Output& output =
      output_.emplace(path, io::Staging::unnamed, kind_.is_secret ? io::Readers::owner : io::Readers::anyone);
  if (output.is_terminal() && (format_ == io::Format::bin || format_ == io::Format::npy)) {
    fail("raw bytes would garble the terminal: pipe them, or use -o FILE or --format csv");
  }
  if (format_ == io::Format::json) {
    // The values are the last member of the object that describes them.
    const std::string object = to_json(summary_);
    output.write(object.substr(0, object.rfind('\n')) + ",\n  \"values\": ");
  }
  if (kind_.plain_format == io::Format::lines) {
    return std::make_unique<io::StringWriter>(output, format_, layout_);
  }
  return std::make_unique<io::ValueWriter>(output, format_, layout_, threads_);
}

void Run::write_values(Record about, decltype(Pipeline::produce) produce, const decltype(Pipeline::consume)& observe) {
  summary_ = std::move(about);
  summary_.push_back({"n", draws()});
  if (kind_.is_seeded) {
    summary_.insert(summary_.end(), {{"seed", seed_.value}, {"stream", stream_.value}});
  }
  summary_.push_back({"offset", offset_});
  const std::unique_ptr<io::Writer> writer = path_ ? start_output(*path_) : nullptr;
  if (kind_.is_seeded && !options_.seed) {
    say(fmt::format("seed {} (give it as --seed to get these values again)", seed_.value));
  }

  Progress progress(!options_.verbose && !(output_ && output_->is_terminal()), layout_.count);
  run_pipeline({.device = device_,
                .value_bytes = io::size_of(layout_.dtype),
                .row = row(),
                .count = layout_.count,
                .produce = std::move(produce),
                .consume = [&](const void* values, std::size_t count) {
                  if (writer) {
                    writer->write(values, count);
                  }
                  if (observe) {
                    observe(values, count);
                  }
                  progress.advance(count);
                }});
  if (writer && output_) {
    writer->finish();
    output_->write(format_ == io::Format::json ? "\n}\n" : "");
  }
}

void Run::finish(const Record& findings, const std::string& text) {
  if (output_) {
    output_->commit();
  }
  const bool values_took_stdout = is_standard_output(path_);
  std::string report = text;
  const bool summary_went_with_values = values_took_stdout && format_ == io::Format::json && findings.empty();
  if (options_.json && !summary_went_with_values) {
    if (path_) {
      summary_.push_back({"output", *path_});
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    summary_.insert(summary_.end(),
                    {{"device", device_.name()}, {"ranks", std::uint64_t{1}}, {"seconds", elapsed.count()}});
    summary_.insert(summary_.end(), findings.begin(), findings.end());
    report = to_json(summary_) + "\n";
  }
  if (values_took_stdout) {
    std::fputs(report.c_str(), stderr);
  } else if (!report.empty()) {
    io::Output("-").write(report);
  }
}

}  // namespace warpdice::cli
