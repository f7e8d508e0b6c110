// The handlers through which XLA runs keyed operations and solves. They never enter Python.
//
// A keyed call has two attributes. `operation` is its name. `numbers` has the count of the key and the operands, then a
// Kind and 64 bits for each of those, and then any strides of a shard. The arguments are the arrays among them, and
// then the offset of a shard.
#include <bit>
#include <cstring>

#include "banded/solve.hpp"
#include "bindings.hpp"
#include "cuda.hpp"
#include "keyed.hpp"
#include "runtime/fail.hpp"
#include "tridiagonal/names.hpp"
#include "warpdice/kernel/key.hpp"
#include "xla_abi.hpp"

namespace warpdice::python {
namespace {

/// JAX has no 64-bit types by default, so an array of them may come as pairs of u32.
enum class Kind : std::uint8_t { array, real_pairs, integer_pairs, real, integer, large_integer };

DType dtype_of(int code) {
  using enum DType;
  constexpr DType kFirst[] = {boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64};
  constexpr int kBf16 = 16;
  if (code != kBf16 && (code < 1 || code > std::ssize(kFirst))) {
    fail("an array must hold real numbers of 16 bits or more, or integers");
  }
  return code == kBf16 ? bf16 : kFirst[code - 1];
}

ArrayView view_of(const xla::Buffer& buffer, const Device& device, Kind kind) {
  Extents shape;
  for (std::int64_t axis = 0; axis < buffer.rank - (kind == Kind::array ? 0 : 1); ++axis) {
    shape.push_back(buffer.dims[axis]);
  }
  return {device, buffer.data,
          kind == Kind::array        ? dtype_of(buffer.dtype)
          : kind == Kind::real_pairs ? DType::f64
                                     : DType::i64,
          shape};
}

/// A key is four u32 along the last axis.
ArrayView keys_of(const xla::Buffer& buffer, const Device& device) {
  Extents shape = view_of(buffer, device, Kind::integer_pairs).shape();
  shape.push_back(2);
  return {device, buffer.data, DType::i64, shape};
}

/// Each step of a loop on the CPU derives from one key, and laying out arrays would take longer than that. Returns
/// false for any other call.
bool derive_from_one_key(const xla::CallFrame& frame, bool is_split) {
  const xla::Buffer& key = *frame.arguments.items[0];
  const xla::Buffer& result = *frame.results.items[0];
  const xla::Buffer* const data = is_split ? nullptr : frame.arguments.items[1];
  if (key.rank != 1 || (!is_split && (data->rank != 0 || dtype_of(data->dtype) != DType::i32))) {
    return false;
  }
  Key parent;
  std::memcpy(&parent, key.data, sizeof parent);
  const auto count = static_cast<std::uint64_t>(is_split ? result.dims[0] : 1);
  for (std::uint64_t child = 0; child < count; ++child) {
    static_cast<Key*>(result.data)[child] =
        is_split ? split(parent, child)
                 : fold_in(parent, static_cast<std::uint64_t>(*static_cast<const std::int32_t*>(data->data)));
  }
  return true;
}

void execute(const xla::CallFrame& frame, const Device& device) {
  const auto& numbers = *static_cast<const xla::Array*>(frame.attributes.items[0]);
  const auto& name = *static_cast<const xla::Text*>(frame.attributes.items[1]);
  const std::string_view operation(name.data, name.size);
  const std::span words(static_cast<const std::int64_t*>(numbers.data), numbers.size);
  const auto count = static_cast<std::size_t>(words[0]);
  const bool gives_keys = operation == "fold_in" || operation == "split";
  if (gives_keys && device.backend() == Backend::cpu && frame.arguments.count == words[0] &&
      derive_from_one_key(frame, operation == "split")) {
    return;
  }
  const xla::Buffer* const* argument = frame.arguments.items;
  Parameter given[1 + kMaxOperands];
  for (std::size_t k = 0; k < count; ++k) {
    const auto kind = static_cast<Kind>(words[1 + 2 * k]);
    const std::int64_t bits = words[2 + 2 * k];
    if (kind < Kind::real) {
      given[k] = k == 0 ? keys_of(**argument, device) : view_of(**argument, device, kind);
      ++argument;
    } else {
      given[k] = kind == Kind::real      ? Parameter(std::bit_cast<double>(bits))
                 : kind == Kind::integer ? Parameter(bits)
                                         : Parameter(static_cast<std::uint64_t>(bits));
    }
  }
  Extents strides;
  for (const std::int64_t stride : words.subspan(1 + 2 * count)) {
    strides.push_back(stride);
  }
  const bool is_shard = !strides.empty();
  const Parameter offset = is_shard ? Parameter(view_of(**argument, device, Kind::integer_pairs)) : Parameter();
  const xla::Buffer& result = *frame.results.items[0];
  run({operation, gives_keys ? keys_of(result, device) : view_of(result, device, Kind::array), given[0].array(),
       std::span(given).subspan(1, count - 1), 0, is_shard ? &strides : nullptr, offset.array()});
}

banded::Array banded_array(const xla::Buffer& buffer, const Device& device, std::string_view name) {
  constexpr int kComplex64 = 15;
  constexpr int kComplex128 = 18;
  const bool is_complex = buffer.dtype == kComplex64 || buffer.dtype == kComplex128;
  const DType part = !is_complex ? dtype_of(buffer.dtype) : buffer.dtype == kComplex64 ? DType::f32 : DType::f64;
  Extents shape;
  for (const std::int64_t length : std::span(buffer.dims, static_cast<std::size_t>(buffer.rank))) {
    shape.push_back(length);
  }
  return {device, buffer.data, {part, is_complex}, shape, row_major_strides(shape), name};
}

/// The arguments are the diagonals and the right-hand sides, and the results the solutions and the statuses. The
/// attribute `method` is a name, and `numbers` has the axis, and whether the systems are periodic and transposed.
void execute_solve(const xla::CallFrame& frame, const Device& device) {
  const auto& method = *static_cast<const xla::Text*>(frame.attributes.items[0]);
  const auto* const numbers =
      static_cast<const std::int64_t*>(static_cast<const xla::Array*>(frame.attributes.items[1])->data);
  const auto width = static_cast<std::size_t>(frame.arguments.count - 1);
  std::vector<banded::Array> diagonals;
  diagonals.reserve(width);
  for (std::size_t place = 0; place < width; ++place) {
    diagonals.push_back(banded_array(*frame.arguments.items[place], device, banded::diagonal_name(place, width)));
  }
  banded::solve(diagonals, numbers[1] != 0,
                {.rhs = banded_array(*frame.arguments.items[width], device, "rhs"),
                 .x = banded_array(*frame.results.items[0], device, "x"),
                 .axis = static_cast<std::size_t>(numbers[0]),
                 .statuses = frame.results.items[1]->data,
                 .method = tridiagonal::method_named({method.data, method.size}, "method"),
                 .transposed = numbers[2] != 0,
                 .waits = false});
}

void* error_of(const xla::CallFrame& frame, const std::exception& error, int code) {
  xla::ErrorRequest request{{offsetof(xla::ErrorRequest, code) + sizeof(int), nullptr}, error.what(), code};
  return frame.api->create_error(&request);
}

template <auto Execute, bool IsCuda>
void* handle(xla::CallFrame* frame) noexcept {
  if (xla::Extension* const extension = frame->header.extension;
      extension != nullptr && extension->type == xla::kMetadataExtension) {
    // XLA drops old minor versions after a year, although all that is used here has stayed the same since the first.
    xla::Metadata& metadata = *reinterpret_cast<xla::MetadataExtension*>(extension)->metadata;
    metadata.version = {{sizeof(xla::Version), nullptr}, 0, frame->api != nullptr ? frame->api->version.minor : 1};
    metadata.traits = 0;
    return nullptr;
  }
  xla::StreamRequest stream{{sizeof stream, nullptr}, frame->context, nullptr};
  if (void* const error = IsCuda ? frame->api->get_stream(&stream) : nullptr) {
    return error;
  }
  try {
    Execute(*frame,
            IsCuda ? Device::cuda(cuda::gpu_of(frame->results.items[0]->data), static_cast<CUstream_st*>(stream.stream))
                   : Device::cpu());
    return nullptr;
  } catch (const InvalidArgument& error) {
    return error_of(*frame, error, xla::kInvalidArgument);
  } catch (const std::exception& error) {
    return error_of(*frame, error, xla::kInternalError);
  }
}

template <auto Execute>
nb::capsule handler_for(bool is_cuda) {
  return {reinterpret_cast<void*>(is_cuda ? handle<Execute, true> : handle<Execute, false>)};
}

}  // namespace

void bind_xla(nb::module_& module) {
  module.def("xla_handler", handler_for<execute>);
  module.def("xla_solve_handler", handler_for<execute_solve>);
}

}  // namespace warpdice::python
