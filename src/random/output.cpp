#include "random/output.hpp"

#include "runtime/arrays/strided.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {

double number_of(const Parameter& parameter) {
  return std::visit(
      []<class Value>(const Value& value) {
        if constexpr (std::is_arithmetic_v<Value>) {
          return static_cast<double>(value);
        } else {
          return 0.0;
        }
      },
      parameter.value());
}

void check_given(std::string_view operation, std::string_view name, const Parameter& parameter) {
  if (!parameter.is_given()) {
    fail("{}: {} must be given", operation, name);
  }
}

void check_device(std::string_view operation, std::string_view what, const Device& device, const Device& out) {
  if (!device.shares_memory_with(out)) {
    fail("{}: {} must be on {} like the output, got {}", operation, what, out.name(), device.name());
  }
}

Extents strides_beside(std::string_view operation, std::string_view name, const ConstArrayView& array,
                       const ArrayView& out) {
  if (!array.device().shares_memory_with(out.device())) {
    check_device(operation, fmt::format("the array {}", name), array.device(), out.device());
  }
  const std::optional<Extents> strides = runtime::broadcast_strides(array, out.shape());
  if (!strides) {
    fail("{}: the array {} must broadcast to the output's shape {}, got {}", operation, name,
         runtime::to_string(out.shape()), runtime::to_string(array.shape()));
  }
  if (runtime::may_overlap(array, out)) {
    fail("{}: the array {} must not overlap the output, since retries read it again", operation, name);
  }
  return *strides;
}

std::uint64_t rows_of(std::string_view operation, std::size_t size, std::size_t dims) {
  if (dims == 0) {
    fail("{}: a draw must have at least 1 element, got 0", operation);
  }
  if (size % dims != 0) {
    fail("{}: the output must be whole rows of {} elements, got {}", operation, dims, size);
  }
  return size / dims;
}

void check_real_output(std::string_view operation, DType dtype) {
  if (!is_floating(dtype)) {
    fail("{}: the output must be f16, bf16, f32 or f64, got {}", operation, to_string(dtype));
  }
}

void check_integer_output(std::string_view operation, DType dtype, std::uint64_t largest) {
  if (is_floating(dtype)) {
    fail("{}: the output must be of integers, got {}", operation, to_string(dtype));
  }
  if (largest > limits_of(dtype).max) {
    fail("{}: the output's type must hold {}, got {}", operation, largest, to_string(dtype));
  }
}

IntegerLimits limits_of(DType dtype) {
  const __int128_t values = dtype == DType::boolean ? 2 : __int128_t{1} << (8 * size_of(dtype));
  return is_signed(dtype) ? IntegerLimits{-values / 2, values / 2 - 1} : IntegerLimits{0, values - 1};
}

}  // namespace warpdice::random
