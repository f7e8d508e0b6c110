#include "life/cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

std::string bytes_text(double bytes) {
  constexpr const char* kUnits[] = {"MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (bytes /= 1 << 20; bytes >= 1024 && unit + 1 < std::size(kUnits); ++unit) {
    bytes /= 1024;
  }
  return fmt::format("{:.1f} {}", bytes, kUnits[unit]);
}

double bytes_of(std::uint64_t bricks, unsigned planes) {
  return static_cast<double>(bricks) * planes * kBrickWords * sizeof(std::uint32_t);
}

Bricks copied_to(const Processor& processor, const Bricks& bricks) {
  require_room(processor, bytes_of(bricks.keys.size(), bricks.planes), "a copy of the cells");
  Bricks moved(processor.device(), bricks.keys.size(), bricks.planes);
  copy(bricks.keys, moved.keys.span());
  copy(bricks.words, moved.words.span());
  return moved;
}

}  // namespace

bool has_room(const Processor& processor, double bytes) {
  constexpr double kSmall = 64 << 20;
  return bytes < kSmall || bytes <= static_cast<double>(processor.free_bytes());
}

void require_room(const Processor& processor, double bytes, std::string_view what) {
  if (!has_room(processor, bytes)) {
    fail("life: {} needs {} of memory, and {} has {} free", what, bytes_text(bytes), processor.device().name(),
         bytes_text(static_cast<double>(processor.free_bytes())));
  }
}

Summary summarize(Processor& processor, const CellView& cells, bool with_hash) {
  const Tally tally = processor.run(Summarize(cells, with_hash));
  if (tally.sum[1] == 0) {
    return {};
  }
  const auto high = [&](unsigned axis) { return std::int64_t{tally.maxima[axis]} - kReach; };
  const auto low = [&](unsigned axis) { return std::int64_t{~tally.maxima[3 + axis]} - kReach; };
  return {.population = tally.sum[0],
          .decaying = tally.sum[1] - tally.sum[0],
          .bounds = Box{{low(0), low(1), low(2)}, {high(0), high(1), high(2)}},
          .hash = static_cast<std::uint64_t>(((__uint128_t{tally.sum[3]} << 32) + tally.sum[2]) % hash::kPrime)};
}

Occupied::Occupied(Processor& processor, const CellView& view)
    : cells(view),
      list(processor.device(), view.bricks),
      count(processor.run(ListOccupied{view, list.data()}).next[0]) {}

Pattern download(Processor& processor, const CellView& cells) {
  Occupied occupied(processor, cells);
  const Span<Listed> on_device = occupied.list.span().subspan(0, occupied.count);
  std::vector<Listed> list(occupied.count);
  copy(on_device, Span<Listed>(list));
  std::ranges::sort(list, {}, &Listed::key);
  copy(list, on_device);

  const Device host = processor.device().backend() == Backend::cpu ? processor.device() : Device::cpu();
  require_room(*cpu_processor(host), bytes_of(list.size(), cells.planes), "a copy of the cells");
  Bricks bricks(host, list.size(), cells.planes);
  std::ranges::transform(list, bricks.keys.data(), &Listed::key);
  if (host.shares_memory_with(processor.device())) {
    occupied.copy_to(processor, bricks.view());
    return Pattern(std::move(bricks));
  }
  // All cores take the page faults, which the driver would take one by one.
  cpu_processor(host)->clear(bricks.words.data(), bricks.words.size() * sizeof(std::uint32_t));
  // In pieces, since the grid may fill the GPU.
  constexpr std::size_t kPiece = 65536;
  const Bricks stage(processor.device(), std::min(list.size(), kPiece), cells.planes);
  const std::size_t each = std::size_t{cells.planes} * kBrickWords;
  for (std::size_t first = 0; first < list.size(); first += kPiece) {
    const std::size_t count = std::min(list.size() - first, kPiece);
    processor.run(CopyBricks{cells, on_device.data() + first, count, stage.view()});
    copy(stage.words.span().subspan(0, count * each), bricks.words.span().subspan(first * each, count * each));
  }
  return Pattern(std::move(bricks));
}

Uploaded::Uploaded(Processor& processor, const Pattern& pattern) : pattern_(pattern) {
  if (processor.device().backend() != Backend::cpu) {
    copy_ = copied_to(processor, bricks_of(pattern));
  }
}

}  // namespace warpdice::life
