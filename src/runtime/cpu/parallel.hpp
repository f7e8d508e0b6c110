// A parallel loop whose body may throw.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>

#include "runtime/cpu/thread_pool.hpp"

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
  alignas(64) std::atomic<std::size_t> next = 0;
  const auto take_part = [&] {
    for (std::size_t k = next++; k < count; k = next++) {
      try {
        work(k);
      } catch (...) {
        if (!has_failed.test_and_set()) {
          error = std::current_exception();
        }
      }
    }
  };
  run_with_helpers(static_cast<int>(std::min(count, static_cast<std::size_t>(threads))), std::cref(take_part));
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace warpdice::runtime
