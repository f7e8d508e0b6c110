#include "batch.hpp"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "arrays.hpp"

namespace warpdice::python::banded {
namespace {

std::int64_t along(const Extents& extents, std::int64_t axis) { return extents[static_cast<std::size_t>(axis)]; }

/// Whether one stride steps through both axes.
bool continues(const Extents& shape, const Extents& strides, std::int64_t inner, std::int64_t outer) {
  return along(strides, inner) * along(shape, inner) == along(strides, outer);
}

/// Splits the axes that are longer than 1, but for `axis`, into runs that have one stride in each of two arrays.
std::vector<Extents> runs_of(const Extents& shape, std::size_t axis, const Extents& strides, const Extents& others) {
  std::vector<Extents> runs;
  std::int64_t inner = 0;
  for (const std::int64_t outer : order_of(strides)) {
    if (std::cmp_equal(outer, axis) || along(shape, outer) == 1) {
      continue;
    }
    if (runs.empty() || !continues(shape, strides, inner, outer) || !continues(shape, others, inner, outer)) {
      runs.emplace_back();
    }
    runs.back().push_back(outer);
    inner = outer;
  }
  return runs;
}

}  // namespace

std::optional<Batch> Batch::in_place(const Extents& shape, std::size_t axis, const Extents& matrix_strides,
                                     const Extents& side_strides) {
  std::vector<Extents> runs = runs_of(shape, axis, side_strides, matrix_strides);
  if (runs.size() > kRoles) {
    return std::nullopt;
  }
  if (runs.size() == kRoles) {
    // The slowest run that shares its matrices goes last, to count the right-hand sides.
    const auto slowest_first = runs | std::views::reverse;
    const auto shared =
        std::ranges::find(slowest_first, 0, [&](const Extents& run) { return along(matrix_strides, run[0]); });
    if (shared == slowest_first.end()) {
      return std::nullopt;
    }
    std::ranges::rotate(slowest_first.begin(), shared, shared + 1);
  }
  Batch batch(shape, axis);
  std::ranges::copy(runs, batch.axes_.begin());
  return batch;
}

Batch Batch::around(const Extents& shape, std::size_t axis, const Extents& matrix_shape, const Extents& side_strides) {
  Batch batch(shape, axis);
  Extents shared = shape;
  bool has_later_axes = false;
  for (std::size_t k = shape.size(); k-- > 0;) {
    if (k != axis && matrix_shape[k] > 1) {
      has_later_axes |= k > axis;
      batch.axes_[k < axis && has_later_axes ? kGroups : kSystems].push_back(static_cast<std::int64_t>(k));
      shared[k] = 1;
    }
  }
  // Runs past the last role all join it, and then do not fit.
  Extents* role = batch.axes_.data();
  for (const Extents& run : runs_of(shared, axis, side_strides, side_strides)) {
    role = std::find_if(role, &batch.axes_[kSides], [](const Extents& axes) { return axes.empty(); });
    for (const std::int64_t k : run) {
      role->push_back(k);
    }
  }
  return batch;
}

bool Batch::fits(const Extents& strides) const {
  const auto breaks = [&](std::int64_t inner, std::int64_t outer) { return !continues(shape_, strides, inner, outer); };
  return std::ranges::all_of(
      axes_, [&](const Extents& axes) { return std::ranges::adjacent_find(axes, breaks) == axes.end(); });
}

std::size_t Batch::count(Role role) const {
  std::int64_t product = 1;
  for (const std::int64_t axis : axes_[role]) {
    product *= along(shape_, axis);
  }
  return static_cast<std::size_t>(product);
}

std::size_t Batch::stride(Role role, const Extents& strides) const {
  return axes_[role].empty() ? 0 : static_cast<std::size_t>(along(strides, axes_[role][0]));
}

tridiagonal::Layout Batch::layout(const Extents& strides) const {
  return {.rows = static_cast<std::size_t>(shape_[axis_]),
          .systems = count(kSystems),
          .row_stride = static_cast<std::size_t>(shape_[axis_] == 1 ? 1 : strides[axis_]),
          .system_stride = stride(kSystems, strides),
          .groups = count(kGroups),
          .group_stride = stride(kGroups, strides)};
}

tridiagonal::Sides Batch::sides(const Extents& strides) const {
  return {.count = count(kSides), .layout = layout(strides), .stride = stride(kSides, strides)};
}

Extents Batch::order_after(Extents first) const {
  for (const Extents& axes : axes_) {
    for (const std::int64_t axis : axes) {
      first.push_back(axis);
    }
  }
  return first;
}

Extents Batch::fitting_strides() const {
  return dense_strides(shape_, order_after({static_cast<std::int64_t>(axis_)}));
}

Extents Batch::status_shape() const {
  Extents shape = shape_;
  shape[axis_] = 1;
  return shape;
}

Extents Batch::status_strides() const { return dense_strides(status_shape(), order_after({})); }

}  // namespace warpdice::python::banded
