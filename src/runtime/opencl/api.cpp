#include "runtime/opencl/api.hpp"

#include <dlfcn.h>

#include "runtime/fail.hpp"

namespace warpdice::runtime::opencl {
namespace {

Api load() {
  Api api;
  void* const library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  api.is_loaded = library != nullptr;
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = api.is_loaded ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
    api.is_loaded = function != nullptr;
  };
#define WARPDICE_FIND(name) find(api.name, "cl" #name);
  WARPDICE_OPENCL_FUNCTIONS(WARPDICE_FIND)
#undef WARPDICE_FIND
  return api;
}

}  // namespace

const Api& cl() {
  static const Api api = load();
  return api;
}

std::string error_name(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "out of memory";
    case CL_OUT_OF_RESOURCES:
      return "out of resources on the device";
    case CL_OUT_OF_HOST_MEMORY:
      return "out of host memory";
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_INVALID_BUFFER_SIZE:
      return "the device allows no buffer of this size";
    case CL_MEM_COPY_OVERLAP:
      return "the two ranges overlap";
    default:
      return fmt::format("error {} of CL/cl.h", status);
  }
}

void check(cl_int status, std::string_view doing) {
  if (status != CL_SUCCESS) {
    fail<DeviceError>("opencl: {} failed: {}", doing, error_name(status));
  }
}

}  // namespace warpdice::runtime::opencl
