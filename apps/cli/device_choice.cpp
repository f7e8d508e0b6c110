#include "device_choice.hpp"

#include "io/numbers.hpp"
#include "report.hpp"
#include "runtime/fail.hpp"
#include "warpdice/buffer.hpp"

namespace warpdice::cli {
namespace {

/// The best device, unless it is a card that cannot take work, as when another program holds all its memory.
Device working_best() {
  const Device best = Device::best();
  try {
    const Buffer<char> probe(best, best.backend() == Backend::cpu ? 0 : std::size_t{128} << 20);
    return best;
  } catch (const DeviceError& error) {
    say(fmt::format("{}; using the CPU", error.what()));
    return Device::cpu();
  }
}

}  // namespace

int threads_of(const RunOptions& options) {
  constexpr std::uint64_t kMostThreads = 4096;
  if (!options.threads) {
    return Device::cpu().threads();
  }
  const std::uint64_t threads = io::parse_unsigned(*options.threads, "--threads");
  if (threads == 0 || threads > kMostThreads) {
    fail("--threads must be from 1 to {}, got {}", kMostThreads, threads);
  }
  return static_cast<int>(threads);
}

Device device_of(const RunOptions& options, JobKind job) {
  const Device cpu = Device::cpu({.threads = threads_of(options)});
  const bool is_automatic = options.device == "auto";
  Device device = !is_automatic ? Device::named(options.device) : job.repays_gpu ? working_best() : cpu;
  if (device.backend() == Backend::cpu ||
      (is_automatic && device.backend() == Backend::opencl && !job.runs_on_opencl)) {
    device = cpu;
  }
  if (options.verbose) {
    set_trace(say);
    say(fmt::format("device {}: {}", device.name(), device.description()));
  }
  return device;
}

}  // namespace warpdice::cli
