#include "warpdice/device.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <charconv>

#include "runtime/cpu.hpp"
#include "runtime/cuda.hpp"
#include "runtime/fail.hpp"

namespace warpdice {
namespace {

constexpr int kMostThreads = 4096;

}  // namespace

Device Device::cpu(CpuOptions options) {
  if (options.threads < 0 || options.threads > kMostThreads) {
    fail("cpu: threads must be from 1 to {}, or 0 for the default, got {}", kMostThreads, options.threads);
  }
  Device device;
  device.isa_ = std::min(options.isa_limit, runtime::cpu::widest_isa());
  device.threads_ = options.threads == 0 ? omp_get_max_threads() : options.threads;
  return device;
}

Device Device::cuda(int index, CUstream_st* stream) {
  const auto& census = runtime::cuda::census();
  if (census.cards == 0) {
    fail<DeviceError>("cuda is not available: {}", census.why_none);
  }
  if (index < 0 || index >= census.cards) {
    fail<DeviceError>("cuda:{} does not exist: the last card here is cuda:{}", index, census.cards - 1);
  }
  Device device;
  device.backend_ = Backend::cuda;
  device.index_ = index;
  device.stream_ = stream;
  return device;
}

Device Device::best() { return runtime::cuda::census().cards > 0 ? cuda() : cpu(); }

Device Device::named(std::string_view name) {
  if (name == "auto") {
    return best();
  }
  if (name == "cpu") {
    return cpu();
  }
  if (name == "cuda") {
    return cuda();
  }
  if (constexpr std::string_view kPrefix = "cuda:"; name.starts_with(kPrefix)) {
    int index = 0;
    const auto [end, error] = std::from_chars(name.begin() + kPrefix.size(), name.end(), index);
    if (error == std::errc{} && end == name.end() && index >= 0) {
      return cuda(index);
    }
  }
  fail("device must be auto, cpu, cuda or cuda:N, got '{}'", name);
}

std::string Device::name() const { return backend_ == Backend::cpu ? "cpu" : fmt::format("cuda:{}", index_); }

std::string Device::description() const {
  if (backend_ == Backend::cuda) {
    return runtime::cuda::describe(index_);
  }
  return fmt::format("{}, {}, {} thread{}", runtime::cpu::model_name(), to_string(isa_), threads_,
                     threads_ == 1 ? "" : "s");
}

void Device::synchronize() const {
  if (backend_ == Backend::cuda) {
    runtime::cuda::synchronize(*this);
  }
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  const auto add = [&](const Device& device) {
    devices.push_back({.name = device.name(), .available = true, .description = device.description()});
  };
  add(Device::cpu());
  const auto& census = runtime::cuda::census();
  for (int index = 0; index < census.cards; ++index) {
    add(Device::cuda(index));
  }
  if (census.cards == 0) {
    devices.push_back({.name = "cuda", .available = false, .description = census.why_none});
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
