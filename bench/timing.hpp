// Timing contenders against each other.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/report.hpp"

namespace warpdice::bench {

using Work = std::function<void()>;

/// Runs the work, and returns its seconds.
using Stopwatch = std::function<double(const Work&)>;

inline double wall_seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// One way for a peer to do the job.
struct Variant {
  std::string name;
  Work work;
};

/// A peer counts by its fastest variant. It has none if it is not installed.
struct Rival {
  std::string name;
  std::vector<Variant> variants;
  std::optional<double> target = std::nullopt;
};

struct Race {
  std::size_t values;
  int rounds;
  Stopwatch stopwatch = wall_seconds;

  /// Medians after a warm-up. All take turns in each round, so that a noisy moment hits them alike.
  [[nodiscard]] Result run(const std::string& job, const Work& ours, const std::vector<Rival>& rivals) const {
    std::vector<const Work*> works{&ours};
    for (const Rival& rival : rivals) {
      for (const Variant& variant : rival.variants) {
        works.push_back(&variant.work);
      }
    }
    const std::vector<double> rates = median_rates(works);
    auto rate = rates.begin();
    Result result{.job = job, .rate = *rate++, .peers = {}};
    for (const Rival& rival : rivals) {
      Peer peer{.name = rival.name, .rate = std::nullopt, .target = rival.target};
      for (const Variant& variant : rival.variants) {
        if (*rate > peer.rate) {
          peer.name = variant.name.empty() ? rival.name : rival.name + " " + variant.name;
          peer.rate = *rate;
        }
        ++rate;
      }
      result.peers.push_back(peer);
    }
    return result;
  }

  [[nodiscard]] std::vector<double> median_rates(const std::vector<const Work*>& works) const {
    std::vector<std::vector<double>> seconds(works.size());
    for (int round = -1; round < rounds; ++round) {
      for (std::size_t k = 0; k < works.size(); ++k) {
        if (const double taken = stopwatch(*works[k]); round >= 0) {
          seconds[k].push_back(taken);
        }
      }
    }
    std::vector<double> rates;
    for (std::vector<double>& times : seconds) {
      std::ranges::sort(times);
      rates.push_back(static_cast<double>(values) / times[times.size() / 2]);
    }
    return rates;
  }
};

inline double median_seconds(int rounds, const Work& work) { return 1 / Race{1, rounds}.median_rates({&work})[0]; }

}  // namespace warpdice::bench
