#include "pricing/monte_carlo/simulation.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "pricing/cpu/tiles.hpp"
#include "pricing/cuda.hpp"
#include "pricing/monte_carlo/tables.hpp"
#include "runtime/fail.hpp"
#include "runtime/parallel.hpp"

namespace warpdice::pricing {
namespace {

using paths::kGroupSize;
using std::uint64_t;

/// Tiles grow only while there are this many, which keeps a large GPU full.
constexpr uint64_t kEnoughTasks = 4096;
constexpr uint64_t kMaxTasksAtOnce = 8192;
constexpr uint64_t kMaxStateBytes = uint64_t{256} << 20;

uint64_t pieces_of(uint64_t count, uint64_t piece) { return (count + piece - 1) / piece; }

/// It depends on the job alone, so that all ranks of a team agree.
uint64_t tile_for(uint64_t done, uint64_t end_point, uint64_t replicas, uint64_t dims) {
  constexpr uint64_t kMaxNormals = uint64_t{1} << 22;
  const uint64_t wanted = std::min({(end_point - done) * replicas / kEnoughTasks, end_point - done, kMaxNormals / dims,
                                    done == 0 ? end_point : done, paths::kMaxTile});
  return std::max(std::bit_floor(wanted), kMinTile);
}

/// Runs tasks, in launches that are short enough to report progress between them.
template <class Scalar, class Function>
class Launcher {
 public:
  Launcher(Workspace& workspace, paths::Launch<Scalar>& launch, const Function& payoff, uint64_t tasks)
      : workspace_(workspace), launch_(launch), payoff_(payoff) {
    const uint64_t normals = tile() * launch.tables.assets * launch.tables.dates;
    if (workspace.is_on_cpu()) {
      room_of_worker_ = cpu::room_for(launch, std::is_same_v<Function, paths::UserPayoff<Scalar>>);
      workers_ = std::min({tasks, static_cast<uint64_t>(workspace.device.threads()), max_workers()});
      at_once_ = workers_ * std::max<uint64_t>((uint64_t{1} << 26) / normals, 1);
    } else {
      room_of_worker_ = cuda::room_for(launch);
      workers_ =
          std::min({tasks, kMaxTasksAtOnce, max_workers(), std::max<uint64_t>((uint64_t{1} << 35) / normals, 1024)});
      at_once_ = workers_;
    }
    at_once_ = std::min({at_once_, tasks, kMaxTasksAtOnce});
  }

  [[nodiscard]] uint64_t states() const { return workers_ * room_of_worker_; }
  [[nodiscard]] uint64_t sums() const { return at_once_; }

  void run(uint64_t first_task, std::span<double> results) {
    for (uint64_t done = 0; done < results.size(); done += at_once_) {
      const std::span<double> some = results.subspan(done, std::min(at_once_, results.size() - done));
      launch_.first_task = first_task + done;
      if (workspace_.is_on_cpu()) {
        run_on_cpu(some.size());
      } else {
        cuda::sum_payoffs(workspace_.device, launch_, payoff_, some.size());
      }
      copy<double>({workspace_.device, launch_.sums, some.size()}, some);
      workspace_.report(paths_in(some.size()) * workspace_.team->size());
    }
  }

 private:
  [[nodiscard]] uint64_t tile() const { return uint64_t{launch_.tasks.groups_in_tile} * kGroupSize; }

  [[nodiscard]] uint64_t max_workers() const {
    return std::max<uint64_t>(kMaxStateBytes / std::max<uint64_t>(room_of_worker_ * sizeof(Scalar), 1), 1);
  }

  [[nodiscard]] uint64_t paths_in(uint64_t tasks) const {
    uint64_t count = 0;
    for (uint64_t k = 0; workspace_.on_progress && k < tasks; ++k) {
      const uint64_t start = uint64_t{launch_.tasks.group_of(launch_.first_task + k)} * kGroupSize;
      count += std::min(start + tile(), launch_.tasks.end_point) - std::max(start, launch_.tasks.first_point);
    }
    return count;
  }

