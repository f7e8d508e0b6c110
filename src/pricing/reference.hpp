// Plain loops in the order of FinPar's description, with the platform's maths: the oracle, and the benchmark's
// baseline.
#pragma once

#include "pricing/finpar.hpp"

namespace warpdice::pricing::reference {

/// Of a completed, built-in contract, over the points [first_point, end_point) of a replica.
template <class Real>
double mean_payoff(const Model& model, const Contract& contract, const PointSet& points, std::uint32_t replica,
                   std::uint64_t first_point, std::uint64_t end_point);

/// Back from the payoff, one strike at a time.
template <class Real>
double roll_back(const Mesh& mesh, double strike, Right right);

template <class Real>
std::vector<double> price(const finpar::OptionPricing& input) {
  const std::vector<std::uint32_t> directions = directions_of(input);
  std::vector<double> prices;
  for (const finpar::Case& one : cases_of(input)) {
    prices.push_back(mean_payoff<Real>(one.model, one.contract, {.directions = directions}, 0, 1, input.paths + 1));
  }
  return prices;
}

template <class Real>
std::vector<double> price(const finpar::LocVolCalib& input) {
  std::vector<double> prices;
  for (const double strike : strikes_of(input)) {
    prices.push_back(roll_back<Real>(finpar_mesh(input.model, input.grid), strike, Right::call));
  }
  return prices;
}

}  // namespace warpdice::pricing::reference
