#include "runtime/opencl/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <vector>

#include "runtime/fail.hpp"
#include "runtime/fork.hpp"

namespace warpdice::runtime::opencl {
namespace {

using detail::OpenclContext;

template <class T>
T device_info(cl_device_id device, cl_device_info what) {
  return info<T>(cl().GetDeviceInfo, device, what);
}

std::string device_text(cl_device_id device, cl_device_info what) {
  return text_info(cl().GetDeviceInfo, device, what);
}

unsigned nvidia_capability(cl_device_id id) {
  if (device_text(id, CL_DEVICE_EXTENSIONS).find("cl_nv_device_attribute_query") == std::string::npos) {
    return 0;
  }
  return 10 * device_info<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
         device_info<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
}

DeviceInfo device_info_of(cl_device_id id) {
  auto* const platform = device_info<cl_platform_id>(id, CL_DEVICE_PLATFORM);
  const std::string name = device_text(id, CL_DEVICE_NAME);
  DeviceInfo gpu{
      .id = id,
      .description = fmt::format("{}, {}, {} compute units, {} MiB", name,
                                 text_info(cl().GetPlatformInfo, platform, cl_platform_info{CL_PLATFORM_NAME}),
                                 device_info<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
                                 device_info<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE) >> 20),
      .compiler =
          fmt::format("{}\n{}\n{}\n{}", name, device_text(id, CL_DEVICE_VERSION), device_text(id, CL_DRIVER_VERSION),
                      text_info(cl().GetPlatformInfo, platform, cl_platform_info{CL_PLATFORM_VERSION})),
      .nvidia_capability = nvidia_capability(id),
      .is_gpu = (device_info<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
      .has_own_memory = device_info<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE,
      .has_f64 = device_info<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
      .has_exact_division = (device_info<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
                             CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0};
  gpu.description += gpu.has_f64 ? "" : ", no f64";
  gpu.description += gpu.has_exact_division ? "" : ", no correctly rounded division";
  return gpu;
}

bool can_run_kernels(cl_device_id id) {
  const std::string version = device_text(id, CL_DEVICE_VERSION);
  return !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1") &&
         device_info<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE &&
         device_info<cl_bool>(id, CL_DEVICE_ENDIAN_LITTLE) != CL_FALSE;
}

/// A failure is an empty list: that is how OpenCL says that there are none.
template <class Handle, class Query, class... About>
std::vector<Handle> listed(Query query, About... about) {
  cl_uint count = 0;
  std::vector<Handle> handles(query(about..., 0, nullptr, &count) == CL_SUCCESS ? count : 0);
  return !handles.empty() && query(about..., count, handles.data(), nullptr) == CL_SUCCESS ? handles
                                                                                           : std::vector<Handle>();
}

struct Machine {
  std::vector<DeviceInfo> gpus;
  Census census;
  std::mutex mutex;
  std::list<OpenclContext> contexts;

  Machine() {
    if (!cl().is_loaded) {
      census.why_none = "no libOpenCL.so.1 of version 1.2 or later is installed";
      return;
    }
    note_driver_start();
    const auto platforms = listed<cl_platform_id>(cl().GetPlatformIDs);
    census.why_none = platforms.empty() ? "no OpenCL driver is installed" : "the drivers show no device of OpenCL 1.2";
    for (cl_platform_id platform : platforms) {
      add_devices_of(platform);
    }

    census.gpus = static_cast<int>(gpus.size());
  }

  /// One broken driver must not hide the others' devices.
  void add_devices_of(cl_platform_id platform) try {
    for (cl_device_id id : listed<cl_device_id>(cl().GetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL})) {
      if (can_run_kernels(id)) {
        // In the drivers' order, but with GPUs first, and of those, the ones with their own memory.
        const auto rank = [](const DeviceInfo& gpu) { return std::pair(gpu.is_gpu, gpu.has_own_memory); };
        const DeviceInfo gpu = device_info_of(id);
        gpus.insert(std::ranges::upper_bound(gpus, rank(gpu), std::greater{}, rank), gpu);
      }
    }
  } catch (const DeviceError& error) {
    census.why_none = error.what();
  }

  /// That of the whole device, for a part of one.
  [[nodiscard]] int index_of(cl_device_id id) const {
    if (const auto found = std::ranges::find(gpus, id, &DeviceInfo::id); found != gpus.end()) {
      return static_cast<int>(found - gpus.begin());
    }
    auto* const whole = can_run_kernels(id) ? device_info<cl_device_id>(id, CL_DEVICE_PARENT_DEVICE) : nullptr;
    if (whole == nullptr) {
      fail<DeviceError>("opencl: the queue's device must have OpenCL 1.2 and a compiler");
    }
    return index_of(whole);
  }
};

Machine& machine() {
  // Never destroyed: a static Buffer may be released after this file's statics are gone.
  static auto* const instance = new Machine;
  return *instance;
}

}  // namespace

const Census& census() { return machine().census; }

std::string describe(int index) { return machine().gpus.at(static_cast<std::size_t>(index)).description; }

std::optional<int> best_gpu() {
  const std::vector<DeviceInfo>& gpus = machine().gpus;
  const auto best = std::ranges::find_if(gpus, [](const DeviceInfo& gpu) {
    return gpu.is_gpu && gpu.has_own_memory && gpu.has_f64 && gpu.has_exact_division;
  });
  return best == gpus.end() ? std::nullopt : std::optional(static_cast<int>(best - gpus.begin()));
}

cl_command_queue create_queue(const OpenclContext& context) {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = cl().CreateCommandQueue(context.context, context.gpu.id, 0, &status);
  check(status, "creating a queue");
  return queue;
}

cl_command_queue own_queue(int index) {
  const std::scoped_lock lock(machine().mutex);
  const DeviceInfo& gpu = machine().gpus.at(static_cast<std::size_t>(index));
  for (OpenclContext& known : machine().contexts) {
    if (known.gpu.id == gpu.id && known.own_queue != nullptr) {
      return known.own_queue;
    }
  }
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(device_info<cl_platform_id>(gpu.id, CL_DEVICE_PLATFORM)), 0};
  cl_int status = CL_SUCCESS;
  cl_context created = cl().CreateContext(properties, 1, &gpu.id, nullptr, nullptr, &status);
  check(status, "creating a context");
  OpenclContext& context = machine().contexts.emplace_back();
  context.context = created;
  context.gpu = gpu;
  context.own_queue = create_queue(context);
  return context.own_queue;
}

Binding bind(cl_command_queue queue) {
  const auto ask = [&]<class T>(T, cl_command_queue_info what) {
    return info<T>(cl().GetCommandQueueInfo, queue, what);
  };
  if ((ask(cl_command_queue_properties{}, CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    fail("opencl: the queue must run its work in order, got one that may not");
  }
  cl_context given = ask(cl_context{}, CL_QUEUE_CONTEXT);
  cl_device_id id = ask(cl_device_id{}, CL_QUEUE_DEVICE);
  const std::scoped_lock lock(machine().mutex);
  const int index = machine().index_of(id);
  for (OpenclContext& known : machine().contexts) {
    if (known.context == given && known.gpu.id == id) {
      return {index, &known};
    }
  }
  DeviceInfo gpu = device_info_of(id);
  check(cl().RetainContext(given), "keeping the context");
  OpenclContext& context = machine().contexts.emplace_back();
  context.context = given;
  context.gpu = std::move(gpu);
  return {index, &context};
}

OpenclContext& context_of(const Device& device) {
  if (device.backend() != Backend::opencl) {
    fail("opencl: the device must be an OpenCL one, got {}", device.name());
  }
  check_driver(device);
  return *opencl_context_of(device);
}

}  // namespace warpdice::runtime::opencl
