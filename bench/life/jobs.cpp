// The dense algorithm beside the reference, two cores and a GPU's copy ceiling. Values are cell updates.
#include "bench/jobs.hpp"

#include <fmt/format.h>

#include "bench/gpus.hpp"
#include "bench/random/fill_work.hpp"
#include "life/steppers/stepper.hpp"

namespace warpdice::bench {
namespace {

using life::Algorithm;
using life::Compile;

Work steps_of(const Device& device, std::string_view rule, std::int64_t side, std::uint64_t generations,
              life::Options options = {Algorithm::dense, Compile::always}) {
  options.skips_ahead = false;
  const auto run = std::make_shared<life::Life>(device, life::Rule::parse(rule), life::Space{life::cube(side)},
                                                life::Soup{0.3}, options);
  return repeated(device, 1, [=] { run->step(generations); });
}

std::size_t updates(std::int64_t side, std::uint64_t generations) {
  return static_cast<std::size_t>(side * side * side) * generations;
}

void run_on_cpu(const Settings& settings, Section& section) {
  const std::int64_t side = settings.quick ? 32 : 512;
  const Work plain = steps_of(avx2_cpu(1), "4555", side, 1, {Algorithm::reference});
  const Peer reference{"reference", Race{updates(side, 1), 1}.median_rates({&plain}).front(), 200};
  constexpr std::uint64_t kGenerations = 4;
  const Race race{updates(side, kGenerations), rounds(settings)};
  const auto work = [&](const Device& device, const char* rule) { return steps_of(device, rule, side, kGenerations); };
  const Device widest = Device::cpu({.threads = 1});
  for (const char* const rule : {"4555", "Clouds 1", "4/4/5/M"}) {
    section.results.push_back(
        race.run(fmt::format("one core, {}, {}^3", rule, side), work(avx2_cpu(1), rule),
                 {{fmt::format("warpdice with {}", to_string(widest.isa())), {{"", work(widest, rule)}}}}));
  }
  section.results.front().peers.push_back(reference);
  section.results.push_back(
      race.run("two cores, 4555", work(avx2_cpu(2), "4555"), {{"one core", {{"", work(avx2_cpu(1), "4555")}}, 1.8}}));
}

void run_on_gpu(const Device& gpu, const Settings& settings, Section& section) {
  constexpr int kGenerations = 10;
  const std::int64_t side = settings.quick ? 128 : 2048;
  const Race race{updates(side, kGenerations), rounds(settings)};
  const auto add = [&](const std::string& rule, std::optional<double> least, Compile compile = Compile::always,
                       const std::vector<Rival>& rivals = {}) {
    const std::string job = fmt::format("{}{}, {}^3", rule, compile == Compile::never ? ", not compiled" : "", side);
    section.results.push_back(
        race.run(job, steps_of(gpu, rule, side, kGenerations, {Algorithm::dense, compile}), rivals));
    if (least) {
      section.results.back().peers.push_back({"the aim", least, 1});
    }
  };
  double aligned = 0;
  {
    const Buffer<char> from(gpu, updates(side, 1) / 8);
    Buffer<char> to(gpu, from.size());
    const Rival ceiling{"copy ceiling", {{"", repeated(gpu, kGenerations, [&] { copy(from, to.span()); })}}, 0.75};
    add("4555", 9e12, Compile::always, {ceiling});
    aligned = section.results.back().rate;
    add("5766", 9e12, Compile::always, {ceiling});
  }
  // The third has no pattern for the compiler to use.
  for (const char* const rule :
       {"Clouds 1", "Construction", "3D0,2,4,5,7,8,11,14,15,17,18,21,23,24,26/1,2,4,7,9,11,14,16,18,19,21,22,24,25",
        "Crystal Growth 1", "3D3/3E", "3D3/3C", "3333H"}) {
    add(rule, 7e12);
    section.results.back().job =
        std::string_view(rule).size() > 20 ? "a rule of 29 counts" : section.results.back().job;
  }
  add("4/4/5/M", 2.5e12);
  add("4555", {}, Compile::never);
  add("Construction", {}, Compile::never);

  const auto add_sized = [&](std::int64_t other, std::uint64_t generations, std::optional<double> target) {
    const Race own{updates(other, generations), std::min(race.rounds, 5)};
    const double bits = 8 * life::dense_bytes({{}, life::cube(other), true}, 1) / life::volume_of(life::cube(other));
    Result result = own.run(fmt::format("4555, {}^3, {:.2f} bits a cell", other, bits),
                            steps_of(gpu, "4555", other, generations), {});
    result.peers.push_back({fmt::format("{}^3", side), aligned, target});
    section.results.push_back(result);
  };
  add_sized(side - 48, kGenerations, 0.85);
  try {
    add_sized(4 * side, 2, {});
  } catch (const InvalidArgument& error) {
    section.conditions += fmt::format("; skipped: {}", error.what());
  }
}

}  // namespace

Section life_jobs(const Settings& settings) {
  Section section{.name = "life", .conditions = avx2_cpu(1).description(), .results = {}};
  run_on_cpu(settings, section);
  if (const std::optional<Device> gpu = device_if_there("cuda")) {
    section.conditions += "; " + gpu->description();
    run_on_gpu(*gpu, settings, section);
  }
  return section;
}

}  // namespace warpdice::bench
