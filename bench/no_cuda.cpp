#include "bench/jobs.hpp"

namespace warpdice::bench {
namespace {

Section skipped(const char* name) {
  return {
      .name = name, .conditions = "skipped: this build has no CUDA toolkit with cuRAND and cuSPARSE", .results = {}};
}

}  // namespace

Section cuda_jobs(const Settings& /*settings*/) { return skipped("cuda"); }
Section shuffle_jobs(const Settings& /*settings*/) { return skipped("shuffle"); }
Section engine_jobs(const Settings& /*settings*/) { return skipped("engines"); }
Section tridiagonal_cuda_jobs(const Settings& /*settings*/) { return skipped("tridiagonal-cuda"); }

}  // namespace warpdice::bench
