#include "cli/common/run.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "cli/common/device_choice.hpp"
#include "cli/common/progress.hpp"
#include "cli/common/ranks.hpp"
#include "io/numbers.hpp"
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

}  // namespace

Run::Run(const RunOptions& options, const RunKind& kind)
    : options_(options),
      kind_(kind),
      layout_(layout_of(options, kind)),
      threads_(threads_of(options)),
      seed_(options.seed ? Seed{io::parse_unsigned(*options.seed, "--seed")} : draw_seed()),
      stream_{io::parse_unsigned(options.stream.value_or("0"), "--stream")},
      offset_(io::parse_unsigned(options.offset, "--offset")),
      destination_(options, kind.plain_format, kind.prints_values) {
  if (!layout_.count &&
      (!destination_.is_standard_output() || format() == io::Format::npy || format() == io::Format::json)) {
    fail("-n is needed for a file, for npy and for JSON: without it the output has no end");
  }
  device_ = device_of(options, {.repays_gpu = kind.gains_from_gpu && layout_.count >= kWorthAGpu});
  piece_ = team().of_root(piece_size(device_, io::size_of(layout_.dtype), row(), layout_.count));
}

void Run::check_offset() const {
  if (draws() > std::numeric_limits<std::uint64_t>::max() - offset_) {
    fail("--offset plus -n must be below 2^64, got {} and {}; go on in another --stream", offset_, draws());
  }
}

void Run::write_values(Record about, decltype(Pipeline::produce) produce, const decltype(Pipeline::consume)& observe) {
  about.push_back({"n", draws()});
  if (kind_.is_seeded) {
    about.insert(about.end(), {{"seed", seed_.value}, {"stream", stream_.value}});
  }
  about.push_back({"offset", offset_});
  destination_.start(std::move(about), layout_, threads_, kind_.is_secret ? io::Readers::owner : io::Readers::anyone);
  if (kind_.is_seeded && !options_.seed) {
    say(fmt::format("seed {} (give it as --seed to get these values again)", seed_.value));
  }

  Progress progress(!options_.verbose && !destination_.is_terminal(), layout_.count);
  run_pipeline({.device = device_,
                .value_bytes = io::size_of(layout_.dtype),
                .piece_size = piece_,
                .count = layout_.count,
                .turn = team().rank(),
                .turns = team().size(),
                .produce = std::move(produce),
                .consume = [&](const void* values, Piece piece) {
                  destination_.write(piece.first, values, piece.count);
                  if (observe) {
                    observe(values, piece);
                  }
                  progress.advance(piece.count * team().size());
                }});
  destination_.end_values();
}

}  // namespace warpdice::cli
