#include "memory.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "calls.hpp"
#include "cuda.hpp"
#include "runtime/arrays/strided.hpp"
#include "warpdice/buffer.hpp"

namespace warpdice::python {
namespace {

using Shape = std::vector<std::size_t>;

nb::dlpack::dtype dlpack_type(DType type, bool is_complex = false) {
  using Code = nb::dlpack::dtype_code;
  const Code code = is_complex               ? Code::Complex
                    : type == DType::boolean ? Code::Bool
                    : type == DType::bf16    ? Code::Bfloat
                    : is_floating(type)      ? Code::Float
                    : is_signed(type)        ? Code::Int
                                             : Code::UInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>((is_complex ? 16 : 8) * size_of(type)), 1};
}

DType type_from(nb::dlpack::dtype given) {
  for (std::uint8_t code = 0; code <= static_cast<std::uint8_t>(DType::boolean); ++code) {
    if (dlpack_type(DType{code}) == given) {
      return DType{code};
    }
  }
  fail("arrays must hold real numbers, integers or bool, got another type of {} bits", given.bits);
}

/// The package's code for a complex type is this plus the code of its parts.
constexpr int kComplexCode = 128;

int code_from(nb::dlpack::dtype given) {
  for (const DType part : {DType::f32, DType::f64}) {
    if (dlpack_type(part, true) == given) {
      return kComplexCode + static_cast<int>(part);
    }
  }
  return static_cast<int>(type_from(given));
}

/// From a format of Python's buffer protocol. The package gives bfloat16 as a structure of that name.
DType type_from(std::string_view format, Py_ssize_t bytes) {
  using Code = nb::dlpack::dtype_code;
  const auto is_among = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format[0]) != std::string_view::npos;
  };
  const Code code = is_among("efd")              ? Code::Float
                    : is_among("bhilq")          ? Code::Int
                    : is_among("BHILQ")          ? Code::UInt
                    : is_among("?")              ? Code::Bool
                    : format == "T{H:bfloat16:}" ? Code::Bfloat
                                                 : Code::Complex;
  return type_from({static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes), 1});
}

Extents extents_of(nb::handle tuple) {
  Extents extents;
  for (const nb::handle item : nb::borrow<nb::tuple>(tuple)) {
    extents.push_back(nb::cast<std::int64_t>(item));
  }
  return extents;
}

/// On a GPU: our own, or another library's.
class Memory {
 public:
  Memory(const Device& device, std::size_t size, int code) : device_(device), code_(code) {
    // Some libraries take a null pointer for an error, even with no elements.
    const std::size_t bytes = std::max<std::size_t>(1, size * element_bytes());
    work_on(device, [&] {
      if (device.backend() == Backend::cuda) {
        data_ = cuda::allocate(device, bytes);
      } else {
        buffer_ = std::make_unique<Buffer<std::byte>>(device, bytes);
        data_ = buffer_->data();
      }
    });
  }

  Memory(const Device& device, nb::ndarray<nb::ro> borrowed)
      : device_(device),
        code_(code_from(borrowed.dtype())),
        data_(const_cast<void*>(borrowed.data())),
        borrowed_(std::move(borrowed)) {}

  ~Memory() {
    if (!borrowed_.is_valid() && !buffer_) {
      const GilRelease release;
      cuda::release(device_, data_, was_shared_);
    }
  }

  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] int code() const { return code_; }
  [[nodiscard]] bool is_complex() const { return code_ >= kComplexCode; }
  [[nodiscard]] DType part() const { return static_cast<DType>(code_ % kComplexCode); }
  [[nodiscard]] std::size_t element_bytes() const { return size_of(part()) * (is_complex() ? 2 : 1); }
  [[nodiscard]] void* data() const { return data_; }

  /// Of borrowed memory: the shape, and the strides in elements.
  [[nodiscard]] nb::tuple layout() const {
    const std::size_t rank = borrowed_.ndim();
    return nb::make_tuple(nb::tuple(nb::cast(std::vector(borrowed_.shape_ptr(), borrowed_.shape_ptr() + rank))),
                          nb::tuple(nb::cast(std::vector(borrowed_.stride_ptr(), borrowed_.stride_ptr() + rank))));
  }

  nb::ndarray<> share(const Shape& shape) {
    was_shared_ = true;
    return {data_,
            shape.size(),
            shape.data(),
            nb::find(this),
            nullptr,
            dlpack_type(part(), is_complex()),
            nb::device::cuda::value,
            device_.index()};
  }

 private:
  Device device_;
  int code_;
  void* data_ = nullptr;
  nb::ndarray<nb::ro> borrowed_;
  std::unique_ptr<Buffer<std::byte>> buffer_;
  bool was_shared_ = false;
};

}  // namespace

