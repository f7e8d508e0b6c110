#include "bench/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace warpdice::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kGiga = 1e9;

std::string rate_text(double rate) {
  return rate < 9999 * kGiga ? fmt::format("{:.4g}", rate / kGiga) : fmt::format("{:.0f}", rate / kGiga);
}

std::string peer_cells(const Result& result, const Peer& peer) {
  if (!peer.rate) {
    return fmt::format("{:<38}not installed", peer.name);
  }
  const double ratio = result.rate / *peer.rate;
  const std::string verdict =
      peer.target ? fmt::format("{:>7.3g} {}", *peer.target, ratio >= *peer.target ? "met" : "MISSED") : "";
  return fmt::format("{:<38}{:>9}{:>8.3g}{}", peer.name, rate_text(*peer.rate), ratio, verdict);
}

Json json_of(const Result& result, const Peer& peer) {
  Json json{{"name", peer.name}, {"values_per_second", nullptr}, {"ratio", nullptr}, {"target", nullptr}};
  if (peer.rate) {
    json["values_per_second"] = *peer.rate;
    json["ratio"] = result.rate / *peer.rate;
  }
  if (peer.target) {
    json["target"] = *peer.target;
  }
  return json;
}

}  // namespace

std::string to_table(const Section& section) {
  std::string table = fmt::format("{}: {}\n", section.name, section.conditions);
  if (!section.results.empty()) {
    table += fmt::format("{:<58}{:>9}   {:<38}{:>9}{:>8}{:>7}\n", "job", "G/s", "beside", "G/s", "ratio", "target");
  }
  for (const Result& result : section.results) {
    std::string ours = fmt::format("{:<58}{:>9}", result.job, rate_text(result.rate));
    if (result.peers.empty()) {
      table += ours + "\n";
    }
    for (const Peer& peer : result.peers) {
      table += fmt::format("{:<70}{}\n", ours, peer_cells(result, peer));
      ours.clear();
    }
  }
  const auto milliseconds = [](double seconds) {
    return seconds < 0.1 ? fmt::format("{:.3g}", 1e3 * seconds) : fmt::format("{:.0f}", 1e3 * seconds);
  };
  for (const Latency& latency : section.latencies) {
    const auto most = latency.most_seconds;
    table += fmt::format(
        "{:<54}{:>9} ms{}\n", latency.job, milliseconds(latency.seconds),
        most ? fmt::format(", target {} ms {}", milliseconds(*most), latency.seconds <= *most ? "met" : "MISSED") : "");
  }
  return table + "\n";
}

std::string to_json(const std::vector<Section>& sections) {
  Json all = Json::array();
  for (const Section& section : sections) {
    Json results = Json::array();
    for (const Result& result : section.results) {
      Json peers = Json::array();
      for (const Peer& peer : result.peers) {
        peers.push_back(json_of(result, peer));
      }
      results.push_back({{"job", result.job}, {"values_per_second", result.rate}, {"peers", peers}});
    }
    Json latencies = Json::array();
    for (const Latency& latency : section.latencies) {
      latencies.push_back({{"job", latency.job},
                           {"seconds", latency.seconds},
                           {"target", latency.most_seconds ? Json(*latency.most_seconds) : Json()}});
    }
    all.push_back(
        {{"name", section.name}, {"conditions", section.conditions}, {"results", results}, {"latencies", latencies}});
  }
  return Json{{"sections", all}}.dump(2) + "\n";
}

}  // namespace warpdice::bench
