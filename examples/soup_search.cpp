// Looks for a spaceship among small soups, and lists its cells. Arguments: a rule, and the first seed.
#include <cstdio>
#include <string>
#include <warpdice/warpdice.hpp>

namespace wd = warpdice;
namespace life = wd::life;

int main(int argument_count, char** arguments) try {
  const life::Rule rule = life::Rule::parse(argument_count > 1 ? arguments[1] : "4555");
  const life::Space space{.size = {32, 32, 32}, .boundary = life::Boundary::unbounded};
  for (std::uint64_t seed = argument_count > 2 ? std::stoull(arguments[2]) : 0;; ++seed) {
    life::Life run(wd::Device::cpu(), rule, space, {.density = 0.3, .seed = {seed}, .size = life::Point{5, 5, 5}});
    if (const auto fate = run.run_until_stable(60); fate && fate->displacement != life::Point{}) {
      const auto [x, y, z] = fate->displacement;
      std::printf("# From seed %lu: period %lu, displacement (%ld, %ld, %ld)\n", seed, fate->period, x, y, z);
      for (const life::Cell& cell : run.world().pattern.cells()) {
        std::printf("%ld,%ld,%ld\n", cell.at.x, cell.at.y, cell.at.z);
      }
      return 0;
    }
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
