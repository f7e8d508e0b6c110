// Compiles a product into the programs that price it, train its exercise and differentiate it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pricing/program/product.hpp"
#include "pricing/program/program.hpp"
#include "pricing/program/writer.hpp"

namespace warpdice::pricing::program {

/// One run of an event, which is its `index`th.
struct Appointment {
  std::uint32_t date, event, index;
  double time;
};

/// The code of one form, with what each event needs besides.
struct Compiled {
  Form form;
  Code code;
  std::vector<Findings> events;
  /// For each event, whether it may stop the contract.
  std::vector<bool> may_stop;
};

/// The numbers of a program that come from paths, each kind in the order in which the program meets them.
struct Fitted {
  /// For each opportunity to exercise, as regression::fit gives them.
  std::span<const double> policy = {};
  /// A slope and an offset for each comparison.
  std::span<const double> ramps = {};
};

/// The product and the market must outlive it.
class Compiler {
 public:
  Compiler(const Product& product, const Market& market);

  [[nodiscard]] bool has_exercise() const { return has_exercise_; }
  /// Whether the payoff may jump as the prices move.
  [[nodiscard]] bool may_jump() const { return may_jump_; }
  [[nodiscard]] bool reads_step_variances() const { return reads_step_variances_; }
  [[nodiscard]] const regression::Basis& basis() const { return context_.basis; }

  /// The smoothed form has adjoints. Training has one more block, which stores the total.
  [[nodiscard]] Compiled compile(Form form) const;

  /// `discounts` has a number for each date.
  [[nodiscard]] Program link(const Compiled& compiled, std::span<const Appointment> appointments,
                             std::span<const double> discounts, const Fitted& fitted = {}) const;

 private:
  bool learn_from_events();

  const Product& product_;
  Context context_;
  /// For each variable, how many events set it.
  std::vector<std::uint32_t> setters_;
  bool has_exercise_ = false, may_jump_ = false, reads_step_variances_ = false;
};

}  // namespace warpdice::pricing::program
