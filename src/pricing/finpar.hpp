// The two workloads of FinPar (Andreetta et al. 2016), as instances of the library's models and contracts.
#pragma once

#include <cstdint>
#include <vector>

#include "pricing/monte_carlo/model.hpp"
#include "pricing/monte_carlo/points.hpp"
#include "pricing/pde/mesh.hpp"
#include "pricing/workspace.hpp"

namespace warpdice::pricing::finpar {

/// As a file has it. Arrays are flat, and those from `factors` to `discounts` have a part for each model.
struct OptionPricing {
  std::uint64_t contract = 0, paths = 0;
  std::size_t dates = 0, assets = 0, models = 0, bits = 0;
  std::vector<std::uint32_t> directions;
  std::vector<double> factors, volatilities, drifts, spots, multipliers, discounts;
  std::vector<BridgeStep> bridge;
};

struct LocVolCalib {
  std::size_t strikes = 0;
  Grid grid;
  LocalVolatility model{};
};

/// One model of a file, and what it is priced with.
struct Case {
  Model model;
  Contract contract;
};

/// Checks them. The arrays must have the sizes that the counts give.
std::vector<Case> cases_of(const OptionPricing& input);

/// As a PointSet takes them.
std::vector<std::uint32_t> directions_of(const OptionPricing& input);

std::vector<double> strikes_of(const LocVolCalib& input);

/// A price for each model, or for each strike.
std::vector<double> price(Workspace& workspace, const OptionPricing& input);
std::vector<double> price(Workspace& workspace, const LocVolCalib& input);

}  // namespace warpdice::pricing::finpar
