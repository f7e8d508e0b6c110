// The whole command, from its start to a finished file in a RAM disk.
#include "bench/jobs.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>

#include "bench/process.hpp"
#include "bench/random/cpu_peers.hpp"
#include "runtime/fail.hpp"
#include "warpdice/device.hpp"

namespace warpdice::bench {
namespace {

/// Keeps this thread, and the programs that it starts, on one core.
class OneCore {
 public:
  OneCore() {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    if (sched_getaffinity(0, sizeof before_, &before_) != 0 || sched_setaffinity(0, sizeof one, &one) != 0) {
      fail<Error>("cannot keep to one core");
    }
  }
  ~OneCore() { sched_setaffinity(0, sizeof before_, &before_); }
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;

 private:
  cpu_set_t before_{};
};

}  // namespace

Section command_jobs(const Settings& settings) {
  const std::string path = fmt::format("/dev/shm/warpdice-bench-{}.bin", getpid());
  const auto time_and_remove = [&](const Work& work) {
    const double seconds = wall_seconds(work);
    std::filesystem::remove(path);
    return seconds;
  };
  const Race race{.values = job_size(settings, 26), .rounds = (rounds(settings) + 1) / 2, .stopwatch = time_and_remove};
  const Work command = [&] {
    if (!output_of({"env", "WARPDICE_ISA=avx2", beside_this_program("warpdice"), "sample", "gamma", "--shape", "2",
                    "--dtype", "f32", "-n", std::to_string(race.values), "--seed", "1", "--device", "cpu", "--threads",
                    "1", "-o", path})) {
      fail<Error>("the warpdice command failed");
    }
  };
  const OneCore one_core;
  const Device cpu = Device::cpu({.threads = 1, .isa_limit = Isa::avx2});
  return {.name = "command",
          .conditions = fmt::format("{}; {} values to a .bin in /dev/shm", cpu.description(), race.values),
          .results = {race.run("sample gamma(2) f32", command,
                               {{"std::gamma", standard_gamma_file(path, race.values, 2), 4}})}};
}

}  // namespace warpdice::bench
