#include "warpdice/device.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <charconv>

#include "runtime/cpu/cpu.hpp"
#include "runtime/fail.hpp"
#include "runtime/fork.hpp"
#include "runtime/gpus.hpp"
#include "runtime/opencl/opencl.hpp"

namespace warpdice {
namespace {

constexpr int kMaxThreads = 4096;

struct GpuBackend {
  std::string_view name;
  const runtime::Gpus& (*gpus)();
  Device (*open)(int index);
};

constexpr GpuBackend kCuda{"cuda", runtime::cuda_gpus, [](int index) { return Device::cuda(index); }};
constexpr GpuBackend kOpencl{"opencl", runtime::opencl_gpus, [](int index) { return Device::opencl(index); }};

const runtime::Census& census_of(const GpuBackend& backend) {
  static const runtime::Census lost{.gpus = 0, .why_none = runtime::kLostDrivers};
  return runtime::has_lost_drivers() ? lost : backend.gpus().census();
}

void check_exists(const GpuBackend& backend, int index) {
  const runtime::Census& census = census_of(backend);
  if (census.gpus == 0) {
    fail<DeviceError>("{} is not available: {}", backend.name, census.why_none);
  }
  if (index < 0 || index >= census.gpus) {
    fail<DeviceError>("{0}:{1} does not exist: the last GPU here is {0}:{2}", backend.name, index, census.gpus - 1);
  }
}

/// From "NAME" or "NAME:N".
std::optional<int> index_in(std::string_view text, std::string_view name) {
  if (text == name) {
    return 0;
  }
  if (!text.starts_with(name) || text[name.size()] != ':') {
    return std::nullopt;
  }
  int index = 0;
  const auto [end, error] = std::from_chars(text.begin() + name.size() + 1, text.end(), index);
  return error == std::errc{} && end == text.end() && index >= 0 ? std::optional(index) : std::nullopt;
}

}  // namespace

Device Device::cpu(CpuOptions options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    fail("cpu: threads must be from 1 to {}, or 0 for the default, got {}", kMaxThreads, options.threads);
  }
  Device device;
  device.isa_ = std::min(options.isa_limit, runtime::cpu::widest_isa());
  device.threads_ = options.threads == 0 ? omp_get_max_threads() : options.threads;
  return device;
}

Device Device::cuda(int index, CUstream_st* stream) {
  check_exists(kCuda, index);
  Device device;
  device.backend_ = Backend::cuda;
  device.index_ = index;
  device.stream_ = stream;
  return device;
}

Device Device::opencl(int index) {
  check_exists(kOpencl, index);
  return opencl(runtime::opencl::own_queue(index));
}

Device Device::opencl(_cl_command_queue* queue) {
  check_exists(kOpencl, 0);
  if (queue == nullptr) {
    fail("opencl: the queue must not be null");
  }
  const runtime::opencl::Binding binding = runtime::opencl::bind(queue);
  Device device;
  device.backend_ = Backend::opencl;
  device.index_ = binding.index;
  device.context_ = binding.context;
  device.queue_ = queue;
  return device;
}

Device Device::best() {
  const auto choose = [] {
    for (int index = 0; index < census_of(kCuda).gpus; ++index) {
      if (kCuda.gpus().can_run_kernels(cuda(index))) {
        return cuda(index);
      }
    }
    const std::optional<int> index = census_of(kOpencl).gpus > 0 ? runtime::opencl::best_gpu() : std::nullopt;
    try {
      return index ? opencl(*index) : cpu();
    } catch (const DeviceError&) {
      // A driver may list a GPU on which it cannot create a context.
      return cpu();
    }
  };
  Device device = choose();
  device.is_automatic_ = true;
  return device;
}

Device Device::named(std::string_view name) {
  if (name == "auto") {
    return best();
  }
  if (name == "cpu") {
    return cpu();
  }
  for (const GpuBackend& backend : {kCuda, kOpencl}) {
    if (const auto index = index_in(name, backend.name)) {
      return backend.open(*index);
    }
  }
  fail("device must be auto, cpu, cuda, cuda:N, opencl or opencl:N, got '{}'", name);
}

std::string Device::name() const {
  return backend_ == Backend::cpu ? "cpu"
                                  : fmt::format("{}:{}", (backend_ == Backend::cuda ? kCuda : kOpencl).name, index_);
}

std::string Device::description() const {
  if (backend_ != Backend::cpu) {
    return runtime::gpus_of(*this).describe(index_);
  }
  return fmt::format("{}, {}, {} thread{}", runtime::cpu::model_name(), to_string(isa_), threads_,
                     threads_ == 1 ? "" : "s");
}

void Device::synchronize() const {
  runtime::check_driver(*this);
  if (backend_ != Backend::cpu) {
    runtime::gpus_of(*this).synchronize(*this);
  }
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices{{.name = "cpu", .available = true, .description = Device::cpu().description()}};
  for (const GpuBackend& backend : {kCuda, kOpencl}) {
    const runtime::Census& census = census_of(backend);
    for (int index = 0; index < census.gpus; ++index) {
      devices.push_back({.name = fmt::format("{}:{}", backend.name, index),
                         .available = true,
                         .description = backend.gpus().describe(index)});
    }
    if (census.gpus == 0) {
      devices.push_back({.name = std::string(backend.name), .available = false, .description = census.why_none});
    }
  }
  return devices;
}

std::string_view to_string(Isa isa) {
  switch (isa) {
    case Isa::avx512:
      return "avx512";
    case Isa::avx2:
      return "avx2";
    case Isa::baseline:
      break;
  }
  return "baseline";
}

}  // namespace warpdice
