#include "cli/common/run.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "cli/common/device_choice.hpp"
#include "cli/common/progress.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

/// Starting a GPU takes about as long as a few cores need for this many values.
constexpr std::uint64_t kWorthAGpu = 250'000'000;

/// Ends the pipeline early.
struct ClosedPipe : std::exception {};

io::Layout layout_of(const RunOptions& options, const RunKind& kind) {
  io::Layout layout{.dtype = kind.dtype, .count = options.count, .columns = kind.dims};
  if (kind.dims) {
    if (options.columns) {
      fail("--cols does not go with vectors: each draw is a row of {} values", *kind.dims);
    }
    if (constexpr std::uint64_t kMaxValues = std::uint64_t{1} << 60;
        layout.count.value_or(0) > kMaxValues / *kind.dims) {
      fail("there can be at most 2^60 values, got {} rows of {}", layout.count.value_or(0), *kind.dims);
    }
    layout.count = layout.count.value_or(0) * *kind.dims;
  }
  if (options.columns) {
    const std::uint64_t columns = *options.columns;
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
      seed_(options.seed ? Seed{*options.seed} : draw_seed()),
      stream_{options.stream.value_or(0)},
      offset_(options.offset),
      destination_(options, kind.plain_format, kind.prints_values) {
  if (!layout_.count &&
      (!destination_.is_standard_output() || format() == io::Format::npy || format() == io::Format::json)) {
    fail("-n is needed for a file, for npy and for JSON: without it the output has no end");
  }
  device_ = device_of(options, {.repays_gpu = kind.gains_from_gpu && layout_.count >= kWorthAGpu});
  piece_ = team().of_root(piece_size(device_, size_of(layout_.dtype), row(), layout_.count));
}

void Run::check_offset() const {
  if (draws() > std::numeric_limits<std::uint64_t>::max() - offset_) {
    fail("--offset plus -n must be below 2^64, got {} and {}; go on in another --stream", offset_, draws());
  }
}

bool Run::write_values(Record about, Pipeline::Producer produce, const Pipeline::Consumer& observe) {
  about.push_back({"n", draws()});
  if (kind_.is_seeded) {
    about.insert(about.end(), {{"seed", seed_.value}, {"stream", stream_.value}});
  }
  about.push_back({"offset", offset_});
  destination_.start(std::move(about), layout_, threads_, kind_.is_secret ? io::Readers::owner : io::Readers::usual);
  if (kind_.is_seeded && !options_.seed) {
    say(fmt::format("seed {} (give it as --seed to get these values again)", seed_.value));
  }

  Progress progress(!options_.verbose && !destination_.is_terminal(), layout_.count);
  const auto consume = [&](const void* values, Piece piece) {
    destination_.write(piece.first, values, piece.count);
    if (observe) {
      observe(values, piece);
    } else if (destination_.is_closed()) {
      throw ClosedPipe();
    }
    progress.advance(piece.count * team().size());
  };
  try {
    run_pipeline({.device = device_,
                  .value_bytes = size_of(layout_.dtype),
                  .piece_size = piece_,
                  .count = layout_.count,
                  .rank = team().rank(),
                  .ranks = team().size(),
                  .produce = std::move(produce),
                  .consume = consume});
  } catch (const ClosedPipe&) {
    stop_other_ranks();
    return false;
  }
  destination_.end_values();
  return true;
}

}  // namespace warpdice::cli
