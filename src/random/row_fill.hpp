// What the fills whose draws are rows share. Their drivers write contiguous rows in full precision, so any other output
// goes through a temporary.
#pragma once

#include <limits>
#include <optional>

#include "random/backends.hpp"
#include "random/fill.hpp"
#include "random/output.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {

/// An array of one axis is cut into rows. Any other has them along its last axis already.
template <class Void>
BasicArrayView<Void> as_rows(std::string_view operation, const BasicArrayView<Void>& array, std::size_t dims) {
  const auto rows = static_cast<std::int64_t>(rows_of(operation, array.size(), dims));
  const auto length = static_cast<std::int64_t>(dims);
  if (array.rank() == 1) {
    const std::int64_t stride = array.strides()[0];
    return {array.device(), array.data(), array.dtype(), {rows, length}, {rows > 1 ? length * stride : 0, stride}};
  }
  if (array.rank() == 0 || array.shape()[array.rank() - 1] != length) {
    fail("{}: the output's last axis must have {} elements, got the shape {}", operation, dims,
         runtime::to_string(array.shape()));
  }
  return array;
}

/// A contiguous array of its own memory.
struct Temporary {
  Buffer<std::byte> memory;
  ArrayView view;

  Temporary(const Device& device, DType dtype, const Extents& shape, std::size_t size)
      : memory(device, size * size_of(dtype)), view(device, memory.data(), dtype, shape) {}
};

class RowFill {
 public:
  using MakeRequest = std::function<Request(const Draws<void>& draws, std::uint64_t first_row)>;

  RowFill(const FillCall& call, std::string_view operation, std::size_t dims)
      : call_(call), operation_(operation), dims_(dims), out_(as_rows(operation, call.out, dims)) {
    for (std::size_t axis = 0; axis + 1 < out_.rank(); ++axis) {
      shape_.push_back(out_.shape()[axis]);
    }
    const DrawIndex& index = call.index;
    index_strides_ = index_strides(operation, index, shape_);
    if (index.seeds || index.streams || (index.offsets && index.offsets->size() != 1)) {
      fail("{}: where a draw is a row, the index may have one offset in an array, and no seeds or streams", operation);
    }
    if (index.offsets) {
      check_device(operation, "the array offsets", index.offsets->device(), out_.device());
      device_offset_ = keys_in(operation, "offsets", *index.offsets);
    }
  }

  [[nodiscard]] const ArrayView& out() const { return out_; }

  /// `cost` is about the multiplications that one value takes.
  void run(std::uint64_t cost, runtime::Support support, const MakeRequest& make_request) const {
    if (out_.size() == 0) {
      return;
    }
    const Device& device = out_.device();
    const bool is_half = runtime::is_half(runtime::code_of(out_.dtype()));
    std::optional<Temporary> staged;
    if (is_half || !runtime::is_contiguous(out_)) {
      staged.emplace(device, is_half ? DType::f32 : out_.dtype(), out_.shape(), out_.size());
    }
    call_.before_drawing(operation_, out_.size() / dims_);
    Pieces pieces(device);
    // Each is a fraction of a second's work.
    const std::uint64_t budget = std::uint64_t{1} << (device.backend() == Backend::cuda ? 34 : 28);
    const std::uint64_t max_rows = pieces.waits() ? budget / cost / dims_ : std::numeric_limits<std::uint64_t>::max();
    for_each_run(max_rows, [&](std::uint64_t first_row, std::uint64_t first_index, std::uint64_t rows) {
      const Draws<void> draws = draws_of(staged ? staged->view : out_, first_row, first_index, rows);
      pieces.run([&] { random::fill(device, operation_, make_request(draws, first_row)); });
    });
    if (staged) {
      runtime::convert(staged->view, out_, support);
    }
    pieces.throw_first_error();
  }

 private:
  /// Calls visit(first row, its index, rows) for each run of consecutive rows that are consecutive draws.
  template <class Visitor>
  void for_each_run(std::uint64_t max_rows, const Visitor& visit) const {
    runtime::Axes axes(shape_);
    axes.set_strides(kOut, row_major_strides(shape_));
    axes.set_strides(kIndex, index_strides_);
    axes.simplify(kOut);
    axes.for_each_layout(1, max_rows,
                         [&](const runtime::Layout& layout, const runtime::Offsets& start, std::uint64_t rows) {
                           const std::uint64_t run = layout.stride[kIndex][0] == 1 ? rows : 1;
                           for (std::uint64_t row = 0; row < rows; row += run) {
                             visit(start.of[kOut] + row, start.of[kIndex] + row * layout.stride[kIndex][0], run);
                           }
                         });
  }

  [[nodiscard]] Draws<void> draws_of(const ArrayView& target, std::uint64_t first_row, std::uint64_t first_index,
                                     std::uint64_t rows) const {
    return {.out = runtime::advanced(target.data(), target.dtype(), first_row * dims_),
            .count = rows,
            .seed = call_.index.seed.value,
            .stream = call_.index.stream.value,
            .offset = call_.index.offset + first_index,
            .device_offset = device_offset_,
            .width = static_cast<std::uint32_t>(size_of(target.dtype()))};
  }

  const FillCall& call_;
  std::string_view operation_;
  std::size_t dims_;
  ArrayView out_;
  /// These have the axes of the draws, which are all but the last.
  Extents shape_;
  Extents index_strides_;
  const std::uint64_t* device_offset_ = nullptr;
};

}  // namespace warpdice::random
