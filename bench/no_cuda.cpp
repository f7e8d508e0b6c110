#include "jobs.hpp"

namespace warpdice::bench {

Section cuda_jobs(const Settings& /*settings*/) {
  return {.name = "cuda", .conditions = "skipped: this build has no CUDA toolkit with cuRAND", .results = {}};
}

}  // namespace warpdice::bench
