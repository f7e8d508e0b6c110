#include "arrays.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "runtime/arrays/strided.hpp"
#include "runtime/cuda/underflow.hpp"
#include "runtime/fail.hpp"
#include "runtime/gpus.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::python::banded {
namespace {

[[noreturn]] void fail_underflow(const Array& array) {
  fail("{} has a number that is too small for float32; solve in float64", array.name);
}

bool narrows(const Array& from, const Array& to) { return from.type.part == DType::f64 && to.type.part == DType::f32; }

/// Returns whether a number was too small for its new type.
template <class From, class To>
bool copy_line(const From* from, std::int64_t from_stride, To* to, std::int64_t to_stride, std::int64_t count) {
  using Part = decltype(std::real(To{}));
  bool underflows = false;
  for (std::int64_t k = 0; k < count; ++k) {
    const From value = from[k * from_stride];
    if constexpr (sizeof(Part) < sizeof(std::real(value))) {
      for (const double part : {std::real(value), std::imag(value)}) {
        underflows |= part != 0 && std::abs(part) < FLT_MIN;
      }
    }
    if constexpr (std::floating_point<To>) {
      to[k * to_stride] = static_cast<Part>(std::real(value));
    } else {
      to[k * to_stride] = {static_cast<Part>(std::real(value)), static_cast<Part>(std::imag(value))};
    }
  }
  return underflows;
}

/// runtime::convert looks up the types for each element, which takes longer than a solve.
void copy_on_host(const Array& from, const Array& to) {
  constexpr std::uint64_t kPiece = 1U << 22;
  runtime::Axes axes(to.shape);
  axes.set_strides(0, to.strides);
  axes.set_strides(1, from.strides);
  axes.simplify(0);
  axes.for_each_layout(2, kPiece,
                       [&](const runtime::Layout& layout, const runtime::Offsets& start, std::uint64_t count) {
                         const auto signed_of = [](std::uint64_t offset) { return static_cast<std::int64_t>(offset); };
                         with_entry(from.type, [&]<class From>(From) {
                           with_entry(to.type, [&]<class To>(To) {
                             for (std::uint64_t line = 0; line * layout.size[0] < count; ++line) {
                               const auto at = [&](std::size_t array) {
                                 return signed_of(start.of[array] + line * layout.stride[array][1]);
                               };
                               if (copy_line(static_cast<const From*>(from.data) + at(1),
                                             signed_of(layout.stride[1][0]), static_cast<To*>(to.data) + at(0),
                                             signed_of(layout.stride[0][0]), signed_of(layout.size[0]))) {
                                 fail_underflow(from);
                               }
                             }
                           });
                         });
                         if (count > kPiece / 2) {
                           runtime::allow_interrupt();
                         }
                       });
}

/// Part 0 is the real one, and part 1 the imaginary one.
Array part_of(Array array, std::uint64_t part) {
  array.data = runtime::advanced(array.data, array.type.part, part);
  array.type.is_complex = false;
  for (std::int64_t& stride : std::span(&array.strides[0], array.strides.size())) {
    stride *= 2;
  }
  return array;
}

}  // namespace

ArrayView Array::parts() const {
  if (!type.is_complex) {
    return {device, data, type.part, shape, strides};
  }
  Array real = part_of(*this, 0);
  real.shape.push_back(2);
  real.strides.push_back(1);
  return real.parts();
}

std::size_t count_of(const Extents& shape) {
  std::size_t count = 1;
  for (const std::int64_t length : shape) {
    count *= static_cast<std::size_t>(length);
  }
  return count;
}

Extents order_of(const Extents& strides) {
  Extents order;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    order.push_back(static_cast<std::int64_t>(axis));
  }
  // A stride of 0 wraps around. Of two equal ones, the later axis is the faster.
  std::ranges::sort(std::span(&order[0], order.size()), {}, [&](std::int64_t axis) {
    return std::pair(static_cast<std::uint64_t>(std::abs(strides[static_cast<std::size_t>(axis)])) - 1, -axis);
  });
  return order;
}

Extents dense_strides(const Extents& shape, const Extents& order) {
  Extents strides = shape;
  std::fill_n(&strides[0], strides.size(), 0);
  std::int64_t step = 1;
  for (const std::int64_t number : order) {
    const auto axis = static_cast<std::size_t>(number);
    strides[axis] = shape[axis] == 1 ? 0 : step;
    step *= shape[axis];
  }
  return strides;
}

