#include "runtime/arrays/strided.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <limits>
#include <numeric>
#include <span>

#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/opencl/opencl.hpp"

namespace warpdice::runtime {
namespace {

struct AddressRange {
  std::uintptr_t first, end;
};

AddressRange addresses_of(const ConstArrayView& array) {
  const auto start = reinterpret_cast<std::uintptr_t>(array.data());
  AddressRange range{start, start + size_of(array.dtype())};
  for (std::size_t axis = 0; axis < array.rank(); ++axis) {
    const std::int64_t reach = array.strides()[axis] * (array.shape()[axis] - 1);
    (reach < 0 ? range.first : range.end) += static_cast<std::uintptr_t>(reach) * size_of(array.dtype());
  }
  return range;
}

void convert_on_cpu(const Conversion& job, const void* from, void* to) {
  const Layout& layout = job.layout;
  for (std::uint64_t row = 0; row < job.count / layout.size[0]; ++row) {
    const Offsets at = locate(&layout, 1, row);
    for (std::uint64_t k = 0; k < layout.size[0]; ++k) {
      allow_interrupt_at(row * layout.size[0] + k);
      convert_element(&job, from, at.of[1] + k * layout.stride[1][0], to, at.of[0] + k * layout.stride[0][0]);
    }
  }
}

}  // namespace

std::string to_string(const Extents& shape) {
  return fmt::format("({}{})", fmt::join(shape.begin(), shape.end(), ", "), shape.size() == 1 ? "," : "");
}

std::optional<Extents> broadcast_strides(const ConstArrayView& array, const Extents& shape) {
  if (array.rank() > shape.size()) {
    return std::nullopt;
  }
  const std::size_t missing = shape.size() - array.rank();
  Extents strides;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t length = axis < missing ? 1 : array.shape()[axis - missing];
    if (length != 1 && length != shape[axis]) {
      return std::nullopt;
    }
    strides.push_back(length == 1 ? 0 : array.strides()[axis - missing]);
  }
  return strides;
}

bool is_contiguous(const ConstArrayView& array) {
  const Extents wanted = row_major_strides(array.shape());
  for (std::size_t axis = 0; axis < array.rank() && array.size() > 0; ++axis) {
    if (array.shape()[axis] != 1 && array.strides()[axis] != wanted[axis]) {
      return false;
    }
  }
  return true;
}

bool may_overlap(const ConstArrayView& a, const ConstArrayView& b) {
  if (a.size() == 0 || b.size() == 0) {
    return false;
  }
  const AddressRange first = addresses_of(a);
  const AddressRange second = addresses_of(b);
  return first.first < second.end && second.first < first.end;
}

bool may_overlap_itself(const ConstArrayView& array) {
  const auto step = [&](std::size_t axis) { return std::abs(array.strides()[axis]); };
  for (std::size_t axis = 0; axis < array.rank() && array.size() > 0; ++axis) {
    std::int64_t reach_of_finer_axes = 0;
    for (std::size_t other = 0; other < array.rank(); ++other) {
      reach_of_finer_axes += other != axis && step(other) <= step(axis) ? step(other) * (array.shape()[other] - 1) : 0;
    }
    if (array.shape()[axis] > 1 && step(axis) <= reach_of_finer_axes) {
      return true;
    }
  }
  return false;
}

Axes::Axes(const Extents& shape) : rank_(shape.size()) {
  for (std::size_t axis = 0; axis < rank_; ++axis) {
    axes_[axis] = {.size = static_cast<std::uint64_t>(shape[axis]), .stride = {}};
  }
}

void Axes::set_strides(std::size_t array, const Extents& strides) {
  for (std::size_t axis = 0; axis < rank_; ++axis) {
    axes_[axis].stride.of[array] = static_cast<std::uint64_t>(strides[axis]);
  }
}

