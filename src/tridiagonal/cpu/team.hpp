// The threads of one parallel loop, and their workspaces.
#pragma once

#include <algorithm>
#include <functional>

#include "runtime/interrupt.hpp"
#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::cpu {

class Team {
 public:
  /// Takes as many threads as `count` pieces of work, of so many rows each, can keep busy.
  Team(int max_threads, uint64_t count, uint64_t rows_each)
      : rows_each_(rows_each),
        share_(divide_up(kRowsInShare, rows_each)),
        threads_(static_cast<unsigned>(std::clamp<uint64_t>(count / share_, 1, static_cast<uint64_t>(max_threads)))) {}

  [[nodiscard]] unsigned threads() const { return threads_; }

  /// Calls work(k, the thread's number) for each k below `count`. An interrupt of the calling thread stops all threads,
  /// between two calls or wherever the work calls runtime::allow_interrupt(), and its exception is thrown from here.
  template <class Visit>
  void for_each(uint64_t count, const Visit& work) const {
    const auto run_range = [&](uint64_t first, uint64_t end, unsigned thread) {
      for (uint64_t k = first; k < end; ++k) {
        work(k, thread);
      }
    };
    if (threads_ > 1) {
      in_parallel(count, std::cref(run_range));
      return;
    }
    const uint64_t step = share_ * kSharesBetweenChecks;
    run_range(0, std::min(step, count), 0);
    for (uint64_t first = step; first < count; first += step) {
      runtime::allow_interrupt();
      run_range(first, std::min(first + step, count), 0);
    }
  }

 private:
  /// The least work that repays handing it to a thread.
  static constexpr uint64_t kRowsInShare = 1U << 14;
  static constexpr uint64_t kSharesBetweenChecks = 16;

  void in_parallel(uint64_t count, const std::function<void(uint64_t, uint64_t, unsigned)>& run_range) const;

  uint64_t rows_each_;
  /// The pieces that make up kRowsInShare.
  uint64_t share_;
  unsigned threads_;
};

/// A workspace for each thread of a team, each on cache lines of its own.
class Workspaces {
 public:
  Workspaces(Buffer<std::byte>& buffer, const Device& device, const Team& team, uint64_t bytes_each)
      : bytes_(divide_up(bytes_each, 64) * 64),
        data_(static_cast<std::byte*>(reserve(buffer, device, bytes_ * team.threads()))) {}

  [[nodiscard]] void* of(unsigned thread) const { return data_ + thread * bytes_; }

 private:
  uint64_t bytes_;
  std::byte* data_;
};

}  // namespace warpdice::tridiagonal::cpu
