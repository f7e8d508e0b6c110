#include "random/tensors/call.hpp"

#include <limits>

#include "random/fill.hpp"
#include "random/output.hpp"
#include "runtime/fail.hpp"

namespace warpdice::tensors {

void check_output(std::string_view operation, const ArrayView& out) {
  if (out.device().backend() == Backend::opencl) {
    fail("{}: the output must be on the CPU or a CUDA GPU, got {}", operation, out.device().name());
  }
  if (runtime::may_overlap_itself(out)) {
    fail("{}: no two elements of the output may share an address, got the shape {} and the strides {}", operation,
         runtime::to_string(out.shape()), runtime::to_string(out.strides()));
  }
}

void check_floating(std::string_view operation, std::string_view name, DType dtype) {
  if (!is_floating(dtype)) {
    fail("{}: {} must be f16, bf16, f32 or f64, got {}", operation, name, to_string(dtype));
  }
}

Extents input_strides(std::string_view operation, std::string_view name, const ConstArrayView& input,
                      const ArrayView& out) {
  random::check_device(operation, name, input.device(), out.device());
  const std::optional<Extents> strides = runtime::broadcast_strides(input, out.shape());
  if (!strides) {
    fail("{}: {} must broadcast to the output's shape {}, got {}", operation, name, runtime::to_string(out.shape()),
         runtime::to_string(input.shape()));
  }
  bool is_output = input.data() == out.data() && size_of(input.dtype()) == size_of(out.dtype());
  for (std::size_t axis = 0; axis < out.rank(); ++axis) {
    is_output = is_output && (out.shape()[axis] == 1 || (*strides)[axis] == out.strides()[axis]);
  }
  if (!is_output && runtime::may_overlap(input, out)) {
    fail("{}: {} must be the output itself or lie apart from it, but they overlap", operation, name);
  }
  return *strides;
}

Keys lay_out(std::string_view operation, const ArrayView& out, const DrawIndex& index, runtime::Axes& axes) {
  axes.set_strides(kOut, out.strides());
  axes.set_strides(kIndex, random::index_strides(operation, index, out.shape()));
  const auto add = [&](Array array, std::string_view name,
                       const std::optional<ConstArrayView>& keys) -> const std::uint64_t* {
    if (!keys) {
      return nullptr;
    }
    axes.set_strides(array, random::strides_beside(operation, name, *keys, out));
    return random::keys_in(operation, name, *keys);
  };
  return {.seed = index.seed.value,
          .stream = index.stream.value,
          .offset = index.offset,
          .seeds = add(kSeeds, "seeds", index.seeds),
          .streams = add(kStreams, "streams", index.streams),
          .offsets = add(kOffsets, "offsets", index.offsets)};
}

void for_each_grid(const runtime::Axes& axes, const std::function<void(const Grid&)>& visit) {
  axes.for_each_layout(
      runtime::kMaxAxes, std::numeric_limits<std::uint64_t>::max(),
      [&](const runtime::Layout& layout, const Offsets& start, std::uint64_t count) { visit({layout, start, count}); });
}

}  // namespace warpdice::tensors
