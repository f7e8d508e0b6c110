// Sums of payoffs over ranges of points, on the workspace's device.
#pragma once

#include <cstdint>
#include <vector>

#include "pricing/monte_carlo/model.hpp"
#include "pricing/monte_carlo/pairwise_sum.hpp"
#include "pricing/monte_carlo/points.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing {

inline constexpr std::uint64_t kMinTile = paths::kBlockThreads;

/// What is known of the weighted payoffs of all paths so far.
struct Sample {
  /// The mean of each replica.
  std::vector<double> means;
  std::uint64_t paths = 0;
  /// The paths whose payoff is not 0.
  std::uint64_t paying = 0;
  /// The sum and the largest of the payoffs' magnitudes.
  double magnitude = 0, largest = 0;
};

struct SimulationOptions {
  Precision precision = Precision::f64;
  /// Points before this one, which lies in the first tile, are left out.
  std::uint64_t first_point = 0;
  /// If true, a sample has its means and its paths alone, which is a little quicker. Only for built-in contracts.
  bool means_only = false;
};

/// Its arguments must outlive it.
class Simulation {
 public:
  /// The contract is a completed one.
  Simulation(Workspace& workspace, const Model& model, const Contract& contract, const PointSet& points,
             const SimulationOptions& options = {})
      : workspace_(workspace), model_(model), contract_(contract), points_(points), options_(options) {}

  /// Goes on until each stratum of each replica has reached `end_point`. The paths of the call before are reused if it
  /// ended at a power of two from kMinTile up.
  Sample sample_until(std::uint64_t end_point);

 private:
  struct Sums {
    PairwiseSum payoffs, magnitudes;
  };

  template <class Scalar, class Terms>
  void advance(const Terms& terms, std::uint64_t end_point);

  void take(std::uint32_t sequence, std::uint64_t tile, std::span<const double> values);

  Workspace& workspace_;
  const Model& model_;
  const Contract& contract_;
  const PointSet& points_;
  SimulationOptions options_;
  std::uint64_t done_ = 0;
  /// For each stratum of each replica.
  std::vector<Sums> sums_;
  std::uint64_t paying_ = 0;
  double largest_ = 0;
};

}  // namespace warpdice::pricing
