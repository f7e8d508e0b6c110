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

/// Its arguments must outlive it.
class Simulation {
 public:
  /// The contract is a completed one. Points before `first_point`, which lies in the first tile, are left out.
  Simulation(Workspace& workspace, const Model& model, const Contract& contract, const PointSet& points,
             std::uint64_t first_point = 0)
      : workspace_(workspace),
        model_(model),
        contract_(contract),
        points_(points),
        first_point_(first_point),
        sums_(points.replicas) {}

  /// Goes on to `end_point`, and returns the mean payoff of each replica. Each call but the last must end at a power
  /// of two, from kMinTile up.
  std::vector<double> means_until(std::uint64_t end_point);

 private:
  template <class Scalar, class Terms>
  void advance(const Terms& terms, std::uint64_t end_point);

  Workspace& workspace_;
  const Model& model_;
  const Contract& contract_;
  const PointSet& points_;
  std::uint64_t first_point_;
  std::uint64_t done_ = 0;
  std::vector<PairwiseSum> sums_;
};

}  // namespace warpdice::pricing
