// The threads of one loop, and their workspace.
#pragma once

#include <omp.h>

#include <algorithm>

#include "tridiagonal/jobs.hpp"

namespace warpdice::tridiagonal::cpu {

class Team {
 public:
  /// For `count` pieces of work.
  Team(int most_threads, uint64_t count, uint64_t rows_each)
      : share_(pieces_of(kRowsInShare, rows_each)),
        threads_(static_cast<unsigned>(std::clamp<uint64_t>(count / share_, 1, static_cast<uint64_t>(most_threads)))) {}

  [[nodiscard]] unsigned threads() const { return threads_; }

  /// Calls work(k, thread's number).
  template <class Visit>
  void for_each(uint64_t count, const Visit& work) const {
    if (threads_ == 1) {
      for (uint64_t k = 0; k < count; ++k) {
        work(k, 0U);
      }
      return;
    }
#pragma omp parallel for num_threads(threads_) schedule(guided, share_)
    for (uint64_t k = 0; k < count; ++k) {
      work(k, static_cast<unsigned>(omp_get_thread_num()));
    }
  }

 private:
  /// What repays handing work to a thread.
  static constexpr uint64_t kRowsInShare = 1U << 14;

  uint64_t share_;
  unsigned threads_;
};

class Rooms {
 public:
  Rooms(Buffer<std::byte>& buffer, const Device& device, const Team& team, uint64_t bytes_each)
      : bytes_(pieces_of(bytes_each, 64) * 64),
        data_(static_cast<std::byte*>(reserve(buffer, device, bytes_ * team.threads()))) {}

  [[nodiscard]] void* of(unsigned thread) const { return data_ + thread * bytes_; }

 private:
  uint64_t bytes_;
  std::byte* data_;
};

}  // namespace warpdice::tridiagonal::cpu
