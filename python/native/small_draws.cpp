// The short way for calls with plain numbers and a small size, whose time would otherwise go to checks and dispatch.
// It declines all else, bad arguments included, and the general way then serves the call or explains the error.
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "bindings.hpp"
#include "random/cpu/few.hpp"
#include "random/parameters.hpp"
#include "shared_generator.hpp"
#include "warpdice/error.hpp"

namespace warpdice::python {
namespace {

using random::Number;
using random::cpu::FewJob;

/// The GIL is held throughout, so a call must be brief.
constexpr unsigned kMaxCount = 1024;

/// These live as long as the process.
struct {
  PyObject *empty, *f64, *i64;
  PyTypeObject* i64_scalar;
} numpy;

bool read_integer(PyObject* object, std::int64_t& number) {
  if (!PyLong_CheckExact(object) && Py_TYPE(object) != numpy.i64_scalar) {
    return false;
  }
  int overflow = 0;
  number = PyLong_AsLongLongAndOverflow(object, &overflow);
  return overflow == 0;
}

bool read_real(PyObject* object, double& number) {
  if (PyFloat_Check(object)) {
    number = random::rounded<double>(PyFloat_AsDouble(object));
    return true;
  }
  constexpr std::int64_t kMaxExact = std::int64_t{1} << 53;
  std::int64_t integer = 0;
  const bool is_exact = read_integer(object, integer) && integer >= -kMaxExact && integer <= kMaxExact;
  number = static_cast<double>(integer);
  return is_exact;
}

/// Returns 0 unless it is a small size.
unsigned count_of(PyObject* size) {
  const bool is_tuple = PyTuple_CheckExact(size);
  std::int64_t count = 1;
  for (Py_ssize_t axis = 0; axis < (is_tuple ? PyTuple_Size(size) : 1); ++axis) {
    std::int64_t side = 0;
    if (!read_integer(is_tuple ? PyTuple_GetItem(size, axis) : size, side) || side < 0 || side > kMaxCount ||
        count * side > kMaxCount) {
      return 0;
    }
    count *= side;
  }
  return static_cast<unsigned>(count);
}

/// Draws from one distribution. A value depends only on its index and its parameters, so when a loop keeps asking for
/// the same, the next values are made in advance with SIMD. The GIL guards them.
class Drawer {
 public:
  /// Null stands for Integers.
  explicit Drawer(const random::DistributionInfo* info) : info_(info) {}

  /// The arguments are a SharedGenerator, whether it is on the CPU, the size and the parameters.
  PyObject* call(PyObject* const* arguments, Py_ssize_t argument_count) {
    const std::size_t parameters = info_ != nullptr ? info_->parameters.size() : 3;
    if (static_cast<std::size_t>(argument_count) != 3 + parameters) {
      throw nb::type_error("the number of parameters is wrong");
    }
    PyObject* const size = arguments[2];
    FewJob job{.sampler = info_ != nullptr ? info_->sampler.number : random::kIntegersSampler,
               .parameters = {},
               .first = {},
               .count = size == Py_None ? 1 : count_of(size),
               .out = nullptr};
    if (job.count == 0 || (size != Py_None && arguments[1] != Py_True)) {
      Py_RETURN_NONE;
    }
    for (std::size_t k = 0; k < parameters; ++k) {
      Number& number = job.parameters[k];
      if (!(info_ != nullptr ? read_real(arguments[3 + k], number.f64) : read_integer(arguments[3 + k], number.i64))) {
        Py_RETURN_NONE;
      }
    }
    auto& generator = nb::cast<SharedGenerator&>(nb::handle(arguments[0]));
    return size == Py_None ? one_value(generator, job) : new_array(generator, job, size);
  }

 private:
  static constexpr unsigned kAhead = 256;
  /// So many values in a row make a loop likely, and bound the work that is wasted if it ends.
  static constexpr unsigned kMinStreak = 32;
  /// With more draws of other kinds between two calls, too few of the values in advance would be used.
  static constexpr std::uint64_t kMaxGap = 8;

  [[nodiscard]] bool gives_integers() const { return info_ == nullptr || info_->sampler.is_integer; }

  PyObject* one_value(SharedGenerator& generator, FewJob& job) {
    Number value{};
    job.out = &value;
    if (!draw_next(generator, job)) {
      Py_RETURN_NONE;
    }
    return gives_integers() ? PyLong_FromLongLong(value.i64) : PyFloat_FromDouble(value.f64);
  }

