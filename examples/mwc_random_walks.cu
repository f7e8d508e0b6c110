// Walks at random until a wall is met, with the engine `mwc`. Each thread stops drawing when its own walk ends.
#include <cmath>
#include <cstdio>
#include <warpdice/warpdice.hpp>

namespace wd = warpdice;

namespace {

constexpr unsigned kWalks = 1'000'000;
constexpr float kWall = 20;

__global__ void walk(wd::Seed seed, unsigned long long* total_steps) {
  const unsigned number = blockIdx.x * blockDim.x + threadIdx.x;
  if (number >= kWalks) {
    return;
  }
  wd::kernel::Mwc rng(seed, wd::Stream{0}, number);
  unsigned steps = 0;
  for (float place = 0; std::abs(place) < kWall; ++steps) {
    place += rng.draw(wd::kernel::Normal<float>());
  }
  atomicAdd(total_steps, steps);
}

}  // namespace

int main() try {
  wd::Buffer<unsigned long long> total_steps(wd::Device::cuda(), std::vector<unsigned long long>{0});
  walk<<<(kWalks + 255) / 256, 256>>>(wd::Seed{42}, total_steps.data());

  // A walk oversteps the wall by 0.5826 on average (Siegmund, 1979), and lasts about the square of that distance.
  const double mean = static_cast<double>(total_steps.to_vector()[0]) / kWalks;
  const double expected = std::pow(kWall + 0.5826, 2);
  std::printf("a walk takes %.1f steps, and theory says about %.1f\n", mean, expected);
  return std::abs(mean - expected) < 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
