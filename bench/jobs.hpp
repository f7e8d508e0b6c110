// The sections of the benchmark.
#pragma once

#include <cstddef>

#include "bench/report.hpp"

namespace warpdice::bench {

struct Settings {
  /// Small sizes and few rounds: shows that everything runs, and measures little.
  bool quick = false;
  /// The folder for pictures, if they are wanted.
  std::string plots;
  /// The folder that holds the published problems, in minimalloc/ and finpar/.
  std::string data;
  /// Whether the scenarios are also recorded, which takes most of their time.
  bool records = true;
};

inline int rounds(const Settings& settings) { return settings.quick ? 1 : 11; }

/// 2^bits values, or far fewer in a quick run.
inline std::size_t job_size(const Settings& settings, unsigned bits) {
  return std::size_t{1} << (settings.quick ? 16 : bits);
}

Section cpu_jobs(const Settings& settings);
Section distribution_jobs(const Settings& settings);
Section mkl_jobs(const Settings& settings);
Section thread_jobs(const Settings& settings);
Section command_jobs(const Settings& settings);
Section cuda_jobs(const Settings& settings);
Section engine_jobs(const Settings& settings);
Section opencl_jobs(const Settings& settings);
Section string_jobs(const Settings& settings);
Section life_jobs(const Settings& settings);
Section census_jobs(const Settings& settings);
Section life_scenarios(const Settings& settings);
Section viewer_jobs(const Settings& settings);
Section tridiagonal_jobs(const Settings& settings);
Section tridiagonal_cuda_jobs(const Settings& settings);
Section plan_jobs(const Settings& settings);
Section pricing_jobs(const Settings& settings);
Section pricing_cuda_jobs(const Settings& settings);
Section python_jobs(const Settings& settings);
Section numpy_jobs(const Settings& settings);
Section framework_jobs(const Settings& settings);
Section python_distribution_jobs(const Settings& settings);
Section tensor_jobs(const Settings& settings);
Section shuffle_jobs(const Settings& settings);
Section rank_jobs(const Settings& settings);

}  // namespace warpdice::bench
