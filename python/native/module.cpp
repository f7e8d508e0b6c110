// The module itself: errors and devices.
#include <nanobind/stl/string.h>

#include <cstring>

#include "calls.hpp"
#include "warpdice/error.hpp"
#include "warpdice/version.hpp"

namespace warpdice::python {
namespace {

/// They live as long as the process.
PyObject* error_type = nullptr;
PyObject* device_error_type = nullptr;

/// A message may quote a file's bytes, which need not be UTF-8.
void set_error(PyObject* type, const Error& error) {
  const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
  PyErr_SetObject(type, nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "replace")).ptr());
}

void bind_errors(nb::module_& module) {
  error_type = PyErr_NewExceptionWithDoc("warpdice.Error", "A failure that is not the arguments' fault.",
                                         PyExc_RuntimeError, nullptr);
  device_error_type = PyErr_NewExceptionWithDoc(
      "warpdice.DeviceError", "A device is missing, is out of memory or has failed.", error_type, nullptr);
  module.attr("Error") = nb::handle(error_type);
  module.attr("DeviceError") = nb::handle(device_error_type);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InvalidArgument& error) {
      set_error(PyExc_ValueError, error);
    } catch (const DeviceError& error) {
      set_error(device_error_type, error);
    } catch (const Error& error) {
      set_error(error_type, error);
    }
  });
}

Device open_device(const std::string& name, int threads) {
  const Device host = Device::cpu({.threads = threads});
  const Device device = without_gil([&] { return Device::named(name); });
  return device.backend() == Backend::cpu ? host : device;
}

void bind_devices(nb::module_& module) {
  nb::class_<Device>(module, "Device")
      .def_static("named", open_device)
      .def_static("cuda",
                  [](int index, std::uintptr_t stream) {
                    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how Python's libraries give their streams
                    return Device::cuda(index, reinterpret_cast<CUstream_st*>(stream));
                  })
      .def_prop_ro("name", &Device::name)
      .def_prop_ro("index", &Device::index)
      .def_prop_ro("is_cpu", [](const Device& device) { return device.backend() == Backend::cpu; })
      .def_prop_ro("is_cuda", [](const Device& device) { return device.backend() == Backend::cuda; })
      .def("synchronize", [](const Device& device) { work_on(device, [&] { device.synchronize(); }); });
  module.def("devices", [] {
    nb::dict devices;
    for (const DeviceInfo& device : without_gil(list_devices)) {
      if (device.available) {
        devices[device.name.c_str()] = device.description;
      }
    }
    return devices;
  });
}

}  // namespace
}  // namespace warpdice::python

NB_MODULE(_core, module) {
  using namespace warpdice::python;
  // Objects that a program still holds at its exit are no leaks.
  nb::set_leak_warnings(false);
  module.attr("version") = WARPDICE_VERSION;
  bind_process(module);
  bind_errors(module);
  bind_devices(module);
  bind_memory(module);
  bind_random(module);
  bind_numpy(module);
  bind_selection(module);
  bind_small_draws(module);
  bind_tensors(module);
  bind_tridiagonal(module);
  bind_life(module);
  bind_pricing(module);
  bind_black(module);
  bind_calibration(module);
  bind_plan(module);
  bind_torch(module);
  bind_xla(module);
}
