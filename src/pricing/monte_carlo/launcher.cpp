#include "pricing/monte_carlo/launcher.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "pricing/cuda.hpp"
#include "pricing/monte_carlo/tables.hpp"
#include "runtime/arrays/temporary.hpp"
#include "runtime/cpu/parallel.hpp"

namespace warpdice::pricing {
namespace {

using paths::kGroupSize;
using std::uint64_t;

constexpr uint64_t kMaxTasksAtOnce = 8192, kMaxValuesAtOnce = uint64_t{1} << 22;
/// From this cost of a path, even the smallest launch that fills a GPU may outlast a user's patience.
constexpr uint64_t kLongPath = uint64_t{1} << 16;
/// Tapes need more, or too few paths would run at once.
constexpr uint64_t kMaxStateBytes = uint64_t{256} << 20, kMaxBytesWithScratch = uint64_t{1280} << 20;

uint64_t tile_for(const Workload& work) {
  constexpr uint64_t kMaxCost = uint64_t{1} << 22;
  const uint64_t left = work.end_point - work.done;
  const uint64_t wanted = std::min({left * work.sequences / work.enough_tasks, left, kMaxCost / work.path_cost,
                                    work.done == 0 ? work.end_point : work.done, paths::kMaxTile});
  return std::max(std::bit_floor(wanted), kMinTile);
}

uint64_t max_tasks_at_once(uint64_t values_per_task) {
  return std::clamp<uint64_t>(kMaxValuesAtOnce / values_per_task, 1, kMaxTasksAtOnce);
}

/// Ends the tiles of all threads once the calling thread is interrupted.
class Interruption {
 public:
  cpu::Poll poll() {
    return {[](void* self) { static_cast<Interruption*>(self)->check(); }, this};
  }

 private:
  void check() {
    if (is_set_) {
      std::rethrow_exception(cause_);
    }
    try {
      // It does nothing on other threads.
      runtime::allow_interrupt();
    } catch (...) {
      cause_ = std::current_exception();
      is_set_ = true;
      throw;
    }
  }

