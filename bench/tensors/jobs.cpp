// Dropout, stochastic rounding and categorical draws from Python, beside PyTorch and a copy.
#include "bench/jobs.hpp"

#include "bench/gpus.hpp"
#include "bench/python/peers.hpp"

namespace warpdice::bench {
namespace {

std::optional<double> target_of(const std::string& job, const std::string& peer) {
  if (peer == "copy") {
    return job.ends_with("bf16") ? std::optional(0.85) : std::nullopt;
  }
  return job.starts_with("logits f32") && job.find("draws") == std::string::npos ? std::optional(4.0) : std::nullopt;
}

}  // namespace

Section tensor_jobs(const Settings& settings) {
  const std::optional<Device> gpu = device_if_there("cuda");
  const std::size_t values = job_size(settings, 28);
  const auto rates =
      gpu ? figures_from("warpdice-bench-tensors.py", {std::to_string(values), std::to_string(rounds(settings))})
          : std::map<std::string, double>{};
  if (!gpu || rates.empty()) {
    return {.name = "tensors", .conditions = "skipped: it needs a CUDA GPU, PyTorch and the package", .results = {}};
  }
  Section section{.name = "tensors", .conditions = gpu->description() + "; by the host's clock", .results = {}};
  // A peer's name follows its job's, after a colon.
  for (const auto& [job, rate] : rates) {
    if (job.find(':') == std::string::npos) {
      section.results.push_back({job, rate, {}});
      for (const std::string peer : {"copy", "PyTorch"}) {
        if (const auto found = rates.find(std::string(job).append(": ").append(peer)); found != rates.end()) {
          section.results.back().peers.push_back({peer, found->second, target_of(job, peer)});
        }
      }
    }
  }
  return section;
}

}  // namespace warpdice::bench