  void run_on_cpu(uint64_t tasks) const {
    const auto sum_tile = cpu::kernels_for<Scalar>(workspace_.device).for_payoff(payoff_);
    std::atomic<uint64_t> next = 0;
    runtime::in_parallel(static_cast<int>(workers_), workers_, [&](uint64_t worker) {
      for (uint64_t k = next++; k < tasks; k = next++) {
        launch_.sums[k] = sum_tile(launch_, payoff_, launch_.first_task + k, launch_.states + worker * room_of_worker_);
      }
    });
  }

  Workspace& workspace_;
  paths::Launch<Scalar>& launch_;
  const Function& payoff_;
  /// Threads of the CPU, or blocks of a GPU.
  uint64_t workers_ = 0, room_of_worker_ = 0;
  uint64_t at_once_ = 0;
};

/// Has the team run all tasks, and gives take(task, sum) each in order.
template <class Run, class Take>
void share_out(runtime::Team& team, uint64_t tasks, const Run& run, const Take& take) {
  std::vector<double> results;
  for (uint64_t first = 0; first < tasks; first += kMaxTasksAtOnce * team.size()) {
    const uint64_t count = std::min(kMaxTasksAtOnce * team.size(), tasks - first);
    const uint64_t own_first = count * team.rank() / team.size();
    const uint64_t own_count = count * (team.rank() + 1) / team.size() - own_first;
    results.resize(count);
    run(first + own_first, std::span(results).first(own_count));
    if (team.size() > 1) {
      const runtime::Team::Message all = team.join(runtime::Team::message_of(results.data(), own_count));
      std::memcpy(results.data(), all.data(), all.size());
    }
    for (uint64_t k = 0; k < count; ++k) {
      take(first + k, results[k]);
    }
  }
}

}  // namespace

template <class Scalar, class Terms>
void Simulation::advance(const Terms& terms, uint64_t end_point) {
  const uint64_t tile = tile_for(done_, end_point, points_.replicas, model_.dims());
  const uint64_t tasks = pieces_of(end_point - done_, tile) * points_.replicas;
  paths::Launch<Scalar> launch{};
  launch.tasks = {first_point_, end_point, static_cast<std::uint32_t>(done_ / kGroupSize),
                  static_cast<std::uint32_t>(tile / kGroupSize), points_.replicas};
  PayoffFor<Scalar, Terms> payoff{};
  workspace_.staging.clear();
  stage_sequence(points_, end_point, workspace_.staging, launch.sequence);
  stage_model(model_, points_.centre(), workspace_.staging, launch);
  stage_terms(terms, model_, workspace_.staging, payoff);
  Launcher launcher(workspace_, launch, payoff, tasks);

  plan::Program program;
  const auto tables = program.array("tables", workspace_.staging.size(), kInArena);
  const auto states = program.array<Scalar>("states of paths", launcher.states(), kInArena);
  const auto sums = program.array<double>("sums of tiles", launcher.sums(), kInArena);
  program.add({"sum the payoffs", {tables}, {states, sums}, [&](const plan::Context& context) {
                 launch.states = context.write(states).data();
                 launch.sums = context.write(sums).data();
                 share_out(
                     *workspace_.team, tasks, [&](uint64_t first, std::span<double> out) { launcher.run(first, out); },
                     [&](uint64_t task, double sum) { sums_[launch.tasks.replica_of(task)].add(sum, tile); });
               }});
  workspace_.run(program, tables);
}

std::vector<double> Simulation::means_until(uint64_t end_point) {
  std::visit(
      [&](const auto& terms) {
        workspace_.precision == Precision::f32 ? advance<float>(terms, end_point) : advance<double>(terms, end_point);
      },
      contract_);
  done_ = end_point;
  std::vector<double> means;
  for (const PairwiseSum& sum : sums_) {
    means.push_back(sum.total() / static_cast<double>(end_point - first_point_));
    if (!std::isfinite(means.back())) {
      fail("price: a payoff is not finite in {}; are the prices or the volatilities too large?",
           workspace_.precision == Precision::f32 ? "f32" : "f64");
    }
  }
  return means;
}

}  // namespace warpdice::pricing
