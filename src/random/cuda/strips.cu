// Chooses the strips for a layout.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "random/cuda/strips.cuh"

namespace warpdice::random::cuda {
namespace {

using runtime::Layout;

constexpr std::uint64_t parts_of(std::uint64_t total, std::uint64_t part) { return (total - 1) / part + 1; }

/// Makes the outer axis that is the closest together in the output the second, if it is closer than the first. Returns
/// whether it is.
bool bring_closest_axis_forward(Layout& layout) {
  const auto spacing = [&](std::size_t axis) { return std::abs(static_cast<std::int64_t>(layout.stride[kOut][axis])); };
  std::size_t closest = 0;
  for (std::size_t axis = 1; axis < layout.rank; ++axis) {
    closest = spacing(axis) < spacing(closest) ? axis : closest;
  }
  if (closest > 1) {
    std::swap(layout.size[1], layout.size[closest]);
    for (auto& strides : layout.stride) {
      std::swap(strides[1], strides[closest]);
    }
  }
  return closest > 0;
}

bool has_parameters_along(const Layout& layout, std::size_t axis) {
  return std::any_of(layout.stride + kFirstParameter, std::end(layout.stride),
                     [&](const auto& strides) { return strides[axis] != 0; });
}

RowTiling with_steps(RowTiling tiling, const Layout& layout, unsigned group) {
  const bool goes_down = tiling.walk == Walk::down_columns;
  tiling.column_step = goes_down ? 0 : group << tiling.lane_bits;
  tiling.element_step = goes_down ? layout.size[0] : tiling.column_step;
  for (std::size_t array = 0; array < runtime::kMaxArrays; ++array) {
    tiling.step.of[array] = goes_down ? layout.stride[array][1] : tiling.column_step * layout.stride[array][0];
  }
  return tiling;
}

}  // namespace

RowTiling tile_rows(ElementRequest& request, Tiling tiling) {
  Layout& layout = request.layout;
  const bool is_transposed = bring_closest_axis_forward(layout);
  bool is_aligned = request.draws.device_offset == nullptr && request.draws.offset % tiling.group == 0;
  for (std::size_t axis = 1; axis < layout.rank; ++axis) {
    is_aligned = is_aligned && layout.stride[kIndex][axis] % tiling.group == 0;
  }
  const std::uint64_t groups = parts_of(layout.size[0] + (is_aligned ? 0 : tiling.group - 1), tiling.group);
  const std::uint64_t rows = request.draws.count / layout.size[0];
  const std::uint64_t max_steps = tiling.steps_for(request.draws.count);
  RowTiling chosen{};
  if (!is_transposed && layout.rank > 1 && layout.size[1] >= 2 * max_steps &&
      layout.stride[kIndex][1] % tiling.group == 0 && has_parameters_along(layout, 0) &&
      !has_parameters_along(layout, 1)) {
    chosen.walk = Walk::down_columns;
    chosen.strips_in_column = parts_of(layout.size[1], max_steps);
    chosen.steps = static_cast<unsigned>(parts_of(layout.size[1], chosen.strips_in_column));
    chosen.inner = groups;
    chosen.outer = rows / layout.size[1] * chosen.strips_in_column;
    return with_steps(chosen, layout, tiling.group);
  }
  // Short rows get fewer lanes and more steps, but eight lanes still store 128 bytes together.
  const std::uint64_t min_lanes = std::min<std::uint64_t>(8, std::bit_ceil(groups));
  const std::uint64_t lanes =
      is_transposed ? 1 : std::clamp<std::uint64_t>(std::bit_floor(groups / max_steps), min_lanes, kWarpSize);
  const std::uint64_t stretches = parts_of(groups, lanes * max_steps);
  chosen.walk = is_transposed ? Walk::along_transposed_rows : Walk::along_rows;
  chosen.lane_bits = static_cast<unsigned>(std::countr_zero(lanes));
  chosen.steps = static_cast<unsigned>(parts_of(groups, lanes * stretches));
  chosen.inner = is_transposed ? rows : stretches;
  chosen.outer = is_transposed ? stretches : rows;
  return with_steps(chosen, layout, tiling.group);
}

}  // namespace warpdice::random::cuda
