// The census, in soups a second, and the long runs that share its methods.
#include <fmt/format.h>

#include "bench/gpus.hpp"
#include "bench/jobs.hpp"
#include "bench/random/fill_work.hpp"
#include "life/geometry.hpp"
#include "warpdice/life/census.hpp"

namespace warpdice::bench {
namespace {

/// Each round takes new soups.
Result census_rate(const Settings& settings, const std::string& where, const Device& device, std::string_view rule,
                   std::size_t soups, std::optional<double> target = std::nullopt) {
  life::Census census({life::Rule::parse(rule), {0.28, {1}}});
  const Race race{settings.quick ? 10 : soups, std::min(rounds(settings), 5)};
  Result result = race.run(fmt::format("{}, soups of {}", where, rule), [&] { census.run(device, race.values); }, {});
  if (target) {
    result.peers.push_back({"the aim", target, 1});
  }
  return result;
}

void time_long_runs(const Settings& settings, Section& section) {
  const Device core = avx2_cpu(1);
  const Race race{settings.quick ? 100U : 20'000U, std::min(rounds(settings), 5)};
  const auto chaos = [&] { return life::Life(core, life::Rule::parse("B4/S4"), {life::cube(24)}, {0.3, {1}}); };
  section.results.push_back(race.run("generations until stable, B4/S4, 24^3",
                                     [&] { chaos().run_until_stable(race.values); },
                                     {{"plain steps", {{"", [&] { chaos().step(race.values); }}}}}));
  section.latencies.push_back({"10^12 generations of a glider on a torus", median_seconds(rounds(settings), [&] {
                                 life::Life run(
                                     core, {life::Rule::parse("Life"), {{1000, 1000, 1}}, life::pattern_of("xq4_153")});
                                 run.step(1'000'000'000'000);
                                 static_cast<void>(run.summary());
                               })});
}

}  // namespace

Section census_jobs(const Settings& settings) {
  Section section{.name = "census", .conditions = avx2_cpu(1).description(), .results = {}};
  section.results = {census_rate(settings, "one core", avx2_cpu(1), "4555", 20'000, 25e3),
                     census_rate(settings, "one core, widest set", Device::cpu({.threads = 1}), "4555", 20'000, 25e3),
                     census_rate(settings, "one core", avx2_cpu(1), "5766", 20'000),
                     census_rate(settings, "all cores", Device::cpu(), "4555", 200'000)};
  if (const std::optional<Device> gpu = device_if_there("cuda")) {
    section.conditions += "; " + gpu->description();
    section.results.push_back(census_rate(settings, "GPU", *gpu, "4555", 4'000'000, 4e6));
    section.results.push_back(census_rate(settings, "GPU", *gpu, "5766", 2'000'000));
  }
  time_long_runs(settings, section);
  return section;
}

}  // namespace warpdice::bench
