// Means of a program's derivatives over paths, by its adjoint.
#pragma once

#include <span>
#include <vector>

#include "pricing/market/inputs.hpp"
#include "pricing/monte_carlo/problem.hpp"

namespace warpdice::pricing {

/// Of one replica.
struct Derivatives {
  double price = 0;
  Inputs::Gradient gradient;
  /// If they were asked for: each asset's gamma, and then theta.
  std::vector<double> curvatures;
};

/// Its arguments must outlive it. The market is that of the timeline, which is one for the adjoint.
class Differentiation {
 public:
  Differentiation(Workspace& workspace, const Sampling& sampling, const Market& market, const Timeline& timeline);

  /// Whether the first step of each path can give the gammas and theta, with no further work.
  [[nodiscard]] bool has_free_curvatures(const program::Compiled& compiled) const;

  /// For each replica. It rounds the paths up to fill the strata.
  std::vector<Derivatives> by_all_inputs(const program::Program& program, std::uint64_t paths, bool with_curvatures);

  /// For each bump and each replica. The gradient has only the delta of the bumped asset.
  std::vector<std::vector<Derivatives>> by_spots(const program::Program& program, std::uint64_t paths,
                                                 std::span<const paths::Bump> bumps);

 private:
  /// Returns a row of a task's values for each replica and bump.
  std::vector<double> means(const program::Program& program, std::uint64_t paths, std::span<const paths::Bump> bumps,
                            paths::AdjointTables& tables);
  void stage_inputs(paths::AdjointTables& tables) const;
  [[nodiscard]] std::vector<double> curvatures_from(std::span<const double> row) const;

  Workspace& workspace_;
  const Sampling& sampling_;
  const Market& market_;
  const Timeline& timeline_;
  Inputs inputs_;
  /// Of the correlations. It is empty if they are singular or are no inputs.
  std::vector<double> inverse_;
};

}  // namespace warpdice::pricing
