#include "pricing/finpar.hpp"

#include <cmath>
#include <numeric>

#include "pricing/checks.hpp"
#include "pricing/monte_carlo/simulation.hpp"
#include "pricing/pde/douglas.hpp"
#include "pricing/terms.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing::finpar {
namespace {

void check_bridge(const std::vector<BridgeStep>& bridge) {
  std::vector<bool> is_known(bridge.size() + 1);
  is_known[0] = true;
  for (std::size_t step = 0; step < bridge.size(); ++step) {
    const BridgeStep& given = bridge[step];
    for (const auto& [point, weight] : {std::pair{given.left, given.left_weight}, {given.right, given.right_weight}}) {
      if (weight != 0 && (point > bridge.size() || !is_known[point])) {
        fail("price: step {} of the bridge indices uses point {}, which no step before it makes", step, point);
      }
    }
    if (given.target > bridge.size() || is_known[given.target]) {
      fail("price: the bridge indices must make each point from 1 to {} once, got {} in step {}", bridge.size(),
           given.target, step);
    }
    is_known[given.target] = true;
  }
}

void check_counts(const OptionPricing& input) {
  check_count("the contract", input.contract, 1, 3);
  check_shape(input.assets, input.dates);
  check_count("the number of direction integers in a row", input.bits, 1, kDigitBits);
  check_count("the number of paths", input.paths, 1, (std::uint64_t{1} << input.bits) - 1);
  const auto require = [&](std::string_view what, std::size_t count, std::size_t wanted) {
    if (count != wanted) {
      fail("price: the number of {} must be {} for contract {}, got {}", what, wanted, input.contract, count);
    }
  };
  const std::size_t dates = input.contract == 1 ? 1 : (input.contract == 2 ? 5 : input.dates);
  require("assets", input.assets, input.contract == 1 ? 1 : 3);
  require("dates", input.dates, dates);
  require("discounts", input.discounts.size() / input.models, input.contract == 3 ? 2 : dates);
  if (input.contract == 1) {
    require("deterministic values", input.multipliers.size() / input.models, 1);
  }
}

std::vector<double> part_of(const std::vector<double>& all, const OptionPricing& input, std::size_t model) {
  const std::span part = std::span(all).subspan(all.size() / input.models * model, all.size() / input.models);
  return {part.begin(), part.end()};
}

/// The files have no times, so date k is at time k.
Model model_in(const OptionPricing& input, std::size_t number) {
  Model model{.spots = part_of(input.spots, input, number),
              .times = std::vector<double>(input.dates + 1),
              .discounts = part_of(input.discounts, input, number),
              .factor = part_of(input.factors, input, number),
              .volatilities = part_of(input.volatilities, input, number),
              .drifts = part_of(input.drifts, input, number),
              .bridge = input.bridge};
  std::iota(model.times.begin(), model.times.end(), 0);
  if (input.contract == 3) {
    model.discounts.assign(input.dates, model.discounts.back());
  }
  model.discounts.insert(model.discounts.begin(), 1);
  for (std::size_t cell = 0; cell < model.factor.size(); ++cell) {
    model.factor[cell] = cell % input.assets <= cell / input.assets ? model.factor[cell] : 0;
  }
  model.bridge[0].left_weight = model.bridge[0].right_weight = 0;
  check_bridge(model.bridge);
  return model;
}

Contract contract_in(const OptionPricing& input, std::size_t number) {
  if (input.contract == 1) {
    const double multiplier = input.multipliers[number];
    return Option{.right = multiplier < 0 ? Right::put : Right::call, .strike = 4000, .quantity = std::abs(multiplier)};
  }
  Autocallable note{.notional = 1000, .references = {3758.05, 11840, 1200}};
  if (input.contract == 2) {
    note.barrier = 0.75;
    for (int year = 1; year <= 5; ++year) {
      note.calls.push_back({static_cast<double>(year), 1, 0.15 * year});
    }
  } else {
    note.barrier = 0.7;
    note.watch = Watch::on_every_date;
    // The coupon has a discount of its own.
    note.final_coupon = 0.1 * input.discounts[2 * number] / input.discounts[2 * number + 1];
  }
  return note;
}

}  // namespace

std::vector<Case> cases_of(const OptionPricing& input) {
  check_counts(input);
  check_numbers("volatilities", input.volatilities, Sign::not_negative);
  check_numbers("starting prices", input.spots, Sign::positive);
  check_numbers("discounts", input.discounts, Sign::positive);
  std::vector<Case> cases;
  for (std::size_t number = 0; number < input.models; ++number) {
    Model model = model_in(input, number);
    Contract contract = completed(contract_in(input, number), model.setting());
    cases.push_back({std::move(model), std::move(contract)});
  }
  return cases;
}

std::vector<std::uint32_t> directions_of(const OptionPricing& input) {
  std::vector<std::uint32_t> directions(input.dates * input.assets * kDigitBits);
  for (std::size_t dim = 0; dim < input.dates * input.assets; ++dim) {
    for (std::size_t bit = 0; bit < input.bits; ++bit) {
      const std::uint32_t given = input.directions[dim * input.bits + bit];
      if (std::uint64_t{given} >> input.bits != 0) {
        fail("price: direction integers[{}][{}] must be below 2^{}, got {}", dim, bit, input.bits, given);
      }
      directions[dim * kDigitBits + bit] = given << (kDigitBits - input.bits);
    }
  }
  return directions;
}

std::vector<double> strikes_of(const LocVolCalib& input) {
  check_count("the number of strikes", input.strikes, 1, kMaxStrikes);
  std::vector<double> strikes(input.strikes);
  for (std::size_t k = 0; k < strikes.size(); ++k) {
    strikes[k] = static_cast<double>(k) / 1000;
  }
  return strikes;
}

std::vector<double> price(Workspace& workspace, const OptionPricing& input) {
  const std::vector<Case> cases = cases_of(input);
  const std::vector<std::uint32_t> directions = directions_of(input);
  const PointSet points{.directions = directions};
  std::vector<double> prices;
  prices.reserve(cases.size());
  for (const Case& one : cases) {
    Simulation simulation(workspace, one.model, payments_of(one.contract), points,
                          {.precision = workspace.precision, .first_point = 1, .means_only = true});
    prices.push_back(simulation.sample_until(input.paths + 1).means.front());
  }
  return prices;
}

std::vector<double> price(Workspace& workspace, const LocVolCalib& input) {
  return solve(workspace, finpar_mesh(input.model, input.grid), strikes_of(input), Right::call);
}

}  // namespace warpdice::pricing::finpar