  PyObject* new_array(SharedGenerator& generator, FewJob& job, PyObject* size) {
    PyObject* const arguments[] = {size, gives_integers() ? numpy.i64 : numpy.f64};
    nb::object array = nb::steal(PyObject_Vectorcall(numpy.empty, arguments, 2, nullptr));
    Py_buffer buffer;
    if (!array.is_valid() || PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) {
      return nullptr;
    }
    job.out = static_cast<Number*>(buffer.buf);
    PyBuffer_Release(&buffer);
    if (!draw_next(generator, job)) {
      Py_RETURN_NONE;
    }
    return array.release().ptr();
  }

  bool draw_next(SharedGenerator& generator, FewJob& job) {
    if (generator.offset() > ~std::uint64_t{0} - kMaxCount - kAhead) {
      return false;
    }
    job.first = {generator.seed(), generator.stream(), generator.reserve(job.count)};
    const bool is_drawn =
        take_from_ahead(job) || (job.count < random::cpu::kMaxFew && random::cpu::draw_few_in(isa_, job)) || fill(job);
    if (!is_drawn) {
      generator.give_back(job.first.index, job.count);
    }
    return is_drawn;
  }

  bool take_from_ahead(const FewJob& job) {
    using Bits = std::array<std::uint64_t, random::kMaxParameters>;
    const bool is_repeat = job.first.seed == last_.first.seed && job.first.stream == last_.first.stream &&
                           __builtin_bit_cast(Bits, job.parameters) == __builtin_bit_cast(Bits, last_.parameters) &&
                           job.first.index - (last_.first.index + last_.count) <= kMaxGap;
    streak_ = is_repeat ? streak_ + last_.count : 0;
    last_ = job;
    if (!is_repeat) {
      ahead_end_ = 0;
    }
    if (streak_ < kMinStreak || job.count > kAhead / 4) {
      return false;
    }
    if (job.first.index + job.count > ahead_end_) {
      ahead_.resize(kAhead);
      FewJob larger = job;
      larger.count = kAhead;
      larger.out = ahead_.data();
      if (!fill(larger)) {
        return false;
      }
      ahead_end_ = job.first.index + kAhead;
    }
    std::copy_n(ahead_.end() - static_cast<std::ptrdiff_t>(ahead_end_ - job.first.index), job.count, job.out);
    return true;
  }

  [[nodiscard]] Distribution distribution_of(const FewJob& job) const {
    const auto& [first, second, third, fourth] = job.parameters;
    if (info_ == nullptr) {
      return Integers{first.i64, second.i64, third.i64 != 0};
    }
    const Parameter parameters[] = {first.f64, second.f64, third.f64, fourth.f64};
    return {info_->id, std::span(parameters).first(info_->parameters.size())};
  }

  [[nodiscard]] bool fill(const FewJob& job) const {
    try {
      warpdice::fill({device_, job.out, gives_integers() ? DType::i64 : DType::f64, {job.count}}, distribution_of(job),
                     {.seed = {job.first.seed}, .stream = {job.first.stream}, .offset = job.first.index});
      return true;
    } catch (const InvalidArgument&) {
      return false;
    }
  }

  const random::DistributionInfo* info_;
  Device device_ = Device::cpu({.threads = 1});
  Isa isa_ = device_.isa();
  FewJob last_{};
  std::uint64_t streak_ = 0;
  /// The values of last_'s parameters before this index, or none if it is 0.
  std::uint64_t ahead_end_ = 0;
  std::vector<Number> ahead_;
};

PyObject* call_drawer(PyObject* capsule, PyObject* const* arguments, Py_ssize_t count) {
  try {
    return static_cast<Drawer*>(PyCapsule_GetPointer(capsule, nullptr))->call(arguments, count);
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
    return nullptr;
  }
}

/// A bare CPython function, since nanobind's dispatch would take as long as a draw.
nb::object small_draws_of(std::string_view name) {
  static PyMethodDef definition{"draw", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call_drawer)),
                                METH_FASTCALL, nullptr};
  const random::DistributionInfo* const info = random::find_distribution(name);
  if (info == nullptr && name != "integers") {
    throw nb::value_error("there is no such distribution");
  }
  const nb::capsule drawer(new Drawer(info), [](void* own) noexcept { delete static_cast<Drawer*>(own); });
  return nb::steal(PyCFunction_New(&definition, drawer.ptr()));
}

}  // namespace

void bind_small_draws(nb::module_& module) {
  const nb::module_ package = nb::module_::import_("numpy");
  numpy.empty = nb::object(package.attr("empty")).release().ptr();
  numpy.f64 = package.attr("dtype")("float64").release().ptr();
  numpy.i64 = package.attr("dtype")("int64").release().ptr();
  numpy.i64_scalar = reinterpret_cast<PyTypeObject*>(nb::object(package.attr("int64")).release().ptr());
  module.def("small_draws_of", small_draws_of);
}

}  // namespace warpdice::python
