// The grids of one job, which get finer until its price is accurate.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "pricing/one_asset/setup.hpp"

namespace warpdice::pricing::one_asset {

class Refinement {
 public:
  explicit Refinement(const Job& job);

  [[nodiscard]] const Setup& setup() const { return setup_; }

  /// The levels that must be solved next, which are none when it has ended.
  [[nodiscard]] uint32_t next_level() const { return static_cast<uint32_t>(values_.size()); }
  [[nodiscard]] uint32_t levels_wanted() const { return wanted_; }

  /// That of next_level().
  void add(const Solution& solution);

  /// When it has ended: the price without Greeks, or why there is none.
  [[nodiscard]] Outcome outcome() const;

 private:
  void start();
  [[nodiscard]] bool is_affordable(uint32_t level) const;
  [[nodiscard]] bool is_worth_refining() const;

  const Job* job_;

  Setup setup_;
  bool is_second_try_ = false;
  uint32_t wanted_ = 0;
  std::vector<double> values_;
  /// In the problem's unit.
  Estimate estimate_{0, HUGE_VAL};
  double target_;
};

}  // namespace warpdice::pricing::one_asset
