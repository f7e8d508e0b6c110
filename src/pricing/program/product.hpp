// A contract as events, each of which runs some statements at some times. Scripts and the built-in contracts become
// this.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "pricing/job.hpp"
#include "pricing/program/kernel/instructions.hpp"

namespace warpdice::pricing::program {

class Writer;

enum class Timing : std::uint8_t {
  on_times,
  /// On its times, and also just before each cash dividend.
  before_dividends_too,
  /// After each time step of the model, whatever its times are.
  every_step
};

struct Event {
  /// They rise, from 0 or later.
  std::vector<double> times;
  /// It is called for each form of the program, and must write the same statements each time.
  std::function<void(Writer&)> write;
  Timing timing = Timing::on_times;
};

struct Product {
  /// Events of one time run in this order.
  std::vector<Event> events = {};
  /// Each starts at 0.
  std::uint32_t variables = detail::paths::kFixedVariables;
  /// It multiplies the payments, which the holder's decisions do not depend on.
  double quantity = 1;
  /// False if events on every step give the right price with any steps.
  bool needs_fine_steps = false;
  /// The share of the price that may be lost because some dates stand in for all times.
  double dating_error = 0;
  std::vector<std::string> warnings = {};

  std::uint32_t new_variable() { return variables++; }
  [[nodiscard]] double maturity() const;
};

/// For a user's payoff, it has only the dates. The job must outlive it.
Product product_of(const Job& job);

}  // namespace warpdice::pricing::program
