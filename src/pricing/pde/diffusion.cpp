#include "pricing/pde/diffusion.hpp"

#include <numbers>

namespace warpdice::pricing {

// With M = I - cA, the stages are M m = v + c source, and M v' = v + (1 + sqrt 2)(m - v) + c source. Neither
// multiplies by A, which would cancel badly where A is huge.
void Diffusion::advance(double dt) {
  const double c = (1 - 1 / std::numbers::sqrt2) * dt;
  const std::size_t points = values.size();
  double upper = 0;
  double unknown = 0;
  for (std::size_t k = 0; k < points; ++k) {
    const Row& row = rows[k];
    const double reciprocal = 1 / ((1 - c * row.diag) - c * row.lower * upper);
    const double lower = c * row.lower * reciprocal;
    upper = c * row.upper * reciprocal;
    unknown = (values[k] + c * row.source) * reciprocal + lower * unknown;
    work_[k] = {reciprocal, lower, upper, unknown};
  }
  unknown = 0;
  for (std::size_t k = points; k-- > 0;) {
    unknown = work_[k].unknown + work_[k].upper * unknown;
    values[k] =
        (values[k] + (1 + std::numbers::sqrt2) * (unknown - values[k]) + c * rows[k].source) * work_[k].reciprocal;
  }
  unknown = 0;
  for (std::size_t k = 0; k < points; ++k) {
    values[k] = unknown = values[k] + work_[k].lower * unknown;
  }
  unknown = 0;
  for (std::size_t k = points; k-- > 0;) {
    values[k] = unknown = values[k] + work_[k].upper * unknown;
  }
}

}  // namespace warpdice::pricing
