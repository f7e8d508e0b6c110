// A parallel loop whose body may throw. Its users link OpenMP.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>

namespace warpdice::runtime {

/// Calls work(k) for each k below `count`, and then throws one of the exceptions, if there were any.
template <class Work>
void in_parallel(int threads, std::size_t count, const Work& work) {
  if (count <= 1 || threads == 1) {
    for (std::size_t k = 0; k < count; ++k) {
      work(k);
    }
    return;
  }
  std::exception_ptr error;
  std::atomic_flag has_failed;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (std::size_t k = 0; k < count; ++k) {
    try {
      work(k);
    } catch (...) {
      if (!has_failed.test_and_set()) {
        error = std::current_exception();
      }
    }
  }
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace warpdice::runtime
