// Each distribution from Python, beside NumPy on one core and CuPy on a GPU.
#include <fmt/format.h>

#include <algorithm>

#include "bench/jobs.hpp"
#include "bench/python/peers.hpp"
#include "bench/random/listed_jobs.hpp"

namespace warpdice::bench {

Section python_distribution_jobs(const Settings& settings) {
  std::vector<std::string> jobs;
  std::ranges::transform(listed_jobs(), std::back_inserter(jobs), &ListedJob::name);
  jobs.insert(jobs.end(), {"integers(1000)", "dirichlet([1, 2, 3, 4])", "multinomial(20, [0.1, 0.2, 0.3, 0.15, 0.25])",
                           "multivariate_hypergeometric([10, 5, 20, 25], 25)"});
  const std::size_t on_core = job_size(settings, 19);
  const std::size_t on_gpu = job_size(settings, 26);
  std::vector<std::string> arguments{std::to_string(on_core), std::to_string(on_gpu), std::to_string(rounds(settings))};
  arguments.insert(arguments.end(), jobs.begin(), jobs.end());
  const std::map<std::string, double> rates = figures_from("warpdice-bench-distributions.py", arguments);
  Section section{.name = "python-distributions",
                  .conditions = rates.empty() ? "skipped: python3 cannot import the package"
                                              : fmt::format("{}; new arrays of {} values, or {} on the GPU",
                                                            Device::cpu({.threads = 1}).description(), on_core, on_gpu),
                  .results = {}};
  for (const auto& [place, peer] : {std::pair<std::string, std::string>{"cpu ", "NumPy"}, {"cuda ", "CuPy"}}) {
    const std::optional<double> target = peer == "NumPy" ? std::optional(2.0) : std::nullopt;
    for (const std::string& job : jobs) {
      if (const auto ours = rates.find(place + job); ours != rates.end()) {
        section.results.push_back(
            {ours->first, ours->second, {{peer, rates.at(fmt::format("{} {}", peer, job)), target}}});
      }
    }
  }
  return section;
}

}  // namespace warpdice::bench
