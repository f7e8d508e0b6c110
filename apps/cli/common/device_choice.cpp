#include "cli/common/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cli/common/ranks/ranks.hpp"
#include "cli/common/report.hpp"
#include "runtime/gpus.hpp"
#include "warpdice/buffer.hpp"
#include "warpdice/error.hpp"

namespace warpdice::cli {
namespace {

/// The ranks of a machine take its CUDA devices in turn. OpenCL's list has devices of all kinds, so it is left alone.
Device in_turn(const Device& first) {
  return first.backend() != Backend::cuda
             ? first
             : Device::cuda(static_cast<int>(local_ranks().index) % runtime::cuda_gpus().census().gpus);
}

Device named_device(const std::string& name) {
  const Device device = Device::named(name);
  return name == "cuda" ? in_turn(device) : device;
}

/// A launcher may bind a rank to cores of its own, or let all share them.
int default_threads() {
  const int allowed = Device::cpu().threads();
  const auto share = static_cast<int>(std::thread::hardware_concurrency() / local_ranks().count);
  return local_ranks().count > 1 ? std::clamp(share, 1, allowed) : allowed;
}

/// The best device, unless it is a GPU that cannot take work, as when another program holds all its memory.
Device working_best() {
  const Device best = in_turn(Device::best());
  try {
    const Buffer<char> probe(best, best.backend() == Backend::cpu ? 0 : std::size_t{128} << 20);
    return best;
  } catch (const DeviceError& error) {
    say_of_rank(fmt::format("{}; using the CPU", error.what()));
    return Device::cpu();
  }
}

}  // namespace

int threads_of(const RunOptions& options) { return options.threads ? *options.threads : default_threads(); }

Device device_of(const RunOptions& options, JobKind job) {
  const Device cpu = Device::cpu({.threads = threads_of(options)});
  const bool is_automatic = options.device == "auto";
  Device device = !is_automatic ? named_device(options.device) : job.repays_gpu ? working_best() : cpu;
  if (device.backend() == Backend::cpu ||
      (is_automatic && device.backend() == Backend::opencl && !job.runs_on_opencl)) {
    device = cpu;
  }
  if (options.verbose) {
    set_trace(say_of_rank);
    say_of_rank(fmt::format("device {}: {}", device.name(), device.description()));
  }
  return device;
}

}  // namespace warpdice::cli
