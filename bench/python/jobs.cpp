// The Python package: what a call costs over the same one in C++, gamma beside NumPy, and tensors beside PyTorch.
#include "bench/jobs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/gpus.hpp"
#include "bench/python/peers.hpp"
#include "warpdice/random.hpp"

namespace warpdice::bench {
namespace {

/// So few that the noise in their own time does not hide the call's.
constexpr std::size_t kFewValues = 256;

double seconds_in_cpp(const Device& device, bool has_array, int rounds) {
  constexpr int kCalls = 2000;
  Buffer<double> out(device, kFewValues);
  const Buffer<double> shapes(device, std::vector(kFewValues, 2.0));
  Generator generator(Seed{1});
  const Gamma gamma{.shape = has_array ? Parameter(shapes) : Parameter(2.0)};
  return median_seconds(rounds, repeated(device, kCalls, [&] { generator.fill(out, gamma); })) / kCalls;
}

/// A job on a tensor, beside the fastest of PyTorch's ways to do it.
Result beside_pytorch(const std::string& job, const std::map<std::string, double>& seconds, double values) {
  const std::map<std::string, double> targets{{"tensor normal f32, a new array", 1.5},
                                              {"tensor normal f32, loc a row and scale a column", 8},
                                              {"tensor gamma f32, a row of shapes", 2},
                                              {"tensor normal bf16", 1.5},
                                              {"tensor normal f32, transposed", 1}};
  double fastest = HUGE_VAL;
  for (const auto& [other, taken] : seconds) {
    fastest = other.starts_with("PyTorch") && other.ends_with(job) ? std::min(fastest, taken) : fastest;
  }
  return {job, values / seconds.at(job), {{"PyTorch", values / fastest, targets.at(job)}}};
}

}  // namespace

Section python_jobs(const Settings& settings) {
  const std::size_t values = job_size(settings, 22);
  const auto side = static_cast<std::size_t>(std::sqrt(job_size(settings, 28)));
  const std::map<std::string, double> seconds = figures_from(
      "warpdice-bench-python.py",
      {std::to_string(kFewValues), std::to_string(values), std::to_string(side), std::to_string(rounds(settings))});
  if (seconds.empty()) {
    return {.name = "python", .conditions = "skipped: python3 cannot import the package", .results = {}};
  }
  const Device cpu = Device::cpu({.threads = 1});
  Section section{
      .name = "python",
      .conditions = fmt::format("{}; {} values, or a tensor of {} rows and columns", cpu.description(), values, side),
      .results = {}};
  for (const auto& [job, taken] : seconds) {
    if (job.starts_with("gamma")) {
      const auto count = static_cast<double>(values);
      section.results.push_back({job + " f64", count / taken, {{"NumPy", count / seconds.at("NumPy " + job), 3}}});
    } else if (job.starts_with("tensor")) {
      section.results.push_back(beside_pytorch(job, seconds, static_cast<double>(side * side)));
    } else if (job.starts_with("cpu") || job.starts_with("cuda")) {
      const double in_cpp =
          seconds_in_cpp(job.starts_with("cpu") ? cpu : Device::cuda(), job.ends_with("shapes"), rounds(settings));
      section.latencies.push_back({fmt::format("{}, over C++'s {:.2g} us", job, 1e6 * in_cpp), taken - in_cpp, 10e-6});
    }
  }
  return section;
}

}  // namespace warpdice::bench
