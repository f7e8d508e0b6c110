// With t = nu^2 time, the variance is (alpha / nu)^2 times the integral of exp(2 Z - t). Reversing time shows that
// this integral is distributed as X, where dX = (1 + X) dt + 2 X dZ from X = 0 (Carmona, Petit and Yor 1997). So its
// density solves a Fokker-Planck equation in one dimension.
//
// The coordinate is w = ln(X / t) / r with r = sqrt(t), in which the density keeps a width near 1 at all times:
//
//   dw = ((exp(-r w) - 1) / r - r - w / 2) d(ln t) + 2 dZ(ln t), from a normal distribution of variance 4 / 3.
#include "pricing/pde/variance.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/pde/diffusion.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::pricing {
namespace {

/// The grid ends so far from w = 0 that under 1e-8 of the probability lies beyond.
constexpr double kDeviationsCovered = 6.5;

/// The density needs a finer grid than the quadrature does, and each node costs its user a time step.
constexpr std::size_t kStride = 2;

struct Axis {
  double first, step;

  [[nodiscard]] double at(double index) const { return first + index * step; }
};

/// Probability moves between neighbours at rates that stay positive however strong the drift is.
void set_rates(Diffusion& density, const Axis& w, double r) {
  std::ranges::fill(density.rows, Diffusion::Row{});
  const double diffusion = 2 / (w.step * w.step);
  // This is exp(-r w) - 1, which a recurrence keeps exact for a small r.
  double pull = std::expm1(-r * w.at(0.5));
  const double decay = std::expm1(-r * w.step);
  for (std::size_t k = 0; k + 1 < density.rows.size(); ++k) {
    const double half_drift = (pull / r - r - w.at(static_cast<double>(k) + 0.5) / 2) / (2 * w.step);
    const double mean_rate = std::sqrt(diffusion * diffusion + half_drift * half_drift);
    const double up = mean_rate + half_drift;
    const double down = std::max(mean_rate - half_drift, 0.0);
    density.rows[k].diag -= up;
    density.rows[k + 1].lower = up;
    density.rows[k + 1].diag -= down;
    density.rows[k].upper = down;
    pull += decay * (1 + pull);
  }
}

}  // namespace

std::vector<VarianceNode> variance_distribution(double spread, unsigned refinement) {
  if (spread < 1e-8) {
    return {{1, 1}};
  }
  const double coarse_step = 0.8 / (1 + spread);
  const auto points_over = [&](double length) {
    return static_cast<std::size_t>(std::ceil(length / (kStride * coarse_step))) * kStride * refinement;
  };
  // A price may grow as the root of the variance, which moves the part that matters upwards.
  const std::size_t below = points_over(kDeviationsCovered);
  const std::size_t points = below + points_over(kDeviationsCovered + 2.5 * spread) + 1;
  const Axis w{-static_cast<double>(below) * coarse_step / refinement, coarse_step / refinement};

  Diffusion density(points);
  for (std::size_t k = 0; k < points; ++k) {
    density.values[k] = std::exp(-0.375 * std::pow(w.at(static_cast<double>(k)), 2));
  }
  const unsigned steps = static_cast<unsigned>(2 + 4 * spread) * refinement;
  for (unsigned step = 0; step < steps; ++step) {
    set_rates(density, w, spread * (step + 0.5) / steps);
    density.advance(2 / (step + 0.5));
    runtime::allow_interrupt();
  }

  // The density vanishes as exp(-1 / (2 X)), so for a large spread the lowest nodes are empty.
  const std::size_t first =
      below - points_over(std::min(std::log(3 + 40 * spread * spread) / spread, kDeviationsCovered));
  std::vector<VarianceNode> nodes;
  double total = 0;
  for (std::size_t k = first; k < points; k += kStride) {
    nodes.push_back({std::exp(spread * w.at(static_cast<double>(k))), density.values[k]});
    total += density.values[k];
  }
  for (VarianceNode& node : nodes) {
    node.probability /= total;
  }
  return nodes;
}

}  // namespace warpdice::pricing