  std::exception_ptr cause_;
  std::atomic<bool> is_set_ = false;
};

/// Has the team run all tasks, and gives take(task, values) the `width` values of each, in order.
template <class Run, class Take>
void share_out(runtime::Team& team, uint64_t tasks, uint64_t width, const Run& run, const Take& take) {
  std::vector<double> results;
  const uint64_t round = max_tasks_at_once(width) * team.size();
  for (uint64_t first = 0; first < tasks; first += round) {
    const uint64_t count = std::min(round, tasks - first);
    const uint64_t own_first = count * team.rank() / team.size();
    const uint64_t own_count = count * (team.rank() + 1) / team.size() - own_first;
    results.resize(count * width);
    run(first + own_first, std::span(results).first(own_count * width));
    if (team.size() > 1) {
      const runtime::Team::Message all = team.join(runtime::Team::message_of(results.data(), own_count * width));
      std::memcpy(results.data(), all.data(), all.size());
    }
    for (uint64_t k = 0; k < count; ++k) {
      take(first + k, std::span(results).subspan(k * width, width));
    }
  }
}

}  // namespace

uint64_t cost_of_path(const Model& model) {
  return std::max<uint64_t>(model.dims(), 1) * (1 + model.assets() / 16) + model.mixture.tilts - 1 +
         model.mixture.terms.size() / 8;
}

template <class Scalar>
Launcher<Scalar>::Launcher(Workspace& workspace, const Model& model, const PointSet& points, const Workload& workload)
    : workspace_(workspace), path_cost_(workload.path_cost) {
  launch_.tasks = {workload.first_point, workload.end_point, static_cast<std::uint32_t>(workload.done / kGroupSize),
                   static_cast<std::uint32_t>(tile_for(workload) / kGroupSize), workload.sequences};
  launch_.values_per_task = workload.values_per_task;
  tasks_ = (workload.end_point - workload.done + tile() - 1) / tile() * workload.sequences;
  workspace.staging.clear();
  stage_sequence(points, workload.end_point, workspace.staging, launch_.sequence);
  stage_model(model, points.centre(), workspace.staging, launch_);
  if (!workspace.is_on_cpu() && path_cost_ >= kLongPath) {
    workspace.staging.add(launch_.cancellation, std::vector{0U});
  }
}

/// Launches are short enough to report progress between them.
template <class Scalar>
void Launcher<Scalar>::size_launches(const Kernel& kernel) {
  const bool is_on_cpu = workspace_.is_on_cpu();
  const uint64_t numbers =
      uint64_t{launch_.scratch_size} + (is_on_cpu || !kernel.is_state_shared ? launch_.state_size : 0);
  room_of_worker_ = numbers * (is_on_cpu ? kGroupSize : paths::kBlockThreads);
  const uint64_t max_bytes = launch_.scratch_size > 0 ? kMaxBytesWithScratch : kMaxStateBytes;
  const uint64_t limit = std::min(tasks_, max_tasks_at_once(launch_.values_per_task));
  workers_ = std::clamp<uint64_t>(max_bytes / std::max<uint64_t>(room_of_worker_ * sizeof(Scalar), 1), 1, limit);
  const uint64_t cost = tile() * path_cost_;
  if (is_on_cpu) {
    workers_ = std::min(workers_, static_cast<uint64_t>(workspace_.device.threads()));
    at_once_ = std::min(workers_ * std::max<uint64_t>((uint64_t{1} << 24) / cost, 1), limit);
  } else {
    at_once_ = workers_ = std::min(workers_, std::max<uint64_t>((uint64_t{1} << 33) / cost, 1024));
  }
}

template <class Scalar>
void Launcher<Scalar>::run(runtime::Team& team, const Kernel& kernel,
                           const std::function<void(std::uint32_t, std::span<const double>)>& take) {
  size_launches(kernel);
  plan::Program program;
  const auto tables = program.array("tables", workspace_.staging.size(), kInArena);
  // Tapes are too large for the arena to keep. A GPU's pool of memory has them ready for the next call.
  const uint64_t numbers = workers_ * room_of_worker_;
  const bool has_tapes = launch_.scratch_size > 0 && !workspace_.is_on_cpu();
  const runtime::Temporary tapes(workspace_.device, DType::u8,
                                 {static_cast<std::int64_t>(has_tapes ? numbers * sizeof(Scalar) : 0)});
  const auto states = program.array<Scalar>("states of paths", has_tapes ? 0 : numbers, kInArena);
  const auto values = program.array<double>("sums of tiles", at_once_ * launch_.values_per_task, kInArena);
  program.add(
      {"sum the payoffs", {tables}, {states, values}, [&](const plan::Context& context) {
         launch_.states = has_tapes ? tapes.as<Scalar>() : context.write(states).data();
         launch_.values = context.write(values).data();
         share_out(
             team, tasks_, launch_.values_per_task,
             [&](uint64_t first, std::span<double> out) { run_tasks(kernel, team.size(), first, out); },
             [&](uint64_t task, std::span<const double> found) { take(launch_.tasks.sequence_of(task), found); });
       }});
  workspace_.run(program, tables);
}

template <class Scalar>
void Launcher<Scalar>::run_tasks(const Kernel& kernel, unsigned ranks, uint64_t first_task, std::span<double> results) {
  const uint64_t values = at_once_ * launch_.values_per_task;
  for (uint64_t done = 0; done < results.size(); done += values) {
    const std::span<double> some = results.subspan(done, std::min(values, results.size() - done));
    const uint64_t tasks = some.size() / launch_.values_per_task;
    launch_.first_task = first_task + done / launch_.values_per_task;
    if (workspace_.is_on_cpu()) {
      run_on_cpu(kernel, tasks);
    } else {
      kernel.on_gpu(tasks, kernel.is_state_shared ? cuda::shared_bytes_for(launch_) : 0);
      if (launch_.cancellation != nullptr) {
        cuda::wait_or_cancel(workspace_.device, launch_.cancellation);
      }
    }
    copy<double>({workspace_.device, launch_.values, some.size()}, some);
    workspace_.report(paths_in(tasks) * ranks);
  }
}

template <class Scalar>
void Launcher<Scalar>::run_on_cpu(const Kernel& kernel, uint64_t tasks) const {
  std::atomic<uint64_t> next = 0;
  Interruption interruption;
  runtime::in_parallel(static_cast<int>(workers_), workers_, [&](uint64_t worker) {
    for (uint64_t k = next++; k < tasks; k = next++) {
      kernel.on_cpu({launch_.first_task + k, launch_.states + worker * room_of_worker_,
                     launch_.values + k * launch_.values_per_task, interruption.poll()});
    }
  });
}

template <class Scalar>
uint64_t Launcher<Scalar>::paths_in(uint64_t tasks) const {
  uint64_t count = 0;
  for (uint64_t k = 0; workspace_.on_progress && k < tasks; ++k) {
    const uint64_t start = uint64_t{launch_.tasks.group_of(launch_.first_task + k)} * kGroupSize;
    count += std::min(start + tile(), launch_.tasks.end_point) - std::max(start, launch_.tasks.first_point);
  }
  return count;
}

template class Launcher<float>;
template class Launcher<double>;

}  // namespace warpdice::pricing
