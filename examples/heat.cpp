// Heat spreads over a plate with cold edges. Each step is implicit along one axis and then along the other, in place.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>
#include <warpdice/tridiagonal.hpp>

namespace wd = warpdice;
namespace td = warpdice::tridiagonal;

int main() {
  constexpr std::size_t kSide = 255;
  constexpr int kSteps = 100;
  constexpr double kTime = 0.01;
  constexpr double kRatio = kTime / kSteps * (kSide + 1) * (kSide + 1);
  const auto wave = [](std::size_t k) { return std::sin(std::numbers::pi * static_cast<double>(k + 1) / (kSide + 1)); };
  std::vector<double> start(kSide * kSide);
  for (std::size_t k = 0; k < start.size(); ++k) {
    start[k] = wave(k / kSide) * wave(k % kSide);
  }

  const wd::Device device = wd::Device::best();
  wd::Buffer<double> plate(device, start);
  const wd::Buffer<double> off(device, std::vector(kSide, -kRatio));
  const wd::Buffer<double> diag(device, std::vector(kSide, 1 + 2 * kRatio));
  // Every line has the same matrix.
  const td::Factors<double> factors({off, diag, off, {.rows = kSide, .systems = kSide, .system_stride = 0}});
  td::Solver solver;
  for (int step = 0; step < kSteps; ++step) {
    for (const std::size_t axis : {0U, 1U}) {
      solver.solve(factors, plate, plate, {.sides = {.layout = td::Layout::along({kSide, kSide}, axis)}});
    }
  }

  const double middle = plate.to_vector()[start.size() / 2];
  const double exact = std::exp(-2 * std::numbers::pi * std::numbers::pi * kTime);
  std::printf("the middle has cooled to %.5f; the exact value is %.5f\n", middle, exact);
  return std::abs(middle - exact) < 1e-3 ? 0 : 1;
}
