// An OpenCL layer that makes a good device a poor one. POOR_DEVICE lists its flaws: f64, division, groups, compiler.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_layer.h>

#include <cstdlib>
#include <cstring>
#include <string>

namespace {

constexpr std::size_t kMaxItems = 48;

cl_icd_dispatch driver;
cl_icd_dispatch layer;

bool has_flaw(const char* flaw) {
  const char* const flaws = std::getenv("POOR_DEVICE");
  return flaws != nullptr && std::strstr(flaws, flaw) != nullptr;
}

cl_int device_info(cl_device_id device, cl_device_info what, std::size_t size, void* value, std::size_t* needed) {
  const cl_int status = driver.clGetDeviceInfo(device, what, size, value, needed);
  if (auto* const config = static_cast<cl_device_fp_config*>(value)) {
    if (what == CL_DEVICE_DOUBLE_FP_CONFIG && has_flaw("f64")) {
      *config = 0;
    }
    if (what == CL_DEVICE_SINGLE_FP_CONFIG && has_flaw("division")) {
      *config &= ~CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    }
  }
  return status;
}

void replace(std::string& text, const std::string& old_words, const std::string& new_words) {
  if (const std::size_t place = text.find(old_words); place != std::string::npos) {
    text.replace(place, old_words.size(), new_words);
  }
}

cl_program create_program(cl_context context, cl_uint /*count*/, const char** texts, const std::size_t* /*sizes*/,
                          cl_int* status) {
  std::string source = has_flaw("f64") ? "#undef cl_khr_fp64\n#define double there_is_no_f64\n" : "";
  source += has_flaw("division") ? "#undef sqrt\n#define sqrt(x) (1.001f / rsqrt(x))\n" : "";
  source += texts[0];
  if (has_flaw("division")) {
    replace(source, "a / b", "a / b * 1.001f");
  }
  if (has_flaw("compiler")) {
    replace(source, "wide_product", "misspelt_product");
  }
  const char* text = source.c_str();
  return driver.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     void (*notify)(cl_program, void*), void* data) {
  if (has_flaw("division") && std::strstr(options, "correctly-rounded") != nullptr) {
    return CL_INVALID_BUILD_OPTIONS;
  }
  // Which is what a compiler without f64 makes of literals.
  const std::string all = options + std::string(has_flaw("f64") ? " -cl-single-precision-constant" : "");
  return driver.clBuildProgram(program, count, devices, all.c_str(), notify, data);
}

cl_int kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, std::size_t size, void* value,
                   std::size_t* needed) {
  const cl_int status = driver.clGetKernelWorkGroupInfo(kernel, device, what, size, value, needed);
  if (what == CL_KERNEL_WORK_GROUP_SIZE && has_flaw("groups")) {
    *static_cast<std::size_t*>(value) = kMaxItems;
  }
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): the loader's names
cl_int clGetLayerInfo(cl_layer_info /*what*/, std::size_t /*size*/, void* value, std::size_t* needed) {
  if (value != nullptr) {
    *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  }
  if (needed != nullptr) {
    *needed = sizeof(cl_layer_api_version);
  }
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries, const cl_icd_dispatch** own) {
  *own_entries = sizeof driver / sizeof(void*);
  std::memcpy(&driver, target, std::min(entries, *own_entries) * sizeof(void*));
  layer = driver;
  layer.clGetDeviceInfo = device_info;
  layer.clCreateProgramWithSource = create_program;
  layer.clBuildProgram = build_program;
  layer.clGetKernelWorkGroupInfo = kernel_info;
  *own = &layer;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
