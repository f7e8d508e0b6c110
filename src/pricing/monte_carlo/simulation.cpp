#include "pricing/monte_carlo/simulation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "pricing/cpu/programs.hpp"
#include "pricing/cuda.hpp"
#include "pricing/monte_carlo/program_kernel.hpp"
#include "pricing/monte_carlo/tables.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

/// This many tasks keep a large GPU full.
constexpr std::uint64_t kEnoughTasks = 4096;
constexpr std::uint64_t kShortPath = 32;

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

void Simulation::take(std::uint32_t sequence, std::uint64_t tile, std::span<const double> values) {
  sums_[sequence].payoffs.add(values[paths::kSum], tile);
  if (!options_.means_only) {
    check_fault(static_cast<std::uint32_t>(values[paths::kFault]), model_.assets());
    sums_[sequence].magnitudes.add(values[paths::kMagnitude], tile);
    largest_ = std::max(largest_, values[paths::kLargest]);
    paying_ += static_cast<std::uint64_t>(values[paths::kPaying]);
  }
}

Workload Simulation::workload_until(std::uint64_t end_point, std::uint64_t cost) const {
  // For short paths, the copy of each task's values costs more than a partly idle GPU does.
  return {.first_point = options_.first_point,
          .done = done_,
          .end_point = end_point,
          .sequences = static_cast<std::uint32_t>(sums_.size()),
          .values_per_task = options_.means_only ? 1U : paths::kTileValues,
          .path_cost = cost,
          .enough_tasks = !options_.means_only && cost <= kShortPath ? kEnoughTasks / 4 : kEnoughTasks};
}

template <class Scalar>
void Simulation::run(Launcher<Scalar>& launcher, const typename Launcher<Scalar>::Kernel& kernel) {
  launcher.run(
      options_.output ? runtime::Team::alone() : *workspace_.team, kernel,
      [&](std::uint32_t sequence, std::span<const double> values) { take(sequence, launcher.tile(), values); });
}

template <class Scalar, class Terms>
void Simulation::advance(const Terms& terms, std::uint64_t end_point) {
  Launcher<Scalar> launcher(workspace_, model_, points_, workload_until(end_point, cost_of_path(model_)));
  paths::Launch<Scalar>& launch = launcher.launch();
  PayoffFor<Scalar, Terms> payoff{};
  stage_terms(terms, model_, workspace_.staging, payoff);
  if (std::is_same_v<Terms, Payoff> && workspace_.is_on_cpu()) {
    // The CPU shows it whole paths.
    launch.scratch_size = (model_.dates() + 1) * model_.assets();
  }
  const auto on_cpu = [&](const cpu::Task<Scalar>& task) {
    if constexpr (std::is_same_v<Terms, Payoff> && std::is_same_v<Scalar, double>) {
      if (!model_.is_plain()) {
        return cpu::program_kernels_for(workspace_.device).of_user(launch, payoff, task);
      }
    }
    cpu::kernels_for<Scalar>(workspace_.device).for_payoff(payoff)(launch, payoff, task);
  };
  run(launcher, {on_cpu,
                 [&](std::uint64_t tasks, std::size_t shared_bytes) {
                   cuda::sum_payoffs(workspace_.device, launch, payoff, tasks, shared_bytes);
                 },
                 model_.is_plain() && cuda::shared_bytes_for(launch) > 0});
}

void Simulation::advance(const program::Program& program, std::uint64_t end_point) {
  Launcher<double> launcher(workspace_, model_, points_, workload_until(end_point, cost_of_path(model_, program)));
  paths::ProgramTables tables{};
  const ProgramKernel kernel(workspace_, program, launcher.launch(), tables);
  if (const std::optional<Output>& output = options_.output) {
    tables.output = output->first;
    tables.column_stride = output->column_stride;
    tables.path_stride = output->path_stride;
    tables.stored_paths = end_point;
  }
  run(launcher, kernel.with(&tables, [&](const cpu::Task<double>& task) {
    cpu::program_kernels_for(workspace_.device).of_program(launcher.launch(), tables, task);
  }));
}

Sample Simulation::sample_until(std::uint64_t end_point) {
  const std::uint32_t strata = model_.mixture.strata;
  if (done_ < kMinTile || !std::has_single_bit(done_)) {
    sums_.assign(std::size_t{points_.replicas} * strata, {});
    done_ = paying_ = 0;
    largest_ = 0;
  }
  const bool in_f32 = options_.precision == Precision::f32;
  std::visit(
      [&]<class Terms>(const Terms* terms) {
        if constexpr (std::is_same_v<Terms, program::Program>) {
          advance(*terms, end_point);
        } else {
          in_f32 ? advance<float>(*terms, end_point) : advance<double>(*terms, end_point);
        }
      },
      payments_);
  done_ = end_point;

  const std::uint64_t in_replica = (end_point - options_.first_point) * strata;
  Sample sample{std::vector<double>(points_.replicas), in_replica * points_.replicas, paying_, 0, largest_};
  for (std::size_t sequence = 0; sequence < sums_.size(); ++sequence) {
    sample.means[sequence / strata] += sums_[sequence].payoffs.total() / static_cast<double>(in_replica);
    sample.magnitude += sums_[sequence].magnitudes.total();
  }
  if (!std::ranges::all_of(sample.means, [](double mean) { return std::isfinite(mean); })) {
    fail("price: a payoff is not finite in {}; {}are the prices or the volatilities too large?", in_f32 ? "f32" : "f64",
         std::holds_alternative<const program::Program*>(payments_)
             ? "does it divide by 0 or take the logarithm or the root of a negative number, or "
             : "");
  }
  return sample;
}

Payments payments_of(const Contract& contract) {
  if (const auto* const option = std::get_if<Option>(&contract)) {
    return option;
  }
  const auto* const note = std::get_if<Autocallable>(&contract);
  return note != nullptr ? Payments(note) : &std::get<Payoff>(contract);
}

}  // namespace warpdice::pricing
