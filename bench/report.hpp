// The benchmark's results: each job beside its peers.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpdice::bench {

struct Peer {
  std::string name;
  /// Values a second. None if the peer is not installed.
  std::optional<double> rate;
  /// The ratio that the project aims at, if it has one here.
  std::optional<double> target = std::nullopt;
};

struct Result {
  std::string job;
  /// Values a second.
  double rate;
  std::vector<Peer> peers;
};

struct Latency {
  std::string job;
  double seconds;
  std::optional<double> most_seconds = std::nullopt;
};

struct Section {
  std::string name;
  /// The hardware and the sizes, or why nothing ran.
  std::string conditions;
  std::vector<Result> results;
  /// What is judged by its time alone.
  std::vector<Latency> latencies = {};
};

std::string to_table(const Section& section);
std::string to_json(const std::vector<Section>& sections);

}  // namespace warpdice::bench