ArrayView Elements::device_view(const nb::tuple& parts, const Device& device) {
  const auto& memory = nb::cast<const Memory&>(parts[0]);
  if (!memory.device().shares_memory_with(device)) {
    fail("all arrays must be on {}, got one on {}", device.name(), memory.device().name());
  }
  // CuPy exports a negative stride as its unsigned count of bytes over the element's size, so this restores the sign.
  const std::size_t width = memory.element_bytes();
  Extents shape = extents_of(parts[1]);
  Extents strides;
  for (const std::int64_t stride : extents_of(parts[2])) {
    const auto bytes = static_cast<std::int64_t>(static_cast<std::uint64_t>(stride) * width);
    strides.push_back(bytes / static_cast<std::int64_t>(size_of(memory.part())));
  }
  is_complex_ = memory.is_complex();
  if (is_complex_) {
    shape.push_back(2);
    strides.push_back(1);
  }
  const auto offset = static_cast<std::uint64_t>(nb::cast<std::int64_t>(parts[3]));
  return {device, runtime::advanced(memory.data(), DType::u8, offset * width), memory.part(), shape, strides};
}

void Elements::ReleaseBuffer::operator()(Py_buffer* buffer) const {
  PyBuffer_Release(buffer);
  delete buffer;
}

Elements::Elements(nb::handle array, const Device& device)
    : view_(nb::isinstance<nb::tuple>(array) ? device_view(nb::borrow<nb::tuple>(array), device)
                                             : host_view(array, device)) {}

ArrayView Elements::host_view(nb::handle array, const Device& device) {
  buffer_.reset(new Py_buffer{});
  if (PyObject_GetBuffer(array.ptr(), buffer_.get(), PyBUF_RECORDS_RO) != 0) {
    throw nb::python_error();
  }
  const std::string_view format = buffer_->format;
  is_complex_ = format.starts_with('Z');
  const Py_ssize_t part_bytes = buffer_->itemsize / (is_complex_ ? 2 : 1);
  Extents shape;
  Extents strides;
  for (int axis = 0; axis < buffer_->ndim; ++axis) {
    shape.push_back(buffer_->shape[axis]);
    strides.push_back(buffer_->strides[axis] / part_bytes);
  }
  if (is_complex_) {
    shape.push_back(2);
    strides.push_back(1);
  }
  return {device.backend() == Backend::cpu ? device : Device::cpu(), buffer_->buf,
          type_from(format.substr(is_complex_ ? 1 : 0), part_bytes), shape, strides};
}

void* Elements::contiguous_data() const {
  if (!runtime::is_contiguous(view_)) {
    fail("an array that is not contiguous does not go here");
  }
  return view_.data();
}

void bind_memory(nb::module_& module) {
  nb::class_<Memory>(module, "Memory")
      .def("__init__", [](Memory* self, const Device& device, std::size_t size,
                          int code) { new (self) Memory(device, size, code); })
      .def_static("borrow",
                  [](const Device& device, nb::handle capsule) {
                    return new Memory(device, nb::cast<nb::ndarray<nb::ro>>(capsule, false));
                  })
      .def_prop_ro("type", &Memory::code)
      .def("layout", &Memory::layout)
      .def("share", &Memory::share, nb::rv_policy::reference);
  module.def("convert", [](const Device& device, nb::handle source, nb::handle target) {
    const Elements from(source, device);
    const Elements to(target, device);
    work_on(device, [&] { runtime::convert(from.view(), to.view()); });
  });
  module.def("dtype_code", [](const std::string& name) { return static_cast<int>(dtype_named(name).value()); });
  module.attr("COMPLEX_CODE") = kComplexCode;
  module.def("empty_cache", [] { without_gil(cuda::empty_cache); });
  module.def("copy", [](const Device& device, nb::handle source, nb::handle target) {
    const Elements from(source, device);
    const Elements to(target, device);
    work_on(device, [&] { copy(from.bytes<const std::byte>(), to.bytes<std::byte>()); });
  });
  module.def("follow_default_stream",
             [](const Device& device) { work_on(device, [&] { cuda::follow_default_stream(device); }); });
}

}  // namespace warpdice::python
