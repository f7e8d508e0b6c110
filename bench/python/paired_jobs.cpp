// The Python package beside NumPy, SciPy, PyTorch and JAX, as scripts measure it in pairs.
#include "bench/jobs.hpp"
#include "bench/python/peers.hpp"
#include "warpdice/device.hpp"

namespace warpdice::bench {

namespace {

Section pairs_from(const std::string& name, const Settings& settings, double (*target_of)(std::string_view job)) {
  const std::map<std::string, double> seconds =
      figures_from("warpdice-bench-" + name + ".py", {std::to_string(rounds(settings)), settings.quick ? "8" : "0"});
  Section section{.name = name,
                  .conditions = seconds.empty() ? "skipped: python3 cannot import the package and its peers"
                                                : Device::cpu({.threads = 1}).description(),
                  .results = {}};
  for (const auto& [line, taken] : seconds) {
    // A line is the contender, the job and its values.
    const std::size_t job_start = line.find(' ') + 1;
    const std::size_t job_end = line.rfind(' ');
    const std::string peer = line.substr(0, job_start - 1);
    if (peer != "warpdice") {
      const std::string job = line.substr(job_start, job_end - job_start);
      const double values = std::stod(line.substr(job_end));
      section.results.push_back(
          {job, values / seconds.at("warpdice " + line.substr(job_start)), {{peer, values / taken, target_of(job)}}});
    }
  }
  return section;
}

}  // namespace

Section numpy_jobs(const Settings& settings) {
  return pairs_from("numpy", settings,
                    [](std::string_view job) { return job.starts_with("cuda dirichlet") ? 1.5 : 1; });
}

Section framework_jobs(const Settings& settings) {
  return pairs_from("frameworks", settings, [](std::string_view job) {
    return job.starts_with("small")             ? 1 / 1.5
           : job.starts_with("cpu scan")        ? 0.5
           : job.starts_with("column")          ? 0.8
           : job.starts_with("jax tridiagonal") ? 3
           : job.starts_with("gamma")           ? 1
                                                : 0.97;
  });
}

}  // namespace warpdice::bench
