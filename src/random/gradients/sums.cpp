#include "random/gradients/sums.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "random/gradients/jobs.hpp"
#include "random/output.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/fail.hpp"
#include "warpdice/gradient.hpp"

namespace warpdice::random::gradients {
namespace {

/// The axes keep their row-major order, whatever the arrays' strides.
runtime::Layout layout_of(const Extents& shape, const Extents (&strides)[3]) {
  constexpr std::size_t kOrder = 3;
  runtime::Axes axes(shape);
  for (std::size_t array = 0; array < kOrder; ++array) {
    axes.set_strides(array, strides[array]);
  }
  axes.set_strides(kOrder, row_major_strides(shape));
  axes.simplify(kOrder);
  runtime::Layout only{};
  axes.for_each_layout(runtime::kMaxAxes, std::numeric_limits<std::uint64_t>::max(),
                       [&](const runtime::Layout& layout, const runtime::Offsets& /*start*/, std::uint64_t /*count*/) {
                         if (std::exchange(only, layout).rank != 0) {
                           fail("gradient: a sum may keep {0} axes and add up {0}, once neighbours are merged",
                                int{runtime::kMaxAxes});
                         }
                       });
  return only;
}

}  // namespace

void check_output(std::string_view operation, const ArrayView& out) {
  if (out.dtype() != DType::f32 && out.dtype() != DType::f64) {
    fail("{}: the output must be f32 or f64, got {}", operation, to_string(out.dtype()));
  }
  if (out.device().backend() == Backend::opencl || runtime::may_overlap_itself(out)) {
    fail("{}: the output must be on the CPU or CUDA, and no two of its elements may share an address", operation);
  }
}

void sum_products(const ArrayView& out, const Extents& shape, const ConstArrayView& terms,
                  const ConstArrayView* factors) {
  const std::optional<Extents> out_strides = runtime::broadcast_strides(out, shape);
  if (!out_strides) {
    fail("gradient: the output must broadcast to the shape {}, got {}", runtime::to_string(shape),
         runtime::to_string(out.shape()));
  }
  Extents kept = shape;
  Extents summed = shape;
  std::uint64_t count = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t missing = shape.size() - out.rank();
    (axis >= missing && out.shape()[axis - missing] == shape[axis] ? summed : kept)[axis] = 1;
    count *= static_cast<std::uint64_t>(summed[axis]);
  }
  if (out.size() == 0) {
    return;
  }
  // Enough lanes to fill a GPU, where there are terms for them.
  constexpr std::uint64_t kEnoughLanes = 1U << 19;
  const std::uint64_t lanes =
      std::bit_floor(std::max<std::uint64_t>(std::min(count / 16, kEnoughLanes / out.size()), 1));
  Extents parts_shape{static_cast<std::int64_t>(lanes)};
  for (const std::int64_t length : out.shape()) {
    parts_shape.push_back(length);
  }
  std::optional<runtime::Temporary> parts;
  if (lanes > 1) {
    parts.emplace(out.device(), DType::f64, parts_shape);
  }
  const auto stretched_strides = [&](const ConstArrayView& array) {
    const std::optional<Extents> own = runtime::broadcast_strides(array, shape);
    if (!own) {
      fail("gradient: the shape {} does not broadcast to {}", runtime::to_string(array.shape()),
           runtime::to_string(shape));
    }
    return *own;
  };
  const Extents strides[] = {parts ? row_major_strides(kept) : *out_strides, stretched_strides(terms),
                             stretched_strides(factors != nullptr ? *factors : terms)};
  const ArrayView& target = parts ? parts->view() : out;
  SumJob job{
      .kept = layout_of(kept, strides),
      .summed = count > 0 ? layout_of(summed, strides) : runtime::Layout{},
      .out = {target.data(), target.dtype()},
      .terms = {terms.data(), terms.dtype()},
      .factors = {factors != nullptr ? factors->data() : nullptr, factors != nullptr ? factors->dtype() : DType::f64},
      .sums = out.size(),
      .count = count,
      .lanes = lanes,
      .terms_each = (count + lanes - 1) / lanes,
      .lanes_are_inner = false};
  job.lanes_are_inner = job.summed.stride[SumJob::kTerms][0] == 1;
  run(out.device(), job, lanes * out.size(), 8 * job.terms_each);
  if (parts) {
    sum_products(out, parts_shape, parts->view(), nullptr);
  }
}

}  // namespace warpdice::random::gradients

void warpdice::sum_to(const ArrayView& out, const ConstArrayView& terms) {
  random::gradients::check_output("sum_to", out);
  random::check_device("sum_to", "the terms", terms.device(), out.device());
  if (runtime::may_overlap(terms, out)) {
    fail("sum_to: the terms must not overlap the output");
  }
  random::gradients::sum_products(out, terms.shape(), terms, nullptr);
}
