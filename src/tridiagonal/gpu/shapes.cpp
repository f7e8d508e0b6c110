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

/// Rates a shape by the jobs that a multiprocessor holds at once, less a little for each warp that a barrier must wait
/// for.
double merit_of(unsigned width, unsigned parts, unsigned tiles, Limits limits) {
  const auto warps = static_cast<unsigned>(divide_up(width * parts, kWarp));
  const unsigned groups_held = limits.resident / kWarp / warps;
  return static_cast<double>(groups_held * width * (50 - warps)) / tiles;
}

/// Returns the best groups of this width of which one cluster holds a whole job.
std::optional<Shape> together(uint64_t parts, unsigned width, Limits limits) {
  std::optional<Shape> best;
  double best_merit = 0;
  for (unsigned tiles = 2; tiles <= kMaxTilesTogether; ++tiles) {
    const uint64_t each = divide_up(parts, tiles);
    // Each group needs an item for the run of each tile.
    if (each * width <= std::min(kMaxItems, limits.items_together) && each >= tiles) {
      const double merit = merit_of(width, static_cast<unsigned>(each), tiles, limits);
      best = merit > best_merit ? Shape{width, static_cast<unsigned>(each), true} : best;
      best_merit = std::max(merit, best_merit);
    }
  }
  return best;
}

}  // namespace

Shape shape_along_rows(uint64_t parts, Limits limits) {
  const unsigned usual = std::min(kUsualItems, limits.items);
  if (parts > usual) {
    const bool fits = parts <= std::min(kMaxItems, limits.items);
    const Shape alone{1, fits ? static_cast<unsigned>(parts) : std::min(kSmallItems, limits.items)};
    return together(parts, 1, limits).value_or(alone);
  }
  const auto own = static_cast<unsigned>(parts);
  unsigned best = std::max(std::min(2 * kWarp, usual) / own, 1U);
  for (unsigned width = best + 1; width * own <= usual; ++width) {
    best = merit_of(width, own, 1, limits) > merit_of(best, own, 1, limits) ? width : best;
  }
  return {best, own};
}

Shape shape_across_rows(uint64_t parts, uint64_t jobs, unsigned element_bytes, bool is_heavy, Limits limits) {
  // A GPU serves only so many requests a second, however few bytes each asks for.
  const unsigned in_sector = 32 / element_bytes;
  const unsigned limit = std::min(kMaxItems, limits.items);
  const unsigned usual = std::min(kUsualItems, limit);
  const auto up_to_jobs = [&](uint64_t width) { return static_cast<unsigned>(std::min(width, jobs)); };
  const unsigned wide = up_to_jobs(std::min({4 * in_sector, 16U, usual / 2}));
  const auto own = static_cast<unsigned>(parts);
  if (parts * wide <= limit) {
    return {up_to_jobs(std::max(std::bit_floor(usual / own), wide)), own};
  }
  const std::optional<Shape> cluster = together(parts, wide, limits);
  if (const uint64_t sectors = limit / parts / in_sector; sectors >= (is_heavy || !cluster ? 2 : 3)) {
    return {up_to_jobs(sectors * in_sector), own};
  }
  return cluster.value_or(Shape{wide, usual / wide});
}

}  // namespace warpdice::tridiagonal::gpu
