// A job as Monte Carlo sees it: its contract as a product, and its model on time steps of any fineness.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pricing/job.hpp"
#include "pricing/monte_carlo/simulation.hpp"
#include "pricing/program/compiler.hpp"

namespace warpdice::pricing {

/// What may differ between the simulations of one job.
struct Scenario {
  /// How often the steps are halved.
  std::uint32_t level = 0;
  bool is_for_adjoint = false;
  /// In place of the job's.
  const Market* market = nullptr;
  /// How much later today is.
  double delay = 0;
};

/// A model, and when the product's events run on it.
struct Timeline {
  TimeGrid grid;
  Model model;
  std::vector<program::Appointment> appointments;
};

/// The job must outlive it.
class Problem {
 public:
  explicit Problem(const Job& job);
  /// For a product that is not the job's contract.
  Problem(const Job& job, program::Product product);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const program::Product& product() const { return product_; }
  [[nodiscard]] double maturity() const { return maturity_; }
  [[nodiscard]] bool is_users_payoff() const { return std::holds_alternative<Payoff>(job_.contract); }

  /// Whether the price comes from a program, and not from a payoff in C++.
  [[nodiscard]] bool is_program() const { return is_program_; }
  /// Whether the price depends on the lengths of the steps.
  [[nodiscard]] bool needs_steps() const { return needs_steps_; }
  [[nodiscard]] bool has_exercise() const { return is_program_ && compiler().has_exercise(); }
  [[nodiscard]] bool may_jump() const;
  [[nodiscard]] bool watches_every_step() const;

  /// Not for a user's payoff.
  [[nodiscard]] const program::Compiler& compiler() const;

  [[nodiscard]] TimeGrid grid(const Scenario& scenario) const;

  /// Whether the steps of that level, when halved, stay within the limits.
  [[nodiscard]] bool can_halve(std::uint32_t level) const;

  /// Its model has no importance sampling yet.
  [[nodiscard]] Timeline timeline(const Scenario& scenario = {}) const;

  /// A program that is to run on so many paths.
  [[nodiscard]] program::Program link(const program::Compiled& compiled, const Timeline& timeline, std::uint64_t paths,
                                      const program::Fitted& fitted = {}) const;

 private:
  [[nodiscard]] double max_step() const;
  [[nodiscard]] const Market& market_of(const Scenario& scenario) const;
  /// Whether a payoff in C++ runs on plain paths.
  [[nodiscard]] bool is_plain(const Scenario& scenario) const;

  const Job& job_;
  program::Product product_;
  double maturity_;
  bool is_program_, needs_steps_;
  /// Built-in payoffs on plain paths need none.
  mutable std::optional<program::Compiler> compiler_;
};

}  // namespace warpdice::pricing
