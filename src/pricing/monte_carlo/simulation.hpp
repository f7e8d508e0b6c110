// Sums of payoffs over ranges of points, on the workspace's device.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "pricing/monte_carlo/launcher.hpp"
#include "pricing/monte_carlo/pairwise_sum.hpp"
#include "pricing/program/program.hpp"

namespace warpdice::pricing {

/// What the kernels run along each path. The built-in payoffs take only plain paths.
using Payments = std::variant<const Option*, const Autocallable*, const Payoff*, const program::Program*>;

/// Of a completed contract that is no script.
Payments payments_of(const Contract& contract);

/// Where a program stores its columns, on the workspace's device.
struct Output {
  double* first;
  std::uint64_t column_stride, path_stride;
};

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
  /// It needs one sequence of points, and each rank then runs all of its paths.
  std::optional<Output> output = {};
};

/// Its arguments must outlive it.
class Simulation {
 public:
  Simulation(Workspace& workspace, const Model& model, Payments payments, const PointSet& points,
             const SimulationOptions& options = {})
      : workspace_(workspace), model_(model), payments_(payments), points_(points), options_(options) {}

  /// Goes on until each stratum of each replica has reached `end_point`. The paths of the call before are reused if it
  /// ended at a power of two from kMinTile up.
  Sample sample_until(std::uint64_t end_point);

 private:
  struct Sums {
    PairwiseSum payoffs, magnitudes;
  };

  template <class Scalar, class Terms>
  void advance(const Terms& terms, std::uint64_t end_point);
  void advance(const program::Program& program, std::uint64_t end_point);

  [[nodiscard]] Workload workload_until(std::uint64_t end_point, std::uint64_t cost) const;

  template <class Scalar>
  void run(Launcher<Scalar>& launcher, const typename Launcher<Scalar>::Kernel& kernel);

  void take(std::uint32_t sequence, std::uint64_t tile, std::span<const double> values);

  Workspace& workspace_;
  const Model& model_;
  Payments payments_;
  const PointSet& points_;
  SimulationOptions options_;
  std::uint64_t done_ = 0;
  /// For each stratum of each replica.
  std::vector<Sums> sums_;
  std::uint64_t paying_ = 0;
  double largest_ = 0;
};

}  // namespace warpdice::pricing
