// PyTorch and CuPy, through gpu_peers.py.
#pragma once

#include <map>
#include <optional>
#include <sstream>
#include <string>

#include "process.hpp"
#include "timing.hpp"

namespace warpdice::bench {

class PythonPeers {
 public:
  /// Runs one group of the script's jobs, for the peers that are installed.
  PythonPeers(const std::string& group, const Race& race) {
    std::istringstream lines(output_of({"python3", beside_this_program("warpdice-bench-peers.py"), group,
                                        std::to_string(race.values), std::to_string(race.rounds)})
                                 .value_or(""));
    double rate = 0;
    for (std::string job; lines >> rate >> std::ws && std::getline(lines, job);) {
      rates_[job] = rate;
    }
  }

  [[nodiscard]] Peer peer(const std::string& name, const std::string& job, std::optional<double> target) const {
    const auto rate = rates_.find(name + " " + job);
    return {.name = name, .rate = rate == rates_.end() ? std::nullopt : std::optional(rate->second), .target = target};
  }

 private:
  std::map<std::string, double> rates_;
};

}  // namespace warpdice::bench
