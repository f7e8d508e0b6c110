#include "tridiagonal/shapes.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

unsigned tune(const char* name, unsigned usual) {  // TUNE
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<unsigned>(std::atoi(text)) : usual;
}

constexpr unsigned kWarp = 32;
constexpr unsigned kMostTilesTogether = 8;

/// With the smallest groups, from `items` up, of which a cluster holds a whole job.
std::optional<Shape> together(uint64_t parts, unsigned width, unsigned items, Limits limits) {
  for (; items <= limits.items_together; items *= 2) {
    const uint64_t tiles = pieces_of(parts, items / width);
    if (tiles <= tune("T_TILES", kMostTilesTogether)) {
      return Shape{width, static_cast<unsigned>(pieces_of(parts, tiles)), tiles > 1};
    }
  }
  return std::nullopt;
}

}  // namespace

Shape shape_along_rows(uint64_t parts, Limits limits) {
  const unsigned usual = std::min(tune("T_MOST", 256), limits.items);
  if (parts > usual) {
    const Shape alone{
        1, parts <= limits.items ? static_cast<unsigned>(parts) : std::min(tune("T_LONG", 64), limits.items)};
    return together(parts, 1, tune("T_TOGETHER", 128), limits).value_or(alone);
  }
  // The registers of a multiprocessor hold about so many warps. The more of their items have a part the better, but
  // small groups overlap one's loads with another's arithmetic.
  const unsigned warps_held = tune("T_WARPS", 16);
  const auto own = static_cast<unsigned>(parts);
  const auto merit = [&](unsigned width) {
    const auto warps = static_cast<unsigned>(pieces_of(width * own, kWarp));
    return warps_held / warps * width * own * (100 - tune("T_COST", 2) * warps);
  };
  unsigned best = std::max(std::min(tune("T_LEAST", 64), usual) / own, 1U);
  for (unsigned width = best; width * own <= usual; ++width) {
    best = merit(width) > merit(best) ? width : best;
  }
  return {best, own};
}

Shape shape_across_rows(uint64_t parts, uint64_t jobs, Limits limits) {
  // A card serves only so many requests a second, however few bytes each asks for.
  const unsigned usual = std::min(tune("T_ACROSS", 256), limits.items);
  const auto up_to_jobs = [&](unsigned width) { return static_cast<unsigned>(std::min<uint64_t>(width, jobs)); };
  const unsigned wide = up_to_jobs(std::min(tune("T_WIDE", 16), usual / 2));
  if (parts * wide <= usual) {
    return {up_to_jobs(std::max(std::bit_floor(usual / static_cast<unsigned>(parts)), wide)),
            static_cast<unsigned>(parts)};
  }
  if (parts * wide <= std::min(limits.items, tune("T_ALONE", 512))) {
    return {wide, static_cast<unsigned>(parts)};
  }
  const unsigned narrow = (wide + 1) / 2;
  const Shape alone =
      parts * narrow <= limits.items ? Shape{narrow, static_cast<unsigned>(parts)} : Shape{wide, usual / wide};
  return together(parts, wide, usual, limits).value_or(alone);
}

}  // namespace warpdice::tridiagonal::gpu
