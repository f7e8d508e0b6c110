// Runs a program with and without its plan, and compares its results with the library's.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <warpdice/plan.hpp>

#include "for_each.hpp"

/// results_of(runner) fills the inputs, runs it, and returns a vector of doubles.
template <class Results>
int check_staged(const warpdice::plan::Program& program, const Results& results_of, const std::vector<double>& expected,
                 double tolerance) {
  const warpdice::plan::Plan planned(program);
  const warpdice::plan::Plan unplanned(program, warpdice::plan::kUnplanned);
  std::printf("%zu KiB planned, %zu KiB packed greedily\n", planned.arena_bytes() / 1024,
              planned.greedy_bytes() / 1024);
  bool is_right = planned.arena_bytes() < unplanned.arena_bytes();
  for (const warpdice::Device& device : devices_to_try()) {
    const std::vector<double> results = results_of(warpdice::plan::Runner(device, planned));
    std::printf("%s: %.10f, and the library has %.10f\n", device.name().c_str(), results.back(), expected.back());
    is_right &= results == results_of(warpdice::plan::Runner(device, unplanned)) &&
                std::ranges::equal(results, expected, [=](double a, double b) { return std::abs(a - b) < tolerance; });
  }
  return is_right ? 0 : 1;
}
