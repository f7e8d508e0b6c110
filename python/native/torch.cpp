// Runs keyed operations and solves on PyTorch's tensors. It reads them through Python, so one build serves every
// version.
#include <nanobind/stl/string_view.h>

#include "banded/solve.hpp"
#include "calls.hpp"
#include "keyed.hpp"
#include "runtime/fail.hpp"
#include "tridiagonal/names.hpp"

namespace warpdice::python {
namespace {

Parameter number_from(nb::handle value) {
  if (PyFloat_Check(value.ptr())) {
    return nb::cast<double>(value);
  }
  std::int64_t number = 0;
  std::uint64_t large = 0;
  return nb::try_cast(value, number)  ? Parameter(number)
         : nb::try_cast(value, large) ? Parameter(large)
                                      : Parameter(nb::cast<double>(value));
}

DType dtype_called(std::string_view name) {
  const std::optional<DType> dtype = dtype_named(name);
  if (!dtype) {
    fail("there is no dtype '{}'", name);
  }
  return *dtype;
}

bool is_number(nb::handle value) { return PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr()); }

Extents extents_in(nb::handle tuple) {
  Extents extents;
  for (const nb::handle item : nb::cast<nb::tuple>(tuple)) {
    extents.push_back(nb::cast<std::int64_t>(item));
  }
  return extents;
}

void check_count(const nb::tuple& operands) {
  if (operands.size() > kMaxOperands) {
    fail("an operation has at most {} operands, got {}", kMaxOperands, operands.size());
  }
}

class Tensors {
 public:
  /// `dtypes` names PyTorch's, `stream_of` gives a GPU's current stream, and `threads` the CPU's count of them.
  Tensors(const nb::dict& dtypes, nb::callable stream_of, nb::callable threads)
      : stream_of_(std::move(stream_of)), threads_(std::move(threads)) {
    for (const auto& [dtype, name] : dtypes) {
      const auto text = nb::cast<std::string_view>(name);
      if (text.starts_with("complex")) {
        complex_parts_[dtype] = static_cast<int>(text == "complex64" ? DType::f32 : DType::f64);
      } else {
        dtypes_[dtype] = static_cast<int>(dtype_called(text));
      }
    }
  }

  void run(std::string_view operation, nb::handle out, nb::handle key, const nb::tuple& operands, std::uint64_t offset,
           const nb::tuple& strides) const {
    check_count(operands);
    const int gpu = gpu_of(out);
    const Device device = device_for(gpu);
    const auto view_of_input = [&](nb::handle tensor) {
      const int own = gpu_of(tensor);
      return view_of(tensor, own == gpu ? device : own < 0 ? Device::cpu() : Device::cuda(own));
    };
    Parameter parameters[kMaxOperands];
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const nb::handle operand = operands[k];
      parameters[k] = is_number(operand) ? number_from(operand) : Parameter(view_of_input(operand));
    }
    const Parameter keys = key.is_none() ? Parameter() : Parameter(view_of_input(key));
    const ArrayView target = view_of(out, device);
    const Extents index_strides = extents_in(strides);
    work_on(device, [&] {
      python::run({operation, target, keys.array(), std::span(parameters).first(operands.size()), offset,
                   index_strides.empty() ? nullptr : &index_strides});
    });
  }

  /// All tensors are on one device, and `x` and `statuses` are new. It never waits for a GPU.
  void solve(const nb::tuple& diagonals, nb::handle rhs, nb::handle x, nb::handle statuses, std::size_t axis,
             bool periodic, bool transposed, std::string_view method) const {
    const int gpu = gpu_of(x);
    const Device device = device_for(gpu);
    const auto array_of = [&](nb::handle tensor, std::string_view name) {
      if (gpu_of(tensor) != gpu) {
        fail("{} must be on {} like the rest, got {}", name, device.name(), nb::str(tensor.attr("device")).c_str());
      }
      return banded_array(tensor, device, name);
    };
    std::vector<banded::Array> bands;
    bands.reserve(diagonals.size());
    for (const nb::handle diagonal : diagonals) {
      bands.push_back(array_of(diagonal, banded::diagonal_name(bands.size(), diagonals.size())));
    }
    const banded::Array sides = array_of(rhs, "rhs");
    const banded::Array solutions = array_of(x, "x");
    const banded::Request request{.rhs = sides,
                                  .x = solutions,
                                  .axis = axis,
                                  .statuses = data_of(statuses),
                                  .method = tridiagonal::method_named(method, "method"),
                                  .transposed = transposed,
                                  .waits = false};
    work_on(device, [&] { banded::solve(bands, periodic, request); });
  }

