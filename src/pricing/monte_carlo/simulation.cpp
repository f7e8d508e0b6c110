#include "pricing/monte_carlo/simulation.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "pricing/cpu/tiles.hpp"
#include "pricing/cuda.hpp"
#include "pricing/monte_carlo/tables.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

using paths::kGroupSize;
using std::uint64_t;

/// Tiles grow only while there are this many, which keeps a large GPU full.
constexpr uint64_t kEnoughTasks = 4096;
constexpr uint64_t kMaxTasksAtOnce = 8192;
constexpr uint64_t kShortPath = 32;
/// From this cost of a path, even the smallest launch that fills a GPU may outlast a user's patience.
constexpr uint64_t kLongPath = uint64_t{1} << 13;
constexpr uint64_t kMaxStateBytes = uint64_t{256} << 20;

uint64_t pieces_of(uint64_t count, uint64_t piece) { return (count + piece - 1) / piece; }

/// The work of one path, in the time that a normal takes. Correlating many assets and weighting add to it.
uint64_t cost_of_path(const Model& model) {
  return uint64_t{model.dims()} * (1 + model.assets() / 16) + model.mixture.tilts - 1 + model.mixture.terms.size() / 8;
}

/// It depends on the job alone, so that all ranks of a team agree.
uint64_t tile_for(uint64_t done, uint64_t end_point, uint64_t sequences, uint64_t cost, bool has_all_values) {
  constexpr uint64_t kMaxCost = uint64_t{1} << 22;
  // For short paths, the copy of each task's values costs more than a partly idle GPU does.
  const uint64_t enough_tasks = has_all_values && cost <= kShortPath ? kEnoughTasks / 4 : kEnoughTasks;
  const uint64_t wanted = std::min({(end_point - done) * sequences / enough_tasks, end_point - done, kMaxCost / cost,
                                    done == 0 ? end_point : done, paths::kMaxTile});
  return std::max(std::bit_floor(wanted), kMinTile);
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

/// Runs tasks, in launches that are short enough to report progress between them.
template <class Scalar, class Function>
class Launcher {
 public:
  Launcher(Workspace& workspace, paths::Launch<Scalar>& launch, const Function& payoff, uint64_t tasks,
           uint64_t path_cost)
      : workspace_(workspace), launch_(launch), payoff_(payoff) {
    const uint64_t cost = tile() * path_cost;
    if (workspace.is_on_cpu()) {
      room_of_worker_ = cpu::room_for(launch, std::is_same_v<Function, paths::UserPayoff<Scalar>>);
      workers_ = std::min({tasks, static_cast<uint64_t>(workspace.device.threads()), max_workers()});
      at_once_ = workers_ * std::max<uint64_t>((uint64_t{1} << 24) / cost, 1);
    } else {
      room_of_worker_ = cuda::room_for(launch);
      workers_ =
          std::min({tasks, kMaxTasksAtOnce, max_workers(), std::max<uint64_t>((uint64_t{1} << 33) / cost, 1024)});
      at_once_ = workers_;
    }
    at_once_ = std::min({at_once_, tasks, kMaxTasksAtOnce});
  }

  [[nodiscard]] uint64_t states() const { return workers_ * room_of_worker_; }
  [[nodiscard]] uint64_t values() const { return at_once_ * launch_.values_per_task; }

  void run(uint64_t first_task, std::span<double> results) {
    for (uint64_t done = 0; done < results.size(); done += values()) {
      const std::span<double> some = results.subspan(done, std::min(values(), results.size() - done));
      const uint64_t tasks = some.size() / launch_.values_per_task;
      launch_.first_task = first_task + done / launch_.values_per_task;
      if (workspace_.is_on_cpu()) {
        run_on_cpu(tasks);
      } else {
        cuda::sum_payoffs(workspace_.device, launch_, payoff_, tasks);
        if (launch_.cancellation != nullptr) {
          cuda::wait_or_cancel(workspace_.device, launch_.cancellation);
        }
      }
      copy<double>({workspace_.device, launch_.values, some.size()}, some);
      workspace_.report(paths_in(tasks) * workspace_.team->size());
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
    Interruption interruption;
    runtime::in_parallel(static_cast<int>(workers_), workers_, [&](uint64_t worker) {
      for (uint64_t k = next++; k < tasks; k = next++) {
        sum_tile(launch_, payoff_,
                 {launch_.first_task + k, launch_.states + worker * room_of_worker_,
                  launch_.values + k * launch_.values_per_task, interruption.poll()});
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

/// Has the team run all tasks, and gives take(task, values) the `width` values of each, in order.
template <class Run, class Take>
void share_out(runtime::Team& team, uint64_t tasks, uint64_t width, const Run& run, const Take& take) {
  std::vector<double> results;
  for (uint64_t first = 0; first < tasks; first += kMaxTasksAtOnce * team.size()) {
    const uint64_t count = std::min(kMaxTasksAtOnce * team.size(), tasks - first);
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

void check_fault(std::uint32_t fault, std::uint32_t assets) {
  if (fault == paths::kStaleCopy) {
    fail("price: the payoff read a copy of its path after another copy had moved on; a GPU keeps no earlier dates");
  }
  if (fault != 0) {
    fail("price: the payoff's asset must be from 0 to {}, got path.spot({})", assets - 1,
         static_cast<std::int32_t>(fault));
  }
}

}  // namespace

void Simulation::take(std::uint32_t sequence, uint64_t tile, std::span<const double> values) {
  sums_[sequence].payoffs.add(values[paths::kSum], tile);
  if (!options_.means_only) {
    check_fault(static_cast<std::uint32_t>(values[paths::kFault]), model_.assets());
    sums_[sequence].magnitudes.add(values[paths::kMagnitude], tile);
    largest_ = std::max(largest_, values[paths::kLargest]);
    paying_ += static_cast<uint64_t>(values[paths::kPaying]);
  }
}

template <class Scalar, class Terms>
void Simulation::advance(const Terms& terms, uint64_t end_point) {
  const auto sequences = static_cast<std::uint32_t>(sums_.size());
  const uint64_t tile = tile_for(done_, end_point, sequences, cost_of_path(model_), !options_.means_only);
  const uint64_t tasks = pieces_of(end_point - done_, tile) * sequences;
  paths::Launch<Scalar> launch{};
  launch.tasks = {options_.first_point, end_point, static_cast<std::uint32_t>(done_ / kGroupSize),
                  static_cast<std::uint32_t>(tile / kGroupSize), sequences};
  launch.values_per_task = options_.means_only ? 1U : paths::kTileValues;
  PayoffFor<Scalar, Terms> payoff{};
  workspace_.staging.clear();
  stage_sequence(points_, end_point, workspace_.staging, launch.sequence);
  stage_model(model_, points_.centre(), workspace_.staging, launch);
  stage_terms(terms, model_, workspace_.staging, payoff);
  if (!workspace_.is_on_cpu() && cost_of_path(model_) >= kLongPath) {
    workspace_.staging.add(launch.cancellation, std::vector{0U});
  }
  Launcher launcher(workspace_, launch, payoff, tasks, cost_of_path(model_));

  plan::Program program;
  const auto tables = program.array("tables", workspace_.staging.size(), kInArena);
  const auto states = program.array<Scalar>("states of paths", launcher.states(), kInArena);
  const auto values = program.array<double>("sums of tiles", launcher.values(), kInArena);
  program.add(
      {"sum the payoffs", {tables}, {states, values}, [&](const plan::Context& context) {
         launch.states = context.write(states).data();
         launch.values = context.write(values).data();
         share_out(
             *workspace_.team, tasks, launch.values_per_task,
             [&](uint64_t first, std::span<double> out) { launcher.run(first, out); },
             [&](uint64_t task, std::span<const double> found) { take(launch.tasks.sequence_of(task), tile, found); });
       }});
  workspace_.run(program, tables);
}

Sample Simulation::sample_until(uint64_t end_point) {
  const std::uint32_t strata = model_.mixture.strata;
  if (done_ < kMinTile || !std::has_single_bit(done_)) {
    sums_.assign(std::size_t{points_.replicas} * strata, {});
    done_ = paying_ = 0;
    largest_ = 0;
  }
  const bool in_f32 = options_.precision == Precision::f32;
  std::visit(
      [&]<class Terms>(const Terms& terms) {
        if constexpr (!std::is_same_v<Terms, Script>) {
          in_f32 ? advance<float>(terms, end_point) : advance<double>(terms, end_point);
        }
      },
      contract_);
  done_ = end_point;

  const uint64_t in_replica = (end_point - options_.first_point) * strata;
  Sample sample{std::vector<double>(points_.replicas), in_replica * points_.replicas, paying_, 0, largest_};
  for (std::size_t sequence = 0; sequence < sums_.size(); ++sequence) {
    sample.means[sequence / strata] += sums_[sequence].payoffs.total() / static_cast<double>(in_replica);
    sample.magnitude += sums_[sequence].magnitudes.total();
  }
  if (!std::ranges::all_of(sample.means, [](double mean) { return std::isfinite(mean); })) {
    fail("price: a payoff is not finite in {}; are the prices or the volatilities too large?", in_f32 ? "f32" : "f64");
  }
  return sample;
}

}  // namespace warpdice::pricing
