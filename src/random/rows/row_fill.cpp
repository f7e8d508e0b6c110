#include "random/rows/row_fill.hpp"

#include <limits>
#include <optional>

namespace warpdice::random {
namespace {

Extents without_last(const Extents& extents) {
  Extents rest;
  for (std::size_t axis = 0; axis + 1 < extents.size(); ++axis) {
    rest.push_back(extents[axis]);
  }
  return rest;
}

const std::uint64_t* keys_from(const std::uint64_t* keys, std::uint64_t offset) {
  return static_cast<const std::uint64_t*>(runtime::advanced<const void>(keys, DType::u64, offset));
}

}  // namespace

ConstArrayView as_column(const ConstArrayView& array) {
  Extents shape = array.shape();
  Extents strides = array.strides();
  shape.push_back(1);
  strides.push_back(0);
  return {array.device(), array.data(), array.dtype(), shape, strides};
}

RowFill::RowFill(const FillCall& call, std::string_view operation, std::size_t dims)
    : call_(call),
      operation_(operation),
      dims_(dims),
      out_(as_rows(operation, call.out, dims)),
      shape_(without_last(out_.shape())),
      axes_(shape_),
      seeds_(add_keys(kSeeds, "seeds", call.index.seeds)),
      streams_(add_keys(kStreams, "streams", call.index.streams)),
      offsets_(add_keys(kOffsets, "offsets", call.index.offsets)) {
  axes_.set_strides(kOut, row_major_strides(shape_));
  axes_.set_strides(kIndex, index_strides(operation, call.index, shape_));
  if (out_.device().backend() == Backend::opencl && (call.index.seeds || call.index.streams)) {
    fail("{}: on OpenCL, where a draw is a row, the index may have no array of seeds or streams", operation);
  }
}

const std::uint64_t* RowFill::add_keys(LayoutRow row, std::string_view name,
                                       const std::optional<ConstArrayView>& keys) {
  if (!keys) {
    return nullptr;
  }
  axes_.set_strides(row, strides_beside(operation_, name, as_column(*keys), out_));
  return keys_in(operation_, name, *keys);
}

void RowFill::run(std::uint64_t cost, runtime::Support support, const MakeRequest& make_request) const {
  if (out_.size() == 0) {
    return;
  }
  const Device& device = out_.device();
  const bool is_half = runtime::is_half(runtime::code_of(out_.dtype()));
  std::optional<runtime::Temporary> staged;
  if (is_half || !runtime::is_contiguous(out_)) {
    staged.emplace(device, is_half ? DType::f32 : out_.dtype(), out_.shape());
  }
  call_.before_drawing(operation_, out_.size() / dims_);
  Pieces pieces(device);
  // Each is a fraction of a second's work.
  const std::uint64_t budget = std::uint64_t{1} << (device.backend() == Backend::cuda ? 34 : 28);
  const std::uint64_t max_rows = pieces.waits() ? budget / cost / dims_ : std::numeric_limits<std::uint64_t>::max();
  runtime::Axes axes = axes_;
  axes.simplify(kOut);
  axes.for_each_layout(device.backend() == Backend::cuda ? runtime::kMaxAxes : 1, max_rows,
                       [&](const runtime::Layout& layout, const runtime::Offsets& start, std::uint64_t rows) {
                         fill_layout(staged ? staged->view() : out_, layout, start, rows, pieces, make_request);
                       });
  if (staged) {
    runtime::convert(staged->view(), out_, support);
  }
  pieces.throw_first_error();
}

void RowFill::fill_layout(const ArrayView& target, const runtime::Layout& layout, const runtime::Offsets& start,
                          std::uint64_t rows, Pieces& pieces, const MakeRequest& make_request) const {
  const Device& device = target.device();
  const auto request_for = [&](std::uint64_t first, std::uint64_t count) {
    const runtime::Offsets at = runtime::locate(&layout, 0, first);
    const auto offset_in = [&](LayoutRow row) { return start.of[row] + at.of[row]; };
    Draws<void> draws{.out = runtime::advanced(target.data(), target.dtype(), offset_in(kOut) * dims_),
                      .count = count,
                      .seed = call_.index.seed.value,
                      .stream = call_.index.stream.value,
                      .offset = call_.index.offset + offset_in(kIndex),
                      .device_offset = keys_from(offsets_, offset_in(kOffsets)),
                      .width = static_cast<std::uint32_t>(size_of(target.dtype())),
                      .device_seed = keys_from(seeds_, offset_in(kSeeds)),
                      .device_stream = keys_from(streams_, offset_in(kStreams))};
    if (device.backend() == Backend::cpu) {
      read_key(draws);
    }
    return std::pair(draws, offset_in(kFirstParameter));
  };
  const Places places{layout, keys_from(seeds_, start.of[kSeeds]), keys_from(streams_, start.of[kStreams]),
                      keys_from(offsets_, start.of[kOffsets])};
  const std::uint64_t run = has_runs(places) && layout.stride[kFirstParameter][0] == 0 ? layout.size[0] : 1;
  // Short runs would not repay a launch each.
  constexpr std::uint64_t kMinValuesInLaunch = 1U << 15;
  if (device.backend() == Backend::cuda && run < rows && run * dims_ < kMinValuesInLaunch) {
    auto [draws, table] = request_for(0, rows);
    draws.device_offset = nullptr;
    const Request request = make_request(draws, start.of[kOut], table);
    pieces.run([&] { cuda::fill(device, operation_, request, &places); });
    return;
  }
  for (std::uint64_t first = 0; first < rows; first += run) {
    const auto [draws, table] = request_for(first, run);
    const Request request = make_request(draws, start.of[kOut] + first, table);
    pieces.run([&] { random::fill(device, operation_, request); });
  }
}

}  // namespace warpdice::random
