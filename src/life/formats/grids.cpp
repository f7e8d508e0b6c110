// Formats with a byte for each cell: NumPy's .npy, and Kitware's VTK image data.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/npy.hpp"
#include "life/builder.hpp"
#include "life/formats/formats.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

using life::Box;
using life::Point;

/// The grid, or without bounds, the box of the cells.
Box box_to_write(const Output& output, const life::World& world) {
  const bool is_unbounded = world.space.boundary == life::Boundary::unbounded;
  const Box box = is_unbounded ? world.pattern.summary().bounds.value_or(Box{}) : life::box_of(world.space);
  output.require_room(life::volume_of(life::size_of(box)));
  return box;
}

void write_states(Output& output, const life::Pattern& pattern, const Box& box) {
  constexpr std::int64_t kPieceBytes = 1 << 24;
  const std::int64_t rows = std::max<std::int64_t>(kPieceBytes / life::size_of(box).x, 1);
  for (std::int64_t z = box.low.z; z <= box.high.z; ++z) {
    for (std::int64_t y = box.low.y; y <= box.high.y; y += rows) {
      const auto states = pattern.to_grid({{box.low.x, y, z}, {box.high.x, std::min(y + rows - 1, box.high.y), z}});
      output.write({reinterpret_cast<const char*>(states.data()), states.size()});
    }
  }
}

}  // namespace

life::World read_grid(std::string_view npy) {
  const NpyArray array(npy);
  const std::vector<std::uint64_t>& shape = array.shape();
  if (shape.size() != 3 || std::ranges::min(shape) == 0 || std::ranges::max(shape) > life::kReach) {
    fail("a grid must have the shape (z, y, x), each from 1 to 2^24, got ({})", fmt::join(shape, ", "));
  }
  const Point size{static_cast<std::int64_t>(shape[2]), static_cast<std::int64_t>(shape[1]),
                   static_cast<std::int64_t>(shape[0])};
  life::PatternBuilder builder;
  std::vector<double> values(shape[2]);
  std::vector<std::uint8_t> states(shape[2]);
  for (std::uint64_t z = 0; z < shape[0]; ++z) {
    for (std::uint64_t y = 0; y < shape[1]; ++y) {
      array.read(z * array.stride(0) + y * array.stride(1), array.stride(2), values);
      for (std::size_t x = 0; x < values.size(); ++x) {
        states[x] = values[x] >= 0 && values[x] <= 254 ? static_cast<std::uint8_t>(values[x]) : 0;
        if (states[x] != values[x]) {
          fail("a state must be an integer from 0 to 254, got {} at [{}, {}, {}]", values[x], z, y, x);
        }
      }
      builder.add_row({0, static_cast<std::int64_t>(y), static_cast<std::int64_t>(z)}, states);
    }
  }
  return {.space = {.size = size}, .pattern = builder.finish()};
}

void write_grid(Output& output, const life::World& world) {
  const Box box = box_to_write(output, world);
  const auto [x, y, z] = life::size_of(box);
  const std::uint64_t shape[] = {static_cast<std::uint64_t>(z), static_cast<std::uint64_t>(y),
                                 static_cast<std::uint64_t>(x)};
  output.write(npy_header(DType::u8, shape));
  write_states(output, world.pattern, box);
}

void write_vti(Output& output, const life::World& world) {
  const Box box = box_to_write(output, world);
  const auto [x, y, z] = life::size_of(box);
  output.write(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <ImageData WholeExtent="{0}" Origin="{1} {2} {3}" Spacing="1 1 1">
    <Piece Extent="{0}">
      <CellData Scalars="state">
        <DataArray type="UInt8" Name="state" format="appended" offset="0"/>
      </CellData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
_)",
                           fmt::format("0 {} 0 {} 0 {}", x, y, z), box.low.x, box.low.y, box.low.z));
  output.write(bytes_of(static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y * z)));
  write_states(output, world.pattern, box);
  output.write("\n  </AppendedData>\n</VTKFile>\n");
}

}  // namespace warpdice::io
