#include "random/output.hpp"

#include <functional>

#include "runtime/fail.hpp"

namespace warpdice::random {

Array::Array(const Device& where, const void* first, std::size_t count, std::size_t bytes_each, char letter)
    : device(where), data(first), size(count), width(bytes_each), type(letter + std::to_string(8 * bytes_each)) {}

Element Array::element() const {
  if (type.starts_with('f')) {
    return width == 4 ? Element::f32 : Element::f64;
  }
  return width == 4 ? Element::i32 : Element::i64;
}

std::optional<Array> array_of(std::string_view operation, std::string_view name, const Parameter& parameter) {
  if (std::holds_alternative<std::monostate>(parameter.value())) {
    fail("{}: {} must be given", operation, name);
  }
  return std::visit(
      [](const auto& value) -> std::optional<Array> {
        if constexpr (requires { value.data(); }) {
          return Array(value);
        } else {
          return std::nullopt;
        }
      },
      parameter.value());
}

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

void check_device(std::string_view operation, std::string_view what, const Device& device, const Array& out) {
  if (!device.shares_memory_with(out.device)) {
    fail("{}: {} must be on {} like the output, got {}", operation, what, out.device.name(), device.name());
  }
}

void check_same_type(std::string_view operation, std::string_view name, const Array& array, const Array& out) {
  if (array.type != out.type) {
    fail("{}: the array {} must be {} like the output, got {}", operation, name, out.type, array.type);
  }
}

void check_apart(std::string_view operation, std::string_view name, const Array& array, const Array& out) {
  if (!array.device.shares_memory_with(out.device)) {
    check_device(operation, fmt::format("the array {}", name), array.device, out);
  }
  const auto starts_before_end = [](const Array& a, const Array& b) {
    return std::less<const void*>{}(a.data, static_cast<const char*>(b.data) + b.size * b.width);
  };
  if (array.size > 0 && out.size > 0 && starts_before_end(array, out) && starts_before_end(out, array)) {
    fail("{}: the array {} must not overlap the output, since retries read it again", operation, name);
  }
}

void check_elementwise(std::string_view operation, std::string_view name, const Array& array, const Array& out) {
  if (array.size != out.size) {
    fail("{}: the array {} must have the output's {} elements, got {}", operation, name, out.size, array.size);
  }
  check_apart(operation, name, array, out);
}

std::uint64_t rows_of(std::string_view operation, const Array& out, std::size_t dims) {
  if (dims == 0) {
    fail("{}: a draw must have at least 1 element, got 0", operation);
  }
  if (out.size % dims != 0) {
    fail("{}: the output must be whole rows of {} elements, got {}", operation, dims, out.size);
  }
  return out.size / dims;
}

}  // namespace warpdice::random
