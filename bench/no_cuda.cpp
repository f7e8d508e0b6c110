#include "jobs.hpp"

namespace warpdice::bench {
namespace {

Section skipped(const char* name) {
  return {.name = name, .conditions = "skipped: this build has no CUDA toolkit with cuRAND", .results = {}};
}

}  // namespace

Section cuda_jobs(const Settings& /*settings*/) { return skipped("cuda"); }
Section engine_jobs(const Settings& /*settings*/) { return skipped("engines"); }

}  // namespace warpdice::bench
