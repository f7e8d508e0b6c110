// The command on two ranks against one, each with one thread, from the start of mpirun to its end.
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "bench/jobs.hpp"
#include "bench/process.hpp"
#include "bench/timing.hpp"
#include "runtime/fail.hpp"
#include "warpdice/device.hpp"

namespace warpdice::bench {
namespace {

using Words = std::vector<std::string>;

bool runs_on(int ranks, const Words& job) {
  Words command{"mpirun",
                "--quiet",
                "--allow-run-as-root",
                "--oversubscribe",
                "--mca",
                "pml",
                "ob1",
                "--mca",
                "btl",
                "self,vader",
                "-n",
                std::to_string(ranks),
                beside_this_program("warpdice")};
  command.insert(command.end(), job.begin(), job.end());
  return output_of(command).has_value();
}

Result two_against_one(const std::string& name, const Race& race, Words job) {
  job.insert(job.end(), {"--seed", "1", "--device", "cpu", "--threads", "1"});
  const auto on = [&](int ranks) {
    return [&job, ranks] {
      if (!runs_on(ranks, job)) {
        fail<Error>("the warpdice command failed on {} ranks", ranks);
      }
    };
  };
  return race.run(name, on(2), {{"one rank", {{"", on(1)}}, 1.7}});
}

}  // namespace

Section rank_jobs(const Settings& settings) {
  if (!runs_on(2, {"--version"})) {
    return {.name = "ranks", .conditions = "skipped: there is no MPI", .results = {}};
  }
  const int repeats = settings.quick ? 1 : 3;
  const std::size_t paths = job_size(settings, 27);
  const std::size_t side = settings.quick ? 64 : 512;
  const std::size_t steps = settings.quick ? 2 : 1000;
  const std::string asian = std::filesystem::temp_directory_path() / fmt::format("warpdice-bench-{}.json", getpid());
  std::ofstream(asian) << R"({"spots": [100], "volatilities": [0.2], "dates": {"maturity": 1, "count": 12},
                              "contract": {"type": "asian", "strike": 100}})";
  const Result price = two_against_one(fmt::format("price: {} Asian paths", paths), {paths, repeats},
                                       {"price", asian, "-n", std::to_string(paths)});
  std::filesystem::remove(asian);
  const Result life = two_against_one(
      fmt::format("life: {}^3 cells, {} steps", side, steps), {side * side * side * steps, repeats},
      {"life", "--soup", "0.3", "--size", std::to_string(side), "--steps", std::to_string(steps), "--engine", "dense"});
  return {
      .name = "ranks", .conditions = Device::cpu({.threads = 1}).description() + " a rank", .results = {price, life}};
}

}  // namespace warpdice::bench
