// What the Python scripts beside this program measure.
#pragma once

#include <map>
#include <optional>
#include <sstream>
#include <string>

#include "bench/process.hpp"
#include "bench/timing.hpp"

namespace warpdice::bench {

/// A script prints a number and a job's name on each line. There are none if it cannot run.
inline std::map<std::string, double> figures_from(const std::string& script, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"python3", beside_this_program(script)});
  std::istringstream lines(output_of(arguments).value_or(""));
  std::map<std::string, double> figures;
  double figure = 0;
  for (std::string job; lines >> figure >> std::ws && std::getline(lines, job);) {
    figures[job] = figure;
  }
  return figures;
}

/// PyTorch and CuPy.
class PythonPeers {
 public:
  /// Runs one group of the script's jobs, for the peers that are installed.
  PythonPeers(const std::string& group, const Race& race)
      : rates_(figures_from("warpdice-bench-peers.py",
                            {group, std::to_string(race.values), std::to_string(race.rounds)})) {}

  [[nodiscard]] Peer peer(const std::string& name, const std::string& job, std::optional<double> target) const {
    const auto rate = rates_.find(name + " " + job);
    return {.name = name, .rate = rate == rates_.end() ? std::nullopt : std::optional(rate->second), .target = target};
  }

 private:
  std::map<std::string, double> rates_;
};

}  // namespace warpdice::bench
