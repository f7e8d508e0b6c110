// OpenCL 1.2's functions, from the system's loader at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <string>
#include <string_view>

namespace warpdice::runtime::opencl {

// clang-format off
#define WARPDICE_OPENCL_FUNCTIONS(EACH)                                                                              \
  EACH(BuildProgram) EACH(CreateBuffer) EACH(CreateCommandQueue) EACH(CreateContext) EACH(CreateKernel)              \
  EACH(CreateProgramWithBinary) EACH(CreateProgramWithSource) EACH(EnqueueCopyBuffer) EACH(EnqueueFillBuffer)        \
  EACH(EnqueueMapBuffer) EACH(EnqueueNDRangeKernel) EACH(EnqueueReadBuffer) EACH(EnqueueUnmapMemObject)              \
  EACH(EnqueueWriteBuffer) EACH(Finish) EACH(Flush) EACH(GetCommandQueueInfo) EACH(GetDeviceIDs) EACH(GetDeviceInfo) \
  EACH(GetKernelWorkGroupInfo) EACH(GetMemObjectInfo) EACH(GetPlatformIDs) EACH(GetPlatformInfo)                     \
  EACH(GetProgramBuildInfo) EACH(GetProgramInfo) EACH(ReleaseCommandQueue) EACH(ReleaseMemObject)                    \
  EACH(ReleaseProgram) EACH(RetainContext) EACH(RetainMemObject) EACH(SetKernelArg)
// clang-format on

struct Api {
  bool is_loaded = false;
#define WARPDICE_MEMBER(name) decltype(&::cl##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WARPDICE_OPENCL_FUNCTIONS(WARPDICE_MEMBER)
#undef WARPDICE_MEMBER
};

const Api& cl();

std::string error_name(cl_int status);

/// Throws DeviceError unless the call succeeded.
void check(cl_int status, std::string_view doing);

/// One answer of a clGet...Info function. `about` are its arguments before the size.
template <class T, class Query, class... About>
T info(Query query, About... about) {
  constexpr std::string_view kDoing = "asking about an object";
  T value{};
  if constexpr (requires { value.resize(0); }) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be handles
    constexpr std::size_t kEach = sizeof(typename T::value_type);
    std::size_t bytes = 0;
    check(query(about..., 0, nullptr, &bytes), kDoing);
    value.resize(bytes / kEach);
    check(query(about..., bytes, static_cast<void*>(value.data()), nullptr), kDoing);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a handle
    check(query(about..., sizeof value, static_cast<void*>(&value), nullptr), kDoing);
  }
  return value;
}

template <class Query, class... About>
std::string text_info(Query query, About... about) {
  const auto text = info<std::string>(query, about...);
  return text.substr(0, text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
}

}  // namespace warpdice::runtime::opencl
