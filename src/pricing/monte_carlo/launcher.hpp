// Runs a kernel's tasks on the workspace's device, shared among the ranks of a team.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "pricing/cpu/tiles.hpp"
#include "pricing/monte_carlo/model.hpp"
#include "pricing/monte_carlo/points.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing {

inline constexpr std::uint64_t kMinTile = paths::kBlockThreads;

/// The work of one path, in the time that a normal takes. Correlating many assets and weighting add to it.
std::uint64_t cost_of_path(const Model& model);

struct Workload {
  /// The tasks cover the points from `done` to `end_point` of each sequence, and count those from `first_point` on.
  std::uint64_t first_point, done, end_point;
  std::uint32_t sequences, values_per_task;
  std::uint64_t path_cost;
  /// Tiles grow only while there are this many. That must depend on the job alone, so that all ranks agree.
  std::uint64_t enough_tasks;
};

/// It stages the model and the points. The caller then stages its payoff, and adds to the sizes in launch().
template <class Scalar>
class Launcher {
 public:
  Launcher(Workspace& workspace, const Model& model, const PointSet& points, const Workload& workload);

  [[nodiscard]] paths::Launch<Scalar>& launch() { return launch_; }
  [[nodiscard]] std::uint64_t tile() const { return std::uint64_t{launch_.tasks.groups_in_tile} * paths::kGroupSize; }

  struct Kernel {
    std::function<void(const cpu::Task<Scalar>&)> on_cpu;
    /// It launches that many tasks.
    std::function<void(std::uint64_t tasks, std::size_t shared_bytes)> on_gpu;
    /// Whether that keeps the states in shared memory.
    bool is_state_shared;
  };

  /// Gives take(sequence, values) the values of each task, in order, on every rank.
  void run(runtime::Team& team, const Kernel& kernel,
           const std::function<void(std::uint32_t, std::span<const double>)>& take);

 private:
  void size_launches(const Kernel& kernel);
  void run_tasks(const Kernel& kernel, unsigned ranks, std::uint64_t first_task, std::span<double> results);
  void run_on_cpu(const Kernel& kernel, std::uint64_t tasks) const;
  [[nodiscard]] std::uint64_t paths_in(std::uint64_t tasks) const;

  Workspace& workspace_;
  std::uint64_t path_cost_, tasks_ = 0;
  paths::Launch<Scalar> launch_{};
  /// Threads of the CPU, or blocks of a GPU.
  std::uint64_t workers_ = 0, room_of_worker_ = 0;
  std::uint64_t at_once_ = 0;
};

}  // namespace warpdice::pricing
