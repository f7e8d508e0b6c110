#include "tridiagonal/gpu/shapes.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

constexpr unsigned kMaxTilesTogether = 8;

/// Small groups overlap one's loads with another's arithmetic.
constexpr unsigned kSmallItems = 128;
constexpr unsigned kUsualItems = 256;

constexpr unsigned kMaxItems = 512;

/// Returns the smallest groups, from `items` up to `max_items`, of which one cluster holds a whole job.
std::optional<Shape> together(uint64_t parts, unsigned width, unsigned items, unsigned max_items) {
  for (; items <= max_items; items *= 2) {
    const uint64_t tiles = divide_up(parts, items / width);
    if (tiles <= kMaxTilesTogether) {
      return Shape{width, static_cast<unsigned>(divide_up(parts, tiles)), tiles > 1};
    }
  }
  return std::nullopt;
}

/// Rates a shape by the jobs that a multiprocessor holds at once, less a little for each warp that a barrier must wait
/// for.
Shape with_merit(unsigned width, unsigned parts, Limits limits) {
  const unsigned warps_held = limits.resident / kWarp;
  const auto warps = static_cast<unsigned>(divide_up(width * parts, kWarp));
  return {width, parts, false, warps_held / warps * width * (50 - warps)};
}

}  // namespace

Shape shape_along_rows(uint64_t parts, Limits limits) {
  const unsigned usual = std::min(kUsualItems, limits.items);
  if (parts > usual) {
    const bool fits = parts <= std::min(kMaxItems, limits.items);
    const Shape alone{1, fits ? static_cast<unsigned>(parts) : std::min(kSmallItems, limits.items)};
    return together(parts, 1, kSmallItems, std::min(kUsualItems, limits.items_together)).value_or(alone);
  }
  const auto own = static_cast<unsigned>(parts);
  Shape best = with_merit(std::max(std::min(2 * kWarp, usual) / own, 1U), own, limits);
  for (unsigned width = best.width + 1; width * own <= usual; ++width) {
    const Shape wider = with_merit(width, own, limits);
    best = wider.merit > best.merit ? wider : best;
  }
  return best;
}

Shape shape_across_rows(uint64_t parts, uint64_t jobs, Limits limits) {
  // A GPU serves only so many requests a second, however few bytes each asks for.
  constexpr unsigned kWide = 16;
  const unsigned limit = std::min(kMaxItems, limits.items);
  const unsigned usual = std::min(kUsualItems, limit);
  const auto up_to_jobs = [&](unsigned width) { return static_cast<unsigned>(std::min<uint64_t>(width, jobs)); };
  const unsigned wide = up_to_jobs(std::min(kWide, usual / 2));
  const unsigned narrow = (wide + 1) / 2;
  const auto own = static_cast<unsigned>(parts);
  if (parts * wide <= limit) {
    return {up_to_jobs(std::max(std::bit_floor(usual / own), wide)), own};
  }
  const Shape alone = parts * narrow <= limit ? Shape{narrow, own} : Shape{wide, usual / wide};
  return together(parts, wide, usual, std::min(kMaxItems, limits.items_together)).value_or(alone);
}

}  // namespace warpdice::tridiagonal::gpu
