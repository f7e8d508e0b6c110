#include "pricing/formulas/differences.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace warpdice::pricing::formulas {
namespace {

constexpr std::size_t kExtrapolations = 5;
constexpr std::size_t kMaxStepHalvings = 48;

/// Its error is that which the errors of the prices cause. The step has the sign of a one-sided difference's side.
Estimate difference_of(const Slice& slice, int order, double step, bool is_central) {
  const Estimate near = slice.at(step);
  const Estimate centre = slice.centre;
  if (order == 1) {
    const Estimate other = is_central ? slice.at(-step) : centre;
    const double width = is_central ? 2 * step : step;
    return {(near.value - other.value) / width, (near.standard_error + other.standard_error) / std::abs(width)};
  }
  const Estimate far = slice.at(is_central ? -step : 2 * step);
  const Estimate middle = is_central ? centre : near;
  const Estimate end = is_central ? near : centre;
  return {(far.value - 2 * middle.value + end.value) / (step * step),
          (far.standard_error + 2 * middle.standard_error + end.standard_error) / (step * step)};
}

}  // namespace

Estimate derivative_of(const Slice& slice, int order) {
  const bool is_central = std::min(slice.room_below, slice.room_above) > slice.step;
  double step = slice.room_above >= slice.room_below ? slice.step : -slice.step;
  // A row of Neville's table, whose entry k has had k terms of the error removed.
  std::array<Estimate, kExtrapolations + 1> row{};
  Estimate result;
  for (std::size_t level = 0; level < kMaxStepHalvings; ++level, step /= 2) {
    const auto before = row;
    const std::size_t last = std::min(level, kExtrapolations);
    row[0] = difference_of(slice, order, step, is_central);
    double power = 1;
    for (std::size_t k = 1; k <= last; ++k) {
      power *= is_central ? 4 : 2;
      row[k] = {(power * row[k - 1].value - before[k - 1].value) / (power - 1),
                (power * row[k - 1].standard_error + before[k - 1].standard_error) / (power - 1)};
    }
    const double change = std::abs(row[last].value - result.value);
    result = {row[last].value, change + row[last].standard_error};
    if (level >= 2 && (change <= row[last].standard_error || std::isnan(change))) {
      break;
    }
  }
  return result;
}

}  // namespace warpdice::pricing::formulas
