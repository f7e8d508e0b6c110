#include "life/steppers/chooser.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpdice::life {
namespace {

/// The other algorithm must be this much faster, so that the choice does not flap.
constexpr double kMargin = 1.2;

}  // namespace

double Chooser::dense_seconds(const Window& window) const {
  const CellView grid = grid_shape(window, planes_);
  const double row = std::ceil(static_cast<double>(grid.pitch) / costs_.row_unit) * costs_.row_unit;
  return costs_.dense_step + row * grid.rows * grid.layers * planes_ * costs_.dense_word;
}

double Chooser::sparse_seconds(double activity) const {
  return costs_.sparse_step + activity * planes_ * costs_.sparse_brick;
}

bool Chooser::dense_fits(const Window& window) const {
  return can_index(grid_shape(window, planes_)) && has_room(processor_, dense_bytes(window, planes_));
}

Algorithm Chooser::first(const Window& window, double bricks) const {
  return dense_seconds(window) <= sparse_seconds(bricks) && dense_fits(window) ? Algorithm::dense : Algorithm::sparse;
}

bool Chooser::wants_look(Algorithm current, const Window& window, bool needs_bounds) {
  ++since_look_;
  if (current == Algorithm::sparse) {
    // The sparse algorithm knows its activity for free, but finding its bounds takes a pass over the cells.
    return since_look_ >= (needs_bounds ? 32U : 1U);
  }
  // Sampling the activity may take at most a tenth of the time.
  const double step = dense_seconds(window);
  return step > kMargin * sparse_seconds(1) && static_cast<double>(since_look_) * step >= 10 * costs_.look;
}

bool Chooser::wants_switch(Algorithm current, const Window& window, double activity, std::uint64_t generations_ahead) {
  const double dense = dense_seconds(window);
  const double sparse = sparse_seconds(activity);
  const auto [own, other] = current == Algorithm::dense ? std::pair(dense, sparse) : std::pair(sparse, dense);
  const std::uint64_t generations = std::exchange(since_look_, 0);
  regretted_ = own > kMargin * other ? regretted_ + generations : 0;
  // A state that has lasted is taken to last as long again. A switch goes over the grid and the active bricks a few
  // times.
  const double saved = (own - other) * static_cast<double>(std::max(regretted_, generations_ahead));
  if (regretted_ == 0 || saved < costs_.change_over + 2 * (dense + sparse) ||
      (current == Algorithm::sparse && !dense_fits(window))) {
    return false;
  }
  regretted_ = 0;
  return true;
}

}  // namespace warpdice::life
