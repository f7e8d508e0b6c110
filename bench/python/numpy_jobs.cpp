// The Python package in place of NumPy's Generator: small calls, choices and long rows, beside NumPy, SciPy and
// PyTorch.
#include "bench/jobs.hpp"
#include "bench/python/peers.hpp"
#include "warpdice/device.hpp"

namespace warpdice::bench {

Section numpy_jobs(const Settings& settings) {
  const std::map<std::string, double> seconds =
      figures_from("warpdice-bench-numpy.py", {std::to_string(rounds(settings)), settings.quick ? "8" : "0"});
  Section section{.name = "numpy",
                  .conditions = seconds.empty() ? "skipped: python3 cannot import the package"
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
      section.results.push_back({job,
                                 values / seconds.at("warpdice " + line.substr(job_start)),
                                 {{peer, values / taken, job.starts_with("cuda dirichlet") ? 1.5 : 1}}});
    }
  }
  return section;
}

}  // namespace warpdice::bench
