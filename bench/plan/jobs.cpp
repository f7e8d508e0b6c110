// The planner and the packer, judged by their time.
#include "bench/jobs.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <random>

#include "bench/timing.hpp"
#include "plan/formats/buffer_table.hpp"
#include "warpdice/plan.hpp"

namespace warpdice::bench {
namespace {

/// A file's capacity is in its name, as in A.1048576.csv.
void pack_files(const Settings& settings, Section& section) {
  const std::filesystem::path folder = std::filesystem::path(settings.data) / "minimalloc";
  if (!std::filesystem::is_directory(folder)) {
    section.conditions += "; without MiniMalloc's files, which --data finds";
    return;
  }
  std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  std::erase_if(files, [](const std::filesystem::path& file) { return file.extension() != ".csv"; });
  std::ranges::sort(files);
  for (const std::filesystem::path& file : files) {
    const std::vector<plan::Request> requests = io::read_buffer_table(file).requests;
    const std::uint64_t capacity = std::stoull(file.stem().extension().string().substr(1));
    plan::Packing packing;
    const double fitting =
        median_seconds(rounds(settings), [&] { packing = plan::pack(requests, {.capacity = capacity}); });
    section.latencies.push_back(
        {fmt::format("{}: {}", file.filename().string(), to_string(packing.outcome)), fitting, 3});
    const double minimising = median_seconds(rounds(settings), [&] { packing = plan::pack(requests); });
    section.latencies.push_back(
        {fmt::format("  minimised to {}, bound {}", packing.height, packing.lower_bound), minimising});
  }
}

/// Mostly small, with a long tail.
std::uint64_t skewed(std::mt19937_64& rng, unsigned bits) { return 1 + rng() % (std::uint64_t{2} << rng() % bits); }

std::vector<plan::Request> random_buffers(std::size_t count) {
  std::mt19937_64 rng(count);
  std::vector<plan::Request> requests(count);
  for (plan::Request& request : requests) {
    request.lower = static_cast<std::int64_t>(rng() % count);
    request.upper = request.lower + static_cast<std::int64_t>(skewed(rng, 10));
    request.size = 256 * skewed(rng, 12);
  }
  return requests;
}

/// Each statement makes an array from two earlier ones. One in ten is a copy, and one in ten works in place.
plan::Program random_program(std::size_t count, bool has_hints = false) {
  std::mt19937_64 rng(count);
  plan::Program program;
  std::vector<std::pair<plan::AnyArray, std::uint64_t>> arrays{{program.array("input", 256), 256}};
  program.input(arrays[0].first);
  const auto earlier = [&](unsigned bits) {
    return arrays[arrays.size() - std::min(arrays.size(), skewed(rng, bits))];
  };
  for (std::size_t k = 0; k < count; ++k) {
    const std::string name = std::to_string(k);
    const auto [near, near_bytes] = earlier(3);
    const plan::AnyArray far = earlier(10).first;
    const std::uint64_t bytes = k % 10 == 0 ? near_bytes : 256 * skewed(rng, 12);
    const plan::AnyArray made = k % 10 == 5 ? near : arrays.emplace_back(program.array(name, bytes), bytes).first;
    if (k % 10 == 0) {
      program.copy(name, near, made);
    } else {
      program.add({.name = name,
                   .reads = {near, far},
                   .writes = {made},
                   .may_overwrite = std::vector(has_hints ? 1 : 0, near)});
    }
  }
  program.output(arrays.back().first);
  return program;
}

/// A residual network's forward and backward passes, in which each statement has a cost of 1.
plan::Program training_program(std::size_t layers) {
  plan::Program program;
  std::size_t count = 0;
  const auto add = [&](std::vector<plan::AnyArray> reads, std::uint64_t mebibytes) {
    const std::string name = std::to_string(count++);
    const plan::AnyArray result = program.array(name, mebibytes << 20);
    program.add({.name = name, .reads = std::move(reads), .writes = {result}, .cost = 1});
    return result;
  };
  plan::AnyArray x = add({}, 1);
  std::vector<std::pair<plan::AnyArray, plan::AnyArray>> saved;
  while (saved.size() < layers) {
    const plan::AnyArray hidden = saved.emplace_back(x, add({add({x}, 4)}, 4)).second;
    x = add({x, add({hidden}, 1)}, 1);
  }
  for (; !saved.empty(); saved.pop_back()) {
    const plan::AnyArray inner = add({add({x}, 4), saved.back().second}, 4);
    x = add({x, add({inner, saved.back().first}, 1)}, 1);
  }
  program.output(x);
  return program;
}

double ratio(std::uint64_t bytes, std::uint64_t other) {
  return static_cast<double>(bytes) / static_cast<double>(other);
}

void run_models(const Settings& settings, Section& section) {
  const auto measure = [&](const std::string& name, const plan::Program& program, const plan::PlanOptions& options,
                           double target) {
    std::optional<plan::Plan> made;
    const double seconds = wall_seconds([&] { made.emplace(program, options); });
    const plan::Plan& plan = made.value();  // NOLINT(bugprone-unchecked-optional-access): made just above
    section.latencies.push_back(
        {fmt::format("{}, to {:.3f} of greedy{}", name, ratio(plan.arena_bytes(), plan.greedy_bytes()),
                     options.capacity ? fmt::format(", {} runs added", plan.added_cost()) : ""),
         seconds, target});
  };
  const std::size_t count = settings.quick ? 10 : 10'000;
  measure(fmt::format("plan {} statements", count), random_program(count), {}, 5);
  measure("  with hints", random_program(count, true), {}, 5);
  const std::size_t layers = settings.quick ? 4 : 256;
  const std::uint64_t mebibytes = 16 + layers / 2;
  measure(fmt::format("train {} layers in {} MiB", layers, mebibytes), training_program(layers),
          {.capacity = mebibytes << 20}, 10);
}

void run_large(const Settings& settings, Section& section) {
  const std::size_t small = settings.quick ? 10 : 100'000;
  double most_packing = 5;
  double most_planning = 5;
  for (const std::size_t count : {small, 10 * small}) {
    const std::vector<plan::Request> requests = random_buffers(count);
    plan::Packing packing;
    const double packing_time = wall_seconds([&] { packing = plan::pack(requests); });
    section.latencies.push_back(
        {fmt::format("pack {} buffers, to {:.3f} of the bound", count, ratio(packing.height, packing.lower_bound)),
         packing_time, std::exchange(most_packing, 15 * packing_time)});
    std::optional<plan::Plan> made;
    const double planning_time = wall_seconds([&] { made.emplace(random_program(count)); });
    const plan::Plan& plan = made.value();  // NOLINT(bugprone-unchecked-optional-access): made just above
    section.latencies.push_back(
        {fmt::format("plan {} statements, to {:.3f} of greedy", count, ratio(plan.arena_bytes(), plan.greedy_bytes())),
         planning_time, std::exchange(most_planning, 15 * planning_time)});
  }
}

}  // namespace

Section plan_jobs(const Settings& settings) {
  Section section{.name = "plan", .conditions = Device::cpu({.threads = 1}).description(), .results = {}};
  pack_files(settings, section);
  run_models(settings, section);
  run_large(settings, section);
  return section;
}

}  // namespace warpdice::bench