Extents dense_strides(const Extents& shape) {
  Extents order;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    order.push_back(static_cast<std::int64_t>(axis));
  }
  return dense_strides(shape, order);
}

bool is_dense(const Array& array) { return array.strides == dense_strides(array.shape, order_of(array.strides)); }

Array Staging::allocate(EntryType type, const Extents& shape, const Extents& strides) {
  const auto bytes = static_cast<std::int64_t>(count_of(shape) * type.bytes());
  return {device_, temporaries_.emplace_back(device_, DType::u8, Extents{bytes}).view().data(), type, shape, strides};
}

void Staging::upload_whole(Array& array, EntryType type) {
  Staging host(array.device);
  Array source = array;
  if (array.type != type || !is_dense(array)) {
    source = host.allocate(type, array.shape, dense_strides(array.shape, order_of(array.strides)));
    copy_on_host(array, source);
  }
  const Array target = allocate(type, source.shape, source.strides);
  const std::size_t bytes = count_of(source.shape) * type.bytes();
  warpdice::copy(source.first<const std::byte>(bytes), target.first<std::byte>(bytes));
  array = {device_, target.data, type, target.shape, target.strides, array.name};
}

void Staging::upload(std::span<Array> arrays, EntryType type) {
  // Small arrays travel together, since a copy to a GPU takes microseconds however little it moves.
  constexpr std::size_t kMaxPacked = 4096;
  constexpr std::size_t kAlignment = 256;
  std::vector<std::byte> packet;
  std::vector<std::pair<Array*, std::size_t>> packed;
  for (Array& array : arrays) {
    if (array.device.backend() == device_.backend()) {
      continue;
    }
    if (count_of(array.shape) > kMaxPacked) {
      upload_whole(array, type);
      continue;
    }
    const std::size_t offset = (packet.size() + kAlignment - 1) / kAlignment * kAlignment;
    Array target{array.device, nullptr, type, array.shape, dense_strides(array.shape), array.name};
    packet.resize(offset + count_of(array.shape) * target.type.bytes());
    target.data = &packet[offset];
    copy_on_host(array, target);
    array = target;
    packed.emplace_back(&array, offset);
  }
  if (packed.empty()) {
    return;
  }
  const Span<std::byte> block = allocate({DType::u8, false}, {std::ssize(packet)}, {1}).first<std::byte>(packet.size());
  if (device_.backend() == Backend::cuda) {
    runtime::cuda_gpus().queue_copy(device_, packets_.emplace_back(std::move(packet)).data(), block.data(),
                                    block.size());
  } else {
    warpdice::copy(Span<const std::byte>(packet), block);
  }
  for (const auto& [array, offset] : packed) {
    array->device = device_;
    array->data = block.data() + offset;
  }
}

void Staging::copy(const Array& from, const Array& to) {
  if (device_.backend() == Backend::cpu) {
    copy_on_host(from, to);
    return;
  }
  if (narrows(from, to)) {
    const ArrayView parts = from.parts();
    const runtime::Temporary gathered(device_, DType::f64, parts.shape());
    runtime::convert(parts, gathered.view());
    if (runtime::cuda::underflows_f32({device_, gathered.as<const double>(), parts.size()})) {
      fail_underflow(from);
    }
  }
  if (from.type.is_complex == to.type.is_complex) {
    runtime::convert(from.parts(), to.parts());
  } else {
    runtime::convert(from.parts(), part_of(to, 0).parts());
    fill_with_zeros(part_of(to, 1));
  }
}

void Staging::fill_with_zeros(const Array& to) {
  float value = 0;
  Array zero{Device::cpu(), &value, {DType::f32, false}, {1}, {0}};
  if (device_.backend() == Backend::cpu) {
    zero.strides = dense_strides(to.shape, {});
    copy_on_host(zero, to);
    return;
  }
  if (zero_ == nullptr) {
    upload({&zero, 1}, zero.type);
    zero_ = zero.data;
  }
  runtime::convert(ConstArrayView(device_, zero_, DType::f32, {1}), to.parts());
}

}  // namespace warpdice::python::banded
