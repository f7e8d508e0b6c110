// What a Census holds, and how the ranks of a team share one.
#pragma once

#include "life/census/searcher.hpp"
#include "runtime/team.hpp"

namespace warpdice::life {

/// Where a census runs.
struct CensusDevices {
  Device device;
  /// It takes apart what a GPU's soups leave.
  Device cpu;
  runtime::Team& team = runtime::Team::alone();
};

class Census::State {
 public:
  explicit State(const CensusOptions& options) : searcher(options) {}

  /// Census::run. It is collective, and each rank gets all counts of these soups.
  void run(const CensusDevices& devices, std::uint64_t soups, const std::function<void()>& after_round);

  /// Searches as many of the soups as take about half a second.
  void run_round(const CensusDevices& devices, std::uint64_t soups);

  Searcher searcher;
  Counts counts;

 private:
  /// The soups in the next round, for each rank.
  std::uint64_t round_ = 0;
};

/// A GPU gets all cores to help it.
CensusDevices devices_for(const Device& device);

/// scan_rules, which is collective here.
std::vector<RuleCensus> scan_rules(const CensusDevices& devices, std::span<const Rule> rules,
                                   const CensusOptions& options, std::uint64_t soups,
                                   const std::function<void()>& after_rule);

}  // namespace warpdice::life
