// The stateless fill: checks a call, lays out its arrays, and hands it to the back end of its output.
#include "random/fill.hpp"

#include <limits>

#include "random/backends.hpp"
#include "random/output.hpp"
#include "random/parameters.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random {
namespace {

using runtime::advanced;

constexpr std::uint64_t kMaxIndex = std::numeric_limits<std::uint64_t>::max();

/// Adds the arrays of keys to the request and the axes. A lone number leaves the fast kernels usable.
void add_keys(const FillCall& call, std::string_view operation, ElementRequest& request, runtime::Axes& axes) {
  const auto add = [&](LayoutRow row, std::string_view name,
                       const std::optional<ConstArrayView>& keys) -> const std::uint64_t* {
    if (!keys) {
      return nullptr;
    }
    axes.set_strides(row, strides_beside(operation, name, *keys, call.out));
    return keys_in(operation, name, *keys);
  };
  request.seeds = add(kSeeds, "seeds", call.index.seeds);
  request.streams = add(kStreams, "streams", call.index.streams);
  request.offsets = add(kOffsets, "offsets", call.index.offsets);
  const auto lone = [](const std::optional<ConstArrayView>& keys, const std::uint64_t*& array) {
    return keys && keys->size() == 1 ? std::exchange(array, nullptr) : nullptr;
  };
  const Backend backend = call.out.device().backend();
  request.draws.device_offset = lone(call.index.offsets, request.offsets);
  if (backend != Backend::opencl) {
    request.draws.device_seed = lone(call.index.seeds, request.seeds);
    request.draws.device_stream = lone(call.index.streams, request.streams);
  }
  if (backend == Backend::cpu) {
    read_key(request.draws);
  }
}

/// The part of the request that starts at these offsets.
ElementRequest piece_of(ElementRequest request, const runtime::Layout& layout, const runtime::Offsets& start,
                        std::uint64_t count) {
  const auto advanced_keys = [&](const std::uint64_t* keys, LayoutRow row) {
    return static_cast<const std::uint64_t*>(advanced<const void>(keys, DType::u64, start.of[row]));
  };
  request.layout = layout;
  request.draws.out = advanced(request.draws.out, request.target.dtype, start.of[kOut]);
  request.draws.count = count;
  request.draws.offset += start.of[kIndex];
  request.fault.index = start.of[kPlace];
  request.seeds = advanced_keys(request.seeds, kSeeds);
  request.streams = advanced_keys(request.streams, kStreams);
  request.offsets = advanced_keys(request.offsets, kOffsets);
  for (int k = 0; k < kMaxParameters; ++k) {
    Operand& operand = request.operands[k];
    operand.array = advanced(operand.array, operand.dtype, start.of[kFirstParameter + k]);
  }
  return request;
}

void fill_elements(const FillCall& call, CheckedElements checked) {
  const ArrayView& out = call.out;
  const Device& device = out.device();
  ElementRequest& request = checked.request;
  request.draws = {.out = out.data(),
                   .count = out.size(),
                   .seed = call.index.seed.value,
                   .stream = call.index.stream.value,
                   .offset = call.index.offset,
                   .width = static_cast<std::uint32_t>(size_of(out.dtype()))};
  runtime::Axes axes(out.shape());
  axes.set_strides(kOut, out.strides());
  axes.set_strides(kIndex, index_strides(checked.operation, call.index, out.shape()));
  add_keys(call, checked.operation, request, axes);
  if (out.size() == 0) {
    return;
  }
  if (request.has_arrays) {
    axes.set_strides(kPlace, row_major_strides(out.shape()));
  }
  for (std::size_t k = 0; k < kMaxParameters; ++k) {
    if (request.operands[k].array != nullptr) {
      axes.set_strides(kFirstParameter + k, checked.strides[k]);
    }
  }
  axes.simplify(kIndex);
  call.before_drawing(checked.operation, out.size());

  Pieces pieces(device);
  // CUDA fills all its memory within a second or two, but an OpenCL device may be a slow processor.
  const std::uint64_t max_count = pieces.waits() && device.backend() == Backend::opencl ? 1U << 23 : kMaxIndex;
  const auto fill_piece = [&](const runtime::Layout& layout, const runtime::Offsets& start, std::uint64_t count) {
    const ElementRequest piece = piece_of(request, layout, start, count);
    const auto launch = [&] {
      if (piece.sampler->number == kWordsSampler && is_contiguous(piece)) {
        random::fill(device, checked.operation, Request(WordRequest{typed<std::uint32_t>(piece.draws)}));
      } else {
        random::fill(device, checked.operation, piece);
      }
    };
    pieces.run(std::cref(launch));
  };
  axes.for_each_layout(runtime::kMaxAxes, max_count, std::cref(fill_piece));
  pieces.throw_first_error();
}

}  // namespace

