// Tridiagonal and pentadiagonal systems along an axis of the package's arrays.
//
// Each solve also has a direct way, for NumPy's arrays and plain numbers, since a small system's time would otherwise
// go to checks in Python. It declines all else, bad arguments included, and the general way then serves the call or
// explains the error.
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <list>

#include "banded/solve.hpp"
#include "calls.hpp"
#include "memory.hpp"
#include "tridiagonal/names.hpp"

namespace warpdice::python {
namespace {

using banded::EntryType;

/// These live as long as the process.
struct {
  PyTypeObject* array_type;
  PyObject *empty, *empty_like;
  /// From float32 to complex128.
  std::array<PyObject*, 4> dtypes;
} from_numpy;

nb::object call_numpy(PyObject* function, std::initializer_list<PyObject*> arguments) {
  PyObject* const result = PyObject_Vectorcall(function, arguments.begin(), arguments.size(), nullptr);
  if (result == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(result);
}

nb::object empty_array(nb::handle shape, EntryType type) {
  return call_numpy(from_numpy.empty, {shape.ptr(), from_numpy.dtypes.at((type.is_complex ? 2U : 0U) +
                                                                         (type.part == DType::f64 ? 1U : 0U))});
}

/// Up to this many unknowns, a solve is too brief to be worth releasing the GIL.
constexpr std::size_t kMaxBriefUnknowns = 2048;

template <class Work>
void work_on_host(std::size_t unknowns, const Work& work) {
  unknowns <= kMaxBriefUnknowns ? work() : without_gil(work);
}

/// The memory of a NumPy array, if the solver can use it as it lies.
class PlainBuffer {
 public:
  PlainBuffer(nb::handle array, int flags)
      : is_held_(Py_TYPE(array.ptr()) == from_numpy.array_type && PyObject_GetBuffer(array.ptr(), &view_, flags) == 0) {
    if (!is_held_) {
      PyErr_Clear();
      return;
    }
    // An array that is misaligned or byte-swapped has a prefix in its format.
    const std::string_view format = view_.format == nullptr ? "" : view_.format;
    is_plain_ = (format == "d" || format == "f" || format == "Zd" || format == "Zf") &&
                std::all_of(view_.strides, view_.strides + view_.ndim,
                            [&](Py_ssize_t stride) { return (stride & (view_.itemsize - 1)) == 0; });
    type_ = {format.ends_with('d') ? DType::f64 : DType::f32, format.size() == 2};
  }

  ~PlainBuffer() {
    if (is_held_) {
      PyBuffer_Release(&view_);
    }
  }

  PlainBuffer(const PlainBuffer&) = delete;
  PlainBuffer& operator=(const PlainBuffer&) = delete;

  [[nodiscard]] bool is_plain() const { return is_plain_; }
  [[nodiscard]] EntryType type() const { return type_; }
  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(view_.buf); }
  [[nodiscard]] Py_ssize_t bytes() const { return view_.len; }

  /// The length of a plain array that is contiguous along its only axis, and otherwise 0.
  [[nodiscard]] std::size_t line_length() const {
    const bool is_line = is_plain_ && view_.ndim == 1 && view_.strides[0] == view_.itemsize;
    return is_line ? static_cast<std::size_t>(view_.shape[0]) : 0;
  }

  [[nodiscard]] banded::Array array(const Device& host, std::string_view name) const {
    banded::Array array{host, view_.buf, type_, {}, {}, name};
    for (int axis = 0; axis < view_.ndim; ++axis) {
      array.shape.push_back(view_.shape[axis]);
      array.strides.push_back(view_.strides[axis] / view_.itemsize);
    }
    return array;
  }

 private:
  Py_buffer view_{};
  bool is_held_;
  bool is_plain_ = false;
  EntryType type_{};
};

/// Holds on to the arguments of one call.
class SolveArguments {
 public:
  explicit SolveArguments(const Device& device)
      : device_(device), host_(device.backend() == Backend::cpu ? device : Device::cpu()) {}