void Axes::simplify(std::size_t leading_array) {
  const std::span axes(axes_, std::remove_if(axes_, axes_ + rank_, [](const Axis& axis) { return axis.size == 1; }));
  // A stride of 0 wraps around, and so comes last.
  std::ranges::sort(axes, {}, [&](const Axis& axis) { return axis.stride.of[leading_array] - 1; });
  rank_ = 0;
  for (const Axis& axis : axes) {
    const auto continues = [&](const Axis& inner) {
      return std::ranges::equal(inner.stride.of, axis.stride.of, [&](auto a, auto b) { return a * inner.size == b; });
    };
    if (rank_ > 0 && continues(axes_[rank_ - 1])) {
      axes_[rank_ - 1].size *= axis.size;
    } else {
      axes_[rank_++] = axis;
    }
  }
  if (rank_ == 0) {
    // The strides of a lone element do not matter, and these let it count as contiguous.
    axes_[rank_++].size = 1;
    std::ranges::fill(axes_[0].stride.of, 1);
  }
}

void Axes::for_each_layout(std::size_t max_rank, std::uint64_t max_count, const Visitor& visit) const {
  Layout layout{};
  layout.rank = std::min(rank_, max_rank);
  std::uint64_t count = 1;
  std::uint64_t repeats = 1;
  for (std::size_t axis = 0; axis < rank_; ++axis) {
    (axis < layout.rank ? count : repeats) *= axes_[axis].size;
  }
  for (std::size_t axis = 0; axis < layout.rank; ++axis) {
    layout.size[axis] = axes_[axis].size;
    for (std::size_t array = 0; array < kMaxArrays; ++array) {
      layout.stride[array][axis] = axes_[axis].stride.of[array];
    }
  }
  if (repeats == 1 && count <= max_count) {
    visit(layout, {}, count);
    return;
  }
  const std::size_t last = layout.rank - 1;
  const std::uint64_t slice_count = count / axes_[last].size;
  const std::uint64_t piece = std::clamp<std::uint64_t>(max_count / slice_count, 1, axes_[last].size);
  for (std::uint64_t repeat = 0; repeat < repeats; ++repeat) {
    for (std::uint64_t first = 0; first < axes_[last].size; first += piece) {
      Offsets start{};
      std::uint64_t rest = repeat;
      for (std::size_t axis = last; axis < rank_; ++axis) {
        const std::uint64_t index =
            axis == last ? first : std::exchange(rest, rest / axes_[axis].size) % axes_[axis].size;
        for (std::size_t array = 0; array < kMaxArrays; ++array) {
          start.of[array] += index * axes_[axis].stride.of[array];
        }
      }
      layout.size[last] = std::min(piece, axes_[last].size - first);
      visit(layout, start, slice_count * layout.size[last]);
    }
  }
}

void convert(const ConstArrayView& from, const ArrayView& to, Support support) {
  const std::optional<Extents> strides = broadcast_strides(from, to.shape());
  if (!strides || !from.device().shares_memory_with(to.device())) {
    fail("copy: an array of the shape {} on {} does not broadcast to {} on {}", to_string(from.shape()),
         from.device().name(), to_string(to.shape()), to.device().name());
  }
  if (to.size() == 0) {
    return;
  }
  Axes axes(to.shape());
  axes.set_strides(0, to.strides());
  axes.set_strides(1, *strides);
  axes.simplify(0);
  axes.for_each_layout(kMaxAxes, std::numeric_limits<std::uint64_t>::max(),
                       [&](const Layout& layout, const Offsets& start, std::uint64_t count) {
                         const Conversion job{layout, count, support, code_of(from.dtype()), code_of(to.dtype())};
                         const void* const source = advanced(from.data(), from.dtype(), start.of[1]);
                         void* const target = advanced(to.data(), to.dtype(), start.of[0]);
                         if (to.device().backend() == Backend::cpu) {
                           convert_on_cpu(job, source, target);
                         } else if (to.device().backend() == Backend::cuda) {
                           cuda::convert(to.device(), job, source, target);
                         } else {
                           const bool needs_f64 = from.dtype() == DType::f64 || to.dtype() == DType::f64;
                           opencl::Kernel(to.device(), "copy",
                                          {.file = "runtime/opencl/convert.cl", .needs_f64 = needs_f64}, "convert")
                               .launch_each(count, {job, source, target});
                         }
                       });
}

}  // namespace warpdice::runtime
