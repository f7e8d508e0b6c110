#include "tridiagonal/layout.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/fail.hpp"

namespace warpdice::tridiagonal {
namespace {

/// Below this limit, sums of a few counts of elements or of their bytes cannot overflow.
constexpr uint64_t kMaxElements = uint64_t{1} << 56;

uint64_t times(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product > kMaxElements) {
    fail("{}: a layout may span at most 2^56 elements, got {} times {}", operation_for(1), a, b);
  }
  return product;
}

struct Dimension {
  uint64_t size, stride;
};

uint64_t extent_of(std::initializer_list<Dimension> dimensions) {
  if (std::ranges::count(dimensions, 0, &Dimension::size) > 0) {
    return 0;
  }
  uint64_t extent = 1;
  for (const Dimension& dimension : dimensions) {
    extent += times(dimension.size - 1, dimension.stride);
  }
  return extent;
}

}  // namespace

Layout Layout::contiguous(std::size_t rows, std::size_t systems) {
  return {.rows = rows, .systems = systems, .row_stride = 1, .system_stride = rows};
}

Layout Layout::interleaved(std::size_t rows, std::size_t systems) {
  return {.rows = rows, .systems = systems, .row_stride = systems, .system_stride = 1};
}

Layout Layout::along(const std::vector<std::size_t>& shape, std::size_t axis) {
  if (axis >= shape.size()) {
    fail("{}: the axis must be below the grid's {} dimensions, got {}", operation_for(1), shape.size(), axis);
  }
  uint64_t before = 1;
  uint64_t after = 1;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    before = k < axis ? times(before, shape[k]) : before;
    after = k > axis ? times(after, shape[k]) : after;
  }
  Layout layout = after == 1 ? contiguous(shape[axis], before) : interleaved(shape[axis], after);
  if (after != 1) {
    layout.groups = before;
    layout.group_stride = times(shape[axis], after);
  }
  return layout;
}

std::size_t Layout::extent() const {
  return extent_of({{rows, row_stride}, {systems, system_stride}, {groups, group_stride}});
}

Jobs jobs_of(const Layout& matrices, const Sides& sides, uint32_t reach) {
  const Layout side = sides.layout.value_or(matrices);
  if (matrices.rows == 0) {
    fail("{}: a system must have at least one row, got 0", operation_for(reach));
  }
  if (side.rows != matrices.rows || (side.systems != matrices.systems && matrices.systems != 1) ||
      (side.groups != matrices.groups && matrices.groups != 1)) {
    fail("{}: the sides must have the matrices' {} rows, {} systems and {} groups, got {}, {} and {}",
         operation_for(reach), matrices.rows, matrices.systems, matrices.groups, side.rows, side.systems, side.groups);
  }
  const Layout distinct = distinct_matrices(matrices);
  const uint64_t systems = times(side.systems, side.groups);
  Jobs jobs{};
  jobs.count = times(systems, sides.count);
  jobs.rows = side.rows;
  jobs.matrix_row_stride = matrices.row_stride;
  jobs.side_row_stride = side.row_stride;
  jobs.axis[0] = {side.systems, {distinct.system_stride, side.system_stride, 1, distinct.systems > 1 ? 1U : 0U}};
  jobs.axis[1] = {side.groups,
                  {distinct.group_stride, side.group_stride, side.systems, distinct.groups > 1 ? distinct.systems : 0}};
  jobs.axis[2] = {sides.count, {0, sides.stride ? *sides.stride : side.extent(), systems, 0}};
  jobs.reach = reach;
  std::ranges::sort(jobs.axis, {}, [](const Axis& axis) { return std::pair(axis.size == 1, axis.stride.side); });
  return jobs;
}

Layout distinct_matrices(Layout matrices) {
  const auto collapse = [](std::size_t& size, std::size_t& stride) {
    size = stride == 0 ? std::min<std::size_t>(size, 1) : size;
    stride = size == 1 ? 0 : stride;
  };
  collapse(matrices.systems, matrices.system_stride);
  collapse(matrices.groups, matrices.group_stride);
  return matrices;
}

uint64_t side_extent(const Jobs& jobs) {
  const auto along = [&](std::size_t k) { return Dimension{jobs.axis[k].size, jobs.axis[k].stride.side}; };
  return extent_of({{jobs.rows, jobs.side_row_stride}, along(0), along(1), along(2)});
}

uint64_t diagonal_extent(const Jobs& jobs, uint32_t d) {
  if (d != 2 && jobs.has_constant_off_diagonals != 0) {
    return 1;
  }
  const auto along = [&](std::size_t k) { return Dimension{jobs.axis[k].size, jobs.axis[k].stride.matrix}; };
  return extent_of({{jobs.rows, jobs.matrix_row_stride}, along(0), along(1), along(2)});
}

bool sides_are_apart(const Jobs& jobs, std::optional<uint64_t> shift) {
  std::array<Dimension, 5> dimensions{{{jobs.rows, jobs.side_row_stride}, {shift ? 2U : 1U, shift.value_or(0)}}};
  for (std::size_t k = 0; k < 3; ++k) {
    dimensions.at(k + 2) = {jobs.axis[k].size, jobs.axis[k].stride.side};
  }
  std::ranges::sort(dimensions, {}, &Dimension::stride);
  uint64_t extent = 1;
  for (const Dimension& dimension : dimensions) {
    if (dimension.size > 1 && dimension.stride < extent) {
      return false;
    }
    extent += (dimension.size - 1) * dimension.stride;
  }
  return true;
}

bool has_strides_of_sides(const Jobs& jobs) {
  const auto agrees = [](const Axis& axis) {
    return axis.size == 1 || axis.stride.matrix == 0 || axis.stride.matrix == axis.stride.side;
  };
  return (jobs.rows == 1 || jobs.matrix_row_stride == jobs.side_row_stride) && std::ranges::all_of(jobs.axis, agrees);
}

}  // namespace warpdice::tridiagonal
