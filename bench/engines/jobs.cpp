// Engines inside a kernel, beside cuRAND's, and the time to seed a GPU's worth of them.
#include "bench/jobs.hpp"

#include <fmt/format.h>

#include <map>

#include "bench/cuda_timing.hpp"
#include "bench/engines/kernels.hpp"
#include "runtime/gpus.hpp"
#include "warpdice/mwc_generators.hpp"
#include "warpdice/warp_generators.hpp"

namespace warpdice::bench {
namespace {

std::vector<Result> race_words(const Race& race, SumShape shape) {
  using Targets = std::pair<std::optional<double>, std::optional<double>>;
  std::map<std::string, Targets> targets{
      {"mwc", {1.5, std::nullopt}}, {"warp", {1, 2.5}}, {"warp-standard", {1.15, std::nullopt}}};
  const Work xorwow = xorwow_word_sum(shape);
  const std::vector<Variant> philox = curand_philox_word_sums(shape);
  std::vector<Result> results;
  for (const Variant& engine : word_sums(shape)) {
    const Targets target = targets[engine.name];
    results.push_back(
        race.run(engine.name, engine.work,
                 {{"cuRAND XORWOW", {{"", xorwow}}, target.first}, {"cuRAND Philox", philox, target.second}}));
  }
  return results;
}

/// Wall time, with the allocation and the wait for the GPU. Large seeds take the host longest.
template <class Generators, class... Engine>
Latency seeding(const Settings& settings, std::string_view name, std::size_t count, const Engine&... engine) {
  const Work seed_all = [&] {
    const Generators generators(Device::cuda(), engine..., count, Seed{0xfedcba9876543210}, Stream{7});
    generators.device().synchronize();
  };
  const Race race{.values = 1, .rounds = rounds(settings)};
  return {.job = fmt::format("seeding {} of {}", count, name),
          .seconds = 1 / race.median_rates({&seed_all}).front(),
          .most_seconds = 2e-3};
}

}  // namespace

Section engine_jobs(const Settings& settings) {
  if (const auto& census = runtime::cuda_gpus().census(); census.gpus == 0) {
    return {.name = "engines", .conditions = "skipped: " + census.why_none, .results = {}};
  }
  const SumShape shape{.threads = resident_threads(), .each = settings.quick ? 64U : 32768U};
  const Race race{
      .values = std::size_t{shape.threads} * shape.each, .rounds = rounds(settings), .stopwatch = gpu_seconds};
  Section section{.name = "engines",
                  .conditions = fmt::format("{}; {} threads sum {} draws each", Device::cuda().description(),
                                            shape.threads, shape.each),
                  .results = race_words(race, shape)};
  const std::vector<Variant> xorwow = xorwow_normal_sums(shape);
  for (const Variant& engine : normal_sums(shape)) {
    const auto target = engine.name == "mwc" ? std::optional(1.0) : std::nullopt;
    section.results.push_back(
        race.run("normal f32 by " + engine.name, engine.work, {{"cuRAND XORWOW", xorwow, target}}));
  }
  for (const Variant& engine : gamma_sums(shape)) {
    section.results.push_back(race.run("gamma(2) f32 by " + engine.name, engine.work, {}));
  }
  section.latencies = {seeding<MwcGenerators>(settings, "mwc", shape.threads),
                       seeding<WarpGenerators>(settings, "warp", shape.threads / 32, kWarp),
                       seeding<WarpGenerators>(settings, "warp-buffered", shape.threads / 32, kWarpBuffered)};
  return section;
}

}  // namespace warpdice::bench