 private:
  /// PyTorch's threads, or a GPU's current stream.
  [[nodiscard]] Device device_for(int gpu) const {
    if (gpu < 0) {
      return Device::cpu({.threads = nb::cast<int>(threads_())});
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how PyTorch gives its streams
    return Device::cuda(gpu, reinterpret_cast<CUstream_st*>(nb::cast<std::uintptr_t>(stream_of_(gpu))));
  }

  /// Returns -1 for the CPU.
  [[nodiscard]] int gpu_of(nb::handle tensor) const {
    if (nb::getattr(tensor, is_cuda_).is(Py_True)) {
      return nb::cast<int>(tensor.attr(get_device_)());
    }
    if (!nb::getattr(tensor, is_cpu_).is(Py_True)) {
      fail("a tensor must be on the CPU or a CUDA GPU, got {}", nb::str(tensor.attr("device")).c_str());
    }
    return -1;
  }

  [[nodiscard]] void* data_of(nb::handle tensor) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void*>(nb::cast<std::uintptr_t>(tensor.attr(data_ptr_)()));
  }

  [[nodiscard]] banded::Array banded_array(nb::handle tensor, const Device& device, std::string_view name) const {
    const nb::object dtype = nb::getattr(tensor, dtype_);
    PyObject* const part = PyDict_GetItem(complex_parts_.ptr(), dtype.ptr());
    const DType type = part != nullptr ? static_cast<DType>(PyLong_AsLong(part)) : real_type(dtype);
    if (type != DType::f32 && type != DType::f64) {
      fail("{} must have single or double precision, got {}", name, nb::str(dtype).c_str());
    }
    return {device,
            data_of(tensor),
            {type, part != nullptr},
            extents_in(nb::getattr(tensor, shape_)),
            extents_in(tensor.attr(stride_)()),
            name};
  }

  [[nodiscard]] DType real_type(nb::handle dtype) const {
    PyObject* const code = PyDict_GetItem(dtypes_.ptr(), dtype.ptr());
    if (code == nullptr) {
      fail("a tensor must hold real numbers of 16 bits or more, or integers, got {}", nb::str(dtype).c_str());
    }
    return static_cast<DType>(PyLong_AsLong(code));
  }

  [[nodiscard]] ArrayView view_of(nb::handle tensor, const Device& device) const {
    return {device, data_of(tensor), real_type(nb::getattr(tensor, dtype_)), extents_in(nb::getattr(tensor, shape_)),
            extents_in(tensor.attr(stride_)())};
  }

  static nb::object interned(const char* name) { return nb::steal(PyUnicode_InternFromString(name)); }

  nb::dict dtypes_, complex_parts_;
  nb::callable stream_of_, threads_;
  nb::object is_cuda_ = interned("is_cuda"), is_cpu_ = interned("is_cpu"), get_device_ = interned("get_device"),
             dtype_ = interned("dtype"), data_ptr_ = interned("data_ptr"), shape_ = interned("shape"),
             stride_ = interned("stride");
};

/// Raises what an operation of single values would for these numbers. None stands for an array.
void check_numbers(std::string_view operation, std::string_view dtype_name, const nb::tuple& operands) {
  check_count(operands);
  const Device host = Device::cpu({.threads = 1});
  const DType dtype = dtype_called(dtype_name);
  Parameter parameters[kMaxOperands];
  std::int64_t count = 1;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const nb::handle operand = operands[k];
    count = operand.is_none() ? 0 : count;
    parameters[k] = operand.is_none()
                        ? Parameter(ConstArrayView(host, nullptr, dtype == DType::u64 ? DType::i64 : dtype, {0}))
                        : number_from(operand);
  }
  const std::int64_t key[2] = {};
  const ConstArrayView keys(host, key, DType::i64, {2});
  std::uint64_t value = 0;
  run({operation, ArrayView(host, &value, dtype, {count}), &keys, std::span(parameters).first(operands.size())});
}

}  // namespace

void bind_torch(nb::module_& module) {
  nb::class_<Tensors>(module, "Tensors")
      .def(nb::init<const nb::dict&, nb::callable, nb::callable>())
      .def("run", &Tensors::run, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("solve", &Tensors::solve);
  module.def("check_numbers", check_numbers);
}

}  // namespace warpdice::python