  /// From a Python number or a plain NumPy array.
  std::optional<banded::Array> on_host(nb::handle value, std::string_view name, int flags = PyBUF_RECORDS_RO) {
    PyObject* const object = value.ptr();
    const bool is_complex = PyComplex_Check(object);
    if (double real = 0;
        is_complex || ((PyFloat_Check(object) || PyLong_CheckExact(object)) && nb::try_cast(value, real))) {
      std::complex<double>& number = numbers_.at(number_count_++);
      number = is_complex ? std::complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)) : real;
      return banded::Array{host_, &number, {DType::f64, is_complex}, {}, {}, name};
    }
    const PlainBuffer& buffer = buffers_.emplace_back(value, flags);
    return buffer.is_plain() ? std::optional(buffer.array(host_, name)) : std::nullopt;
  }

  /// From those, or from an array on the GPU.
  banded::Array take(nb::handle value, std::string_view name) {
    if (!nb::isinstance<nb::tuple>(value)) {
      const std::optional<banded::Array> array = on_host(value, name);
      if (!array) {
        fail("{} must be an aligned array of single or double precision", name);
      }
      return *array;
    }
    const Elements elements(value, device_);
    const ArrayView& parts = elements.view();
    banded::Array array{device_, parts.data(), {parts.dtype(), elements.is_complex()}, {}, {}, name};
    for (std::size_t axis = 0; axis < parts.rank() - (elements.is_complex() ? 1 : 0); ++axis) {
      array.shape.push_back(parts.shape()[axis]);
      array.strides.push_back(parts.strides()[axis] / (elements.is_complex() ? 2 : 1));
    }
    return array;
  }

  std::vector<banded::Array> take_diagonals(const nb::tuple& given) {
    std::vector<banded::Array> diagonals;
    diagonals.reserve(given.size());
    for (const nb::handle diagonal : given) {
      diagonals.push_back(take(diagonal, banded::diagonal_name(diagonals.size(), given.size())));
    }
    return diagonals;
  }

 private:
  Device device_, host_;
  std::list<PlainBuffer> buffers_;
  std::array<std::complex<double>, 7> numbers_;
  std::size_t number_count_ = 0;
};

/// `matrices` is a Factors, or a tuple of diagonals. `statuses` may be None.
void solve_banded(const Device& device, nb::handle matrices, bool periodic, nb::handle rhs, nb::handle x,
                  nb::handle statuses, std::size_t axis, std::string_view method, bool is_x_new) {
  SolveArguments arguments(device);
  const banded::Array sides = arguments.take(rhs, "rhs");
  const banded::Array solutions = arguments.take(x, "out");
  const banded::Request request{
      .rhs = sides,
      .x = solutions,
      .axis = axis,
      .statuses = statuses.is_none() ? nullptr : Elements(statuses, device).bytes<std::byte>().data(),
      .method = tridiagonal::method_named(method, "method"),
      .is_x_new = is_x_new};
  if (nb::isinstance<nb::tuple>(matrices)) {
    const std::vector<banded::Array> diagonals = arguments.take_diagonals(nb::borrow<nb::tuple>(matrices));
    work_on(device, [&] { banded::solve(diagonals, periodic, request); });
  } else {
    const auto& factors = nb::cast<const banded::Factors&>(matrices);
    work_on(device, [&] { factors.solve(request); });
  }
}

/// For solutions that have the shape and the type of `rhs`. Returns None if it declines.
nb::object solve_directly(const nb::tuple& given, nb::handle rhs, nb::handle out, nb::handle axis_given, bool periodic,
                          int threads) {
  SolveArguments arguments(Device::cpu({.threads = threads}));
  const std::optional<banded::Array> sides = arguments.on_host(rhs, "rhs");
  std::int64_t axis = 0;
  if (!sides || !nb::try_cast(axis_given, axis, false) || axis >= std::ssize(sides->shape) ||
      axis < -std::ssize(sides->shape)) {
    return nb::none();
  }
  axis += axis < 0 ? std::ssize(sides->shape) : 0;
  std::vector<banded::Array> diagonals;
  diagonals.reserve(given.size());
  for (const nb::handle value : given) {
    const auto diagonal = arguments.on_host(value, banded::diagonal_name(diagonals.size(), given.size()));
    if (!diagonal || (diagonal->type.is_complex && !sides->type.is_complex) ||
        (!diagonal->shape.empty() && diagonal->type.part != sides->type.part)) {
      return nb::none();
    }
    diagonals.push_back(*diagonal);
  }
  if (!banded::have_fitting_shapes(diagonals, periodic, {*sides, *sides, static_cast<std::size_t>(axis)})) {
    return nb::none();
  }
  nb::object result = out.is_none() ? call_numpy(from_numpy.empty_like, {rhs.ptr()}) : nb::borrow(out);
  const std::optional<banded::Array> x = arguments.on_host(result, "out", PyBUF_RECORDS);
  if (!x || x->type != sides->type || x->shape != sides->shape) {
    return nb::none();
  }
  work_on_host(banded::count_of(x->shape), [&] {
    banded::solve(diagonals, periodic,
                  {.rhs = *sides, .x = *x, .axis = static_cast<std::size_t>(axis), .is_x_new = out.is_none()});
  });
  return result;
}

