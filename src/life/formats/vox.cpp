// MagicaVoxel's .vox (ephtracy). A model has 256 cells a side at most, so a scene graph places several.
#include <fmt/format.h>

#include <cmath>
#include <map>
#include <tuple>

#include "life/formats/formats.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

using life::Point;

constexpr std::int64_t kModelSide = 256;
constexpr std::size_t kVoxelBytes = 4;

template <class... Numbers>
std::string integers(Numbers... numbers) {
  return (bytes_of(static_cast<std::int32_t>(numbers)) + ...);
}

std::string chunk_head(std::string_view id, std::size_t content, std::size_t children = 0) {
  return std::string(id) + integers(content, children);
}
std::string chunk(std::string_view id, const std::string& content) { return chunk_head(id, content.size()) + content; }

/// A node's number comes first, and then its attributes, of which it has none.
std::string transform_node(std::size_t node, std::size_t child, int layer, const std::string& translation) {
  const std::string frame =
      translation.empty() ? integers(0) : integers(1, 2) + "_t" + integers(translation.size()) + translation;
  return chunk("nTRN", integers(node, 0, child, -1, layer, 1) + frame);
}

/// Colour k is state k: from a warm white for the living to a dark violet for the oldest.
std::string palette(unsigned states) {
  std::string colours;
  for (unsigned state = 1; state <= 256; ++state) {
    const double age = std::min(1.0, (state - 1.0) / (states - 1.0));
    for (const double channel :
         {std::lerp(255, 60, age), std::lerp(210, 20, std::sqrt(age)), std::lerp(110, 120, age), 255.0}) {
      colours += static_cast<char>(std::lround(channel));
    }
  }
  return chunk("RGBA", colours);
}

struct Model {
  Point corner;
  std::string voxels;
};

std::vector<Model> models_of(const life::Pattern& pattern, const life::Box& bounds) {
  std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t>, std::string> voxels_of;
  pattern.for_each([&](const life::Cell& cell) {
    const auto [x, y, z] = cell.at - bounds.low;
    voxels_of[{x / kModelSide, y / kModelSide, z / kModelSide}] +=
        {static_cast<char>(x), static_cast<char>(y), static_cast<char>(z), static_cast<char>(cell.state)};
  });
  std::vector<Model> models(voxels_of.empty() ? 1 : 0);
  for (auto& [tile, voxels] : voxels_of) {
    const auto [x, y, z] = tile;
    models.push_back({{x * kModelSide, y * kModelSide, z * kModelSide}, std::move(voxels)});
  }
  return models;
}

}  // namespace

void write_vox(Output& output, const life::World& world) {
  constexpr std::size_t kMaxBytes = 0x7fffffff;
  const life::Summary summary = world.pattern.summary();
  const std::uint64_t cells = summary.population + summary.decaying;
  const auto refuse_beyond = [&](std::uint64_t bytes) {
    if (bytes > kMaxBytes) {
      fail("a .vox file holds 2 GiB, or about 5e8 cells, got {}; write .vti or .npy", cells);
    }
  };
  refuse_beyond(cells * kVoxelBytes);
  const life::Box bounds = summary.bounds.value_or(life::Box{});
  const std::vector<Model> models = models_of(world.pattern, bounds);

  std::vector<std::string> heads;
  std::string group = integers(1, 0, models.size());
  std::string shapes;
  std::size_t bytes = cells * kVoxelBytes;
  for (std::size_t k = 0; k < models.size(); ++k) {
    const Point size = each_axis(life::size_of(bounds) - models[k].corner, life::cube(kModelSide),
                                 [](auto a, auto b) { return std::min(a, b); });
    heads.push_back(chunk("SIZE", integers(size.x, size.y, size.z)) + chunk_head("XYZI", 4 + models[k].voxels.size()) +
                    integers(models[k].voxels.size() / kVoxelBytes));
    bytes += heads.back().size();
    // A translation is that of the model's middle.
    const Point middle = models[k].corner + Point{size.x / 2, size.y / 2, size.z / 2};
    group += integers(2 + 2 * k);
    shapes += transform_node(2 + 2 * k, 3 + 2 * k, 0, fmt::format("{} {} {}", middle.x, middle.y, middle.z));
    shapes += chunk("nSHP", integers(3 + 2 * k, 0, 1, k, 0));
  }
  const std::string rest = transform_node(0, 1, -1, "") + chunk("nGRP", group) + shapes + palette(world.rule.states());
  refuse_beyond(bytes + rest.size());
  output.write("VOX " + integers(150) + chunk_head("MAIN", 0, bytes + rest.size()));
  for (std::size_t k = 0; k < models.size(); ++k) {
    output.write(heads[k]);
    output.write(models[k].voxels);
  }
  output.write(rest);
}

}  // namespace warpdice::io