Extents index_strides(std::string_view operation, const DrawIndex& index, const Extents& shape) {
  if (!index.strides.empty() && index.strides.size() != shape.size()) {
    fail("{}: the index needs a stride for each of the {} axes of draws, got {}", operation, shape.size(),
         index.strides.size());
  }
  const Extents strides = index.strides.empty() ? row_major_strides(shape) : index.strides;
  if (std::ranges::count(shape, 0) > 0) {
    return strides;
  }
  __uint128_t last = index.offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] < 0) {
      fail("{}: the strides of the index must not be negative, got {}", operation, runtime::to_string(strides));
    }
    last += static_cast<__uint128_t>(strides[axis]) * static_cast<std::uint64_t>(shape[axis] - 1);
  }
  if (last > kMaxIndex) {
    fail("{}: the offset must stay below 2^64, got draws from {} to {}; go on in another stream", operation,
         index.offset, last);
  }
  return strides;
}

const std::uint64_t* keys_in(std::string_view operation, std::string_view name, const ConstArrayView& keys) {
  if (keys.dtype() != DType::u64 && keys.dtype() != DType::i64) {
    fail("{}: the array {} must be u64 or i64, got {}", operation, name, to_string(keys.dtype()));
  }
  return static_cast<const std::uint64_t*>(keys.data());
}

void read_key(Draws<void>& draws) {
  const auto take = [](const std::uint64_t*& number, std::uint64_t otherwise) {
    return number != nullptr ? *std::exchange(number, nullptr) : otherwise;
  };
  draws.seed = take(draws.device_seed, draws.seed);
  draws.stream = take(draws.device_stream, draws.stream);
  draws.offset += take(draws.device_offset, 0);
}

Pieces::Pieces(const Device& device)
    : device_(device), waits_(device.backend() != Backend::cpu && runtime::InterruptCheck::current() != nullptr) {}

void Pieces::run(const std::function<void()>& piece) {
  const auto keeping_error = [&](const auto& work) {
    try {
      work();
    } catch (const InvalidArgument&) {
      first_error_ = first_error_ ? first_error_ : std::current_exception();
    }
  };
  if (std::exchange(has_started_, true)) {
    if (waits_) {
      keeping_error([&] { device_.synchronize(); });
    }
    runtime::allow_interrupt();
  }
  // On a GPU, what a launch throws is about the arguments, and not about an element.
  device_.backend() == Backend::cpu ? keeping_error(piece) : piece();
}

void Pieces::throw_first_error() const {
  if (first_error_) {
    std::rethrow_exception(first_error_);
  }
}

void fill(const FillCall& call, const Distribution& distribution) {
  if (runtime::may_overlap_itself(call.out)) {
    fail("fill: no two elements of the output may share an address, got the shape {} and the strides {}",
         runtime::to_string(call.out.shape()), runtime::to_string(call.out.strides()));
  }
  std::visit(
      [&](const auto& one) {
        if constexpr (requires { checked(call.out, one); }) {
          fill_elements(call, checked(call.out, one));
        } else {
          fill_rows(call, one);
        }
      },
      distribution.value());
}

}  // namespace warpdice::random

void warpdice::fill(const ArrayView& out, const Distribution& distribution, const DrawIndex& index) {
  random::fill({out, index, [](std::string_view /*operation*/, std::uint64_t /*draws*/) {}}, distribution);
}
