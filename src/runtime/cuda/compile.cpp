#include "runtime/cuda/compile.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <filesystem>
#include <iterator>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>
#include <vector>

#include "runtime/compilation/disk_cache.hpp"
#include "runtime/compilation/kernel_source.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/launch.hpp"
#include "runtime/fail.hpp"
#include "runtime/trace.hpp"

namespace warpdice::runtime::cuda {
namespace {

/// NVRTC loads a second library by name alone. Version 13.0 from PyPI does not look for it in its own folder.
void open_builtins(void* library) {
  const auto version_of = WARPDICE_FROM(library, nvrtcVersion);
  int major = 0;
  int minor = 0;
  Dl_info info{};
  if (version_of(&major, &minor) == NVRTC_SUCCESS && dladdr(reinterpret_cast<void*>(version_of), &info) != 0) {
    const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    dlopen(std::filesystem::path(info.dli_fname).replace_filename(name).c_str(), RTLD_NOW);
  }
}

/// That of the runtime's major version, whose machine code the driver is known to take.
void* open_compiler() {
  const std::string name = fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000);
  for (const char* const folder : {"", WARPDICE_CUDA_LIBRARIES "/", "/usr/local/cuda/lib64/"}) {
    if (void* const library = dlopen((folder + name).c_str(), RTLD_NOW)) {
      open_builtins(library);
      return library;
    }
  }
  return nullptr;
}

/// Null if the driver will not take it.
CUfunction load(const std::optional<std::string>& machine_code, const char* name) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  if (machine_code && WARPDICE_FROM(driver(), cuModuleLoadData)(&module, machine_code->data()) == CUDA_SUCCESS) {
    WARPDICE_FROM(driver(), cuModuleGetFunction)(&function, module, name);
  }
  return function;
}

}  // namespace

std::optional<std::string> compile_for(int capability, std::string_view file, const std::string& defines) {
  const std::string source = kernel_source(file);
  static void* const library = open_compiler();
  nvrtcProgram program = nullptr;
  if (library == nullptr || WARPDICE_FROM(library, nvrtcCreateProgram)(&program, source.c_str(), "kernel.cu", 0,
                                                                       nullptr, nullptr) != NVRTC_SUCCESS) {
    return std::nullopt;
  }
  std::istringstream words(fmt::format("-std=c++20 -default-device -w -arch=sm_{} {}", capability, defines));
  const std::vector<std::string> each(std::istream_iterator<std::string>(words), {});
  std::vector<const char*> pointers;
  pointers.reserve(each.size());
  for (const std::string& option : each) {
    pointers.push_back(option.c_str());
  }
  const nvrtcResult status =
      WARPDICE_FROM(library, nvrtcCompileProgram)(program, static_cast<int>(pointers.size()), pointers.data());
  const bool compiled = status == NVRTC_SUCCESS;
  std::size_t size = 0;
  (compiled ? WARPDICE_FROM(library, nvrtcGetCUBINSize) : WARPDICE_FROM(library, nvrtcGetProgramLogSize))(program,
                                                                                                          &size);
  std::string result(size, '\0');
  (compiled ? WARPDICE_FROM(library, nvrtcGetCUBIN) : WARPDICE_FROM(library, nvrtcGetProgramLog))(program,
                                                                                                  result.data());
  WARPDICE_FROM(library, nvrtcDestroyProgram)(&program);
  if (status == NVRTC_ERROR_COMPILATION) {
    fail<DeviceError>("NVRTC could not compile {} with '{}'. Its log:\n{}", file, defines, result.c_str());
  }
  return compiled ? std::optional(result) : std::nullopt;
}

const CompiledKernel* CompiledKernel::find(const Device& device, std::string_view file, const char* name,
                                           const std::string& defines, bool may_compile) {
  static std::mutex mutex;
  static std::map<std::string, CompiledKernel> known;
  const std::scoped_lock lock(mutex);
  CompiledKernel& kernel = known[fmt::format("{} {} {} {}", device.index(), file, name, defines)];
  if (kernel.function_ != nullptr) {
    return &kernel;
  }
  const CurrentDevice current(device);
  const int capability = 10 * attribute_of(device, cudaDevAttrComputeCapabilityMajor) +
                         attribute_of(device, cudaDevAttrComputeCapabilityMinor);
  const std::string recipe =
      fmt::format("CUDA {} for {}\n{}\n{}", CUDART_VERSION, capability, defines, kernel_source(file));
  kernel.function_ = load(load_cached(recipe), name);
  const char* outcome = kernel.function_ != nullptr ? "load cached" : "none cached of";
  if (kernel.function_ == nullptr && may_compile) {
    const std::optional<std::string> machine_code = compile_for(capability, file, defines);
    kernel.function_ = load(machine_code, name);
    outcome = kernel.function_ != nullptr ? "build" : "no compiler for";
    if (machine_code) {
      store_cached(recipe, *machine_code);
    }
  }
  trace(fmt::format("{}: {} {} {}", device.name(), outcome, file, defines));
  return kernel.function_ != nullptr ? &kernel : nullptr;
}

void CompiledKernel::launch(const Device& device, std::string_view operation, std::uint64_t blocks, unsigned threads,
                            void** arguments, std::size_t shared_bytes) const {
  static const auto launch_kernel = WARPDICE_FROM(driver(), cuLaunchKernel);
  if (tracing()) {
    int registers = 0;
    WARPDICE_FROM(driver(), cuFuncGetAttribute)(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function_);
    trace(fmt::format("{}: launch {}: {} blocks of {} threads, {} registers", device.name(), operation, blocks, threads,
                      registers));
  }
  const CurrentDevice current(device);
  const CUresult status = launch_kernel(function_, static_cast<unsigned>(blocks), 1, 1, threads, 1, 1,
                                        static_cast<unsigned>(shared_bytes), device.cuda_stream(), arguments, nullptr);
  if (status != CUDA_SUCCESS) {
    fail<DeviceError>("cuda: launching a kernel failed: error {} of the driver", static_cast<int>(status));
  }
}

}  // namespace warpdice::runtime::cuda
