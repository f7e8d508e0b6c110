// The threads of one parallel loop, and their workspaces.
#pragma once

#include <algorithm>
#include <functional>

#include "runtime/cpu/thread_pool.hpp"
#include "runtime/interrupt.hpp"
#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::cpu {

class Team {
 public:
  /// Takes as many threads as `count` pieces of work, of so many rows each, can keep busy.
  Team(int max_threads, uint64_t count, uint64_t rows_each)
      : share_(divide_up(kRowsInShare, rows_each)),
        threads_(static_cast<unsigned>(std::clamp<uint64_t>(count / share_, 1, static_cast<uint64_t>(max_threads)))) {}

  [[nodiscard]] unsigned threads() const { return threads_; }

  /// Calls work(k, the thread's number) for each k below `count`. An interrupt stops all threads, between two shares or
  /// wherever the work allows it, and is thrown from here.
  template <class Visit>
  void for_each(uint64_t count, const Visit& work) const {
    const auto run_share = [&](uint64_t number) {
      const unsigned thread = threads_ == 1 ? 0 : runtime::thread_number();
      for (uint64_t k = number * share_, end = std::min(k + share_, count); k < end; ++k) {
        work(k, thread);
      }
    };
    runtime::for_each_interruptibly(static_cast<int>(threads_), divide_up(count, share_), std::cref(run_share));
  }

 private:
  /// The least work that repays handing it to a thread.
  static constexpr uint64_t kRowsInShare = 1U << 14;

  /// The pieces that make up kRowsInShare.
  uint64_t share_;
  unsigned threads_;
};

/// A workspace for each thread of a team, each on cache lines of its own.
class Workspaces {
 public:
  Workspaces(Workspace& workspace, const Device& device, const Team& team, uint64_t bytes_each)
      : bytes_(divide_up(bytes_each, 64) * 64),
        data_(static_cast<std::byte*>(workspace.reserve(device, bytes_ * team.threads()))) {}

  [[nodiscard]] void* of(unsigned thread) const { return data_ + thread * bytes_; }

 private:
  uint64_t bytes_;
  std::byte* data_;
};

}  // namespace warpdice::tridiagonal::cpu
