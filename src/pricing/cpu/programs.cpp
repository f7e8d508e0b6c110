#include "pricing/cpu/programs.hpp"

#include "pricing/cpu/tile_sums.hpp"
#include "pricing/program/kernel/interpreter.hpp"

namespace warpdice::pricing::cpu::WARPDICE_ISA {
namespace {

void sum_program(const paths::Launch<double>& launch, const paths::ProgramTables& tables, const Task<double>& task) {
  sum_tile<paths::AnyProcess>(launch, paths::ProgramPayoff<paths::Interpreter>{tables}, task);
}

struct PackSums {
  Pack<double>* sums;

  WARPDICE_FUNCTION void increase(uint32_t place, Pack<double> value) const { sums[place] = add(sums[place], value); }
  WARPDICE_FUNCTION void increase_lane(uint32_t place, uint32_t lane, double value) const {
    paths::lanes_of(sums[place])[lane] += value;
  }

  WARPDICE_FUNCTION void increase_batch(uint32_t place, Pack<double> (&terms)[paths::kBatch]) const {
    using Eight = double __attribute__((vector_size(64), aligned(8), may_alias));
    for (uint32_t first = 0; first < Pack<double>::kSize; first += paths::kBatch) {
      Eight rows[paths::kBatch];
      WARPDICE_UNROLL
      for (std::size_t k = 0; k < paths::kBatch; ++k) {
        rows[k] = *reinterpret_cast<const Eight*>(paths::lanes_of(terms[k]) + first);
      }
      WARPDICE_UNROLL
      for (std::size_t k = 0; k < 4; ++k) {
        rows[k] = __builtin_shufflevector(rows[2 * k], rows[2 * k + 1], 0, 8, 2, 10, 4, 12, 6, 14) +
                  __builtin_shufflevector(rows[2 * k], rows[2 * k + 1], 1, 9, 3, 11, 5, 13, 7, 15);
      }
      WARPDICE_UNROLL
      for (std::size_t k = 0; k < 2; ++k) {
        rows[k] = __builtin_shufflevector(rows[2 * k], rows[2 * k + 1], 0, 1, 8, 9, 4, 5, 12, 13) +
                  __builtin_shufflevector(rows[2 * k], rows[2 * k + 1], 2, 3, 10, 11, 6, 7, 14, 15);
      }
      *reinterpret_cast<Eight*>(paths::lanes_of(sums[place]) + first) +=
          __builtin_shufflevector(rows[0], rows[1], 0, 1, 2, 3, 8, 9, 10, 11) +
          __builtin_shufflevector(rows[0], rows[1], 4, 5, 6, 7, 12, 13, 14, 15);
    }
  }
};

/// It adds in the order of the GPU's kernel, so it keeps the sums of each lane of each warp apart until the end.
void sum_derivatives(const paths::Launch<double>& launch, const paths::AdjointTables& tables,
                     const Task<double>& task) {
  using Real = Pack<double>;
  using Walker = PackPath<double, paths::AnyProcess>;
  constexpr uint32_t kPacks = kGroupSize / Real::kSize;
  const paths::Tasks& tasks = launch.tasks;
  const paths::BumpedSequence bumped(tables, tasks.sequence_of(task.number));
  const uint32_t count = tables.own_sums + tables.batches;
  Real* const state = reinterpret_cast<Real*>(task.room);
  Real* const sums = state + launch.state_size;
  Real* const tape = sums + std::size_t{count} * paths::kBlockWarps * kPacks;
  for (Real* sum = sums; sum != tape; ++sum) {
    *sum = Real(0);
  }
  const auto sums_of = [&](uint32_t warp, uint32_t pack) __attribute__((always_inline)) {
    return sums + std::size_t{count} * (warp * kPacks + pack);
  };

  PackPoints<double> points(launch.sequence, bumped.sequence, task.poll);
  const uint32_t first_group = tasks.group_of(task.number);
  for (uint32_t k = 0; k < tasks.groups_in_tile && !tasks.is_past_end(first_group + k); ++k) {
    alignas(64) double shares[kGroupSize];
    for (uint32_t lane = 0; lane < kGroupSize; ++lane) {
      shares[lane] = tasks.counts(first_group + k, lane) ? 1 : 0;
    }
    for (uint32_t pack = 0; pack < kPacks; ++pack) {
      points.move_to(first_group + k, pack * Real::kSize);
      Walker path(launch.tables, points, state, launch.tables.mixture.tilt_of(bumped.sequence));
      paths::add_derivatives<paths::Interpreter<Walker>>(
          tables, path, bumped.bump, tape, PackSums{sums_of(k / (tasks.groups_in_tile / paths::kBlockWarps), pack)},
          Real::load(shares + std::size_t{pack} * Real::kSize));
    }
  }
  for (uint32_t k = 0; k < count; ++k) {
    alignas(64) double lanes[kGroupSize];
    for (uint32_t pack = 0; pack < kPacks; ++pack) {
      add(add(sums_of(0, pack)[k], sums_of(1, pack)[k]), add(sums_of(2, pack)[k], sums_of(3, pack)[k]))
          .store(lanes + std::size_t{pack} * Real::kSize);
    }
    if (k < tables.own_sums) {
      task.values[k] = sum_of_group(lanes);
      continue;
    }
    for (uint32_t lane = 0; lane < paths::kBatch; ++lane) {
      task.values[tables.own_sums + (k - tables.own_sums) * paths::kBatch + lane] =
          (lanes[lane] + lanes[lane + 16]) + (lanes[lane + 8] + lanes[lane + 24]);
    }
  }
}

}  // namespace

ProgramKernels program_kernels() { return {sum_program, sum_tile<paths::AnyProcess>, sum_derivatives}; }

}  // namespace warpdice::pricing::cpu::WARPDICE_ISA
