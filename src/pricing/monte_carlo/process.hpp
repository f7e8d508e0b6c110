// What the steps of a process need beyond volatilities and drifts, worked out on the host.
#pragma once

#include <cstdint>
#include <vector>

#include "pricing/monte_carlo/time_grid.hpp"
#include "pricing/program/kernel/adjoint.hpp"
#include "pricing/staging.hpp"

namespace warpdice::pricing {

namespace paths = detail::paths;

/// As paths::SurfaceTables describes it.
struct SurfaceLookup {
  std::vector<double> levels, inverse_gaps, volatilities;
  std::vector<std::uint32_t> buckets;
  double buckets_in_unit = 0;
};

/// As paths::ProcessTables describes it.
struct ProcessModel {
  paths::Process kind = paths::Process::plain;
  bool has_step_variances = false;
  std::vector<std::uint32_t> step_ends = {};
  std::vector<double> lengths = {};
  std::vector<std::uint32_t> dividend_ends = {};
  std::vector<paths::CashDividend> dividends = {};
  std::vector<double> first_variances = {};
  std::vector<paths::HestonStep> heston = {};
  std::vector<SurfaceLookup> surfaces = {};
  std::vector<std::uint32_t> surface_rows = {};

  /// How many numbers the steps of a path put on the tape.
  [[nodiscard]] std::uint64_t taped(std::uint32_t assets) const;
};

/// It is never plain.
ProcessModel process_of(const Market& market, const TimeGrid& grid, std::vector<std::uint32_t> step_ends);

/// For each step and asset.
std::vector<paths::HestonSlopes> heston_slopes(const Market& market, const ProcessModel& process);

void stage_process(const ProcessModel& process, Staging& staging, paths::ProcessTables& tables);

}  // namespace warpdice::pricing
