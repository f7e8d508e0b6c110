// Estimates pi with a warp engine. The generators carry on from launch to launch, whatever its shape.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <warpdice/warpdice.hpp>

namespace wd = warpdice;

namespace {

constexpr unsigned kWarps = 4096;
constexpr unsigned kPointsEach = 4096;

__global__ void count_hits(std::uint32_t* states, unsigned long long* hits) {
  wd::kernel::Warp rng(states);
  unsigned inside = 0;
  for (unsigned point = 0; point < kPointsEach; ++point) {
    const float x = rng.draw(wd::kernel::Uniform<float>());
    const float y = rng.draw(wd::kernel::Uniform<float>());
    inside += x * x + y * y < 1 ? 1 : 0;
  }
  rng.save(states);
  atomicAdd(hits, inside);
}

}  // namespace

int main() try {
  const wd::Device gpu = wd::Device::cuda();
  wd::WarpGenerators generators(gpu, wd::kWarp, kWarps, wd::Seed{42});
  wd::Buffer<unsigned long long> hits(gpu, std::vector<unsigned long long>{0});

  count_hits<<<kWarps / 8, 256>>>(generators.states().data(), hits.data());
  count_hits<<<kWarps / 2, dim3(4, 4, 4)>>>(generators.states().data(), hits.data());

  const double points = 2.0 * kWarps * 32 * kPointsEach;
  const double estimate = 4 * static_cast<double>(hits.to_vector()[0]) / points;
  const double error = std::sqrt(estimate * (4 - estimate) / points);
  std::printf("pi is %.6f +- %.6f\n", estimate, error);
  return std::abs(estimate - std::numbers::pi) < 5 * error ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
