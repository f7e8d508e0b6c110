// Fills an array on the best device, and shows that the CPU gives the same bits.
#include <cstdio>
#include <vector>
#include <warpdice/warpdice.hpp>

namespace wd = warpdice;

int main() try {
  wd::Buffer<float> x(wd::Device::best(), 1'000'000);
  wd::Generator rng(wd::Seed{42});
  rng.fill(x, wd::Gamma{.shape = 2, .scale = 1.25});

  std::vector<float> on_cpu(x.size());
  wd::Generator(wd::Seed{42}).fill(on_cpu, wd::Gamma{.shape = 2, .scale = 1.25});
  const bool same = x.to_vector() == on_cpu;
  std::printf("%s and cpu %s\n", x.device().name().c_str(), same ? "agree" : "differ");
  return same ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
