// What makes the package's generators NumPy's too: a bit generator, and a base class.
#include <algorithm>

#include "bindings.hpp"
#include "shared_generator.hpp"

namespace warpdice::python {
namespace {

/// The start of bitgen_t, as NumPy's C API documents it.
struct BitGeneratorInterface {
  void* state;
  std::uint64_t (*next_uint64)(void*);
  std::uint32_t (*next_uint32)(void*);
  double (*next_double)(void*);
  std::uint64_t (*next_raw)(void*);
};

template <class Word>
Word next_word(void* state) {
  return static_cast<SharedGenerator*>(state)->next<Word>();
}

double next_double(void* state) { return static_cast<double>(next_word<std::uint64_t>(state) >> 11) * 0x1p-53; }

void serve_capsule(SharedGenerator& generator, const nb::capsule& capsule) {
  *static_cast<BitGeneratorInterface*>(capsule.data("BitGenerator")) = {.state = &generator,
                                                                        .next_uint64 = next_word<std::uint64_t>,
                                                                        .next_uint32 = next_word<std::uint32_t>,
                                                                        .next_double = next_double,
                                                                        .next_raw = next_word<std::uint64_t>};
}

/// Stored pickles of protocols 0 and 1 make their Generator with object.__new__, which Python refuses for an ordinary
/// subclass of NumPy's. This subclass allows it. Its part of such an object is all zeros until reset_numpy_base().
nb::object subclass_of(nb::handle numpy_generator) {
  PyType_Slot slots[] = {{Py_tp_new, PyType_GetSlot(&PyBaseObject_Type, Py_tp_new)}, {0, nullptr}};
  PyType_Spec spec{"warpdice._core.NumpyBase", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  PyObject* const type = PyType_FromSpecWithBases(&spec, numpy_generator.ptr());
  if (type == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(type);
}

/// Swaps NumPy's fields with those of a blank object from its own constructor, which then releases the old ones.
void reset_numpy_base(nb::handle numpy_generator, nb::handle self) {
  auto* const type = reinterpret_cast<PyTypeObject*>(numpy_generator.ptr());
  if (!PyObject_TypeCheck(self.ptr(), type)) {
    throw nb::type_error("it must be a Generator");
  }
  const nb::object blank = numpy_generator.attr("__new__")(numpy_generator);
  const auto fields = [](nb::handle object) { return reinterpret_cast<char*>(object.ptr()) + sizeof(PyObject); };
  const auto size = nb::cast<std::size_t>(numpy_generator.attr("__basicsize__"));
  std::swap_ranges(fields(self), reinterpret_cast<char*>(self.ptr()) + size, fields(blank));
}

}  // namespace

void bind_numpy(nb::module_& module) {
  const nb::handle numpy_generator = nb::object(nb::module_::import_("numpy.random").attr("Generator")).release();
  module.attr("NumpyBase") = subclass_of(numpy_generator);
  module.def("reset_numpy_base", [=](nb::handle self) { reset_numpy_base(numpy_generator, self); });
  module.def("serve_capsule", serve_capsule);
}

}  // namespace warpdice::python