/// For one matrix and one contiguous right-hand side. Returns None if it declines.
nb::object solve_line(const banded::Factors& factors, const Device& host, nb::handle rhs, nb::handle out) {
  const PlainBuffer side(rhs, PyBUF_RECORDS_RO);
  const std::size_t rows = side.line_length();
  if (!factors.takes_line(side.type(), rows)) {
    return nb::none();
  }
  nb::object result = out.is_none() ? empty_array(nb::int_(rows), side.type()) : nb::borrow(out);
  // To describe a new array would only cost time.
  const PlainBuffer x(result, out.is_none() ? PyBUF_WRITABLE : PyBUF_RECORDS);
  if (!out.is_none() && (x.line_length() != rows || x.type() != side.type() ||
                         (x.data() != side.data() && std::abs(x.data() - side.data()) < x.bytes()))) {
    return nb::none();
  }
  work_on_host(rows, [&] { factors.solve_line(host, side.type(), side.data(), x.data()); });
  return result;
}

banded::Factors* new_factors(const Device& device, const nb::tuple& given, bool periodic, const nb::tuple& lengths,
                             std::size_t axis, bool is_single) {
  SolveArguments arguments(device);
  const std::vector<banded::Array> diagonals = arguments.take_diagonals(given);
  Extents shape;
  for (const nb::handle length : lengths) {
    shape.push_back(nb::cast<std::int64_t>(length));
  }
  return work_on(device, [&] {
    return new banded::Factors(device, diagonals, periodic, shape, axis, is_single ? DType::f32 : DType::f64);
  });
}

nb::list download_diagonals(const banded::Factors& factors) {
  nb::list arrays;
  for (const banded::Array& diagonal : factors.diagonals()) {
    nb::list shape;
    for (const std::int64_t length : diagonal.shape) {
      shape.append(length);
    }
    const nb::object array = empty_array(shape, diagonal.type);
    const Elements elements(array, Device::cpu());
    const Span<std::byte> target = elements.bytes<std::byte>();
    work_on(diagonal.device, [&] { copy(diagonal.first<const std::byte>(target.size()), target); });
    arrays.append(array);
  }
  return arrays;
}

}  // namespace

void bind_tridiagonal(nb::module_& module) {
  const nb::module_ package = nb::module_::import_("numpy");
  const auto kept = [](nb::object object) { return object.release().ptr(); };
  const auto dtype = [&](const char* name) { return kept(package.attr("dtype")(name)); };
  from_numpy = {.array_type = reinterpret_cast<PyTypeObject*>(kept(package.attr("ndarray"))),
                .empty = kept(package.attr("empty")),
                .empty_like = kept(package.attr("empty_like")),
                .dtypes = {dtype("float32"), dtype("float64"), dtype("complex64"), dtype("complex128")}};
  const nb::arg any;
  module.def("solve_banded", solve_banded, any, any, any, any, any, nb::arg().none(), any, any, any);
  module.def("solve_directly", solve_directly, any, nb::arg().none(), nb::arg().none(), nb::arg().none(), any, any);
  nb::class_<banded::Factors>(module, "Factors")
      .def_static("of", new_factors)
      .def("solve_line", solve_line, any, nb::arg().none(), nb::arg().none())
      .def("diagonals", download_diagonals);
}

}  // namespace warpdice::python
