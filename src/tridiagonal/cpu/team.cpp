#include "tridiagonal/cpu/team.hpp"

#include <omp.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>

namespace warpdice::tridiagonal::cpu {
namespace {

/// Unwinds a worker thread once the calling thread has been interrupted.
struct Stopped : std::exception {};

/// Only the calling thread can learn of an interrupt. It passes the news on through this flag.
thread_local const std::atomic<bool>* stop_flag = nullptr;

void check_stop_flag() {
  if (stop_flag->load(std::memory_order_relaxed)) {
    throw Stopped();
  }
}

/// Lets the calling thread wait for the workers, and look for interrupts meanwhile.
class Workers {
 public:
  void report_done() {
    const std::lock_guard lock(mutex_);
    ++done_;
    changed_.notify_one();
  }

  void wait_for(int count) {
    while (!are_done_soon(count)) {
      runtime::allow_interrupt();
    }
  }

 private:
  bool are_done_soon(int count) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, std::chrono::milliseconds(20), [&] { return done_ == count; });
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  int done_ = 0;
};

}  // namespace

void Team::in_parallel(uint64_t count, const std::function<void(uint64_t, uint64_t, unsigned)>& run_range) const {
  // Shorter pieces end soon enough by themselves, and OpenMP's own barrier wakes the calling thread faster.
  constexpr uint64_t kLongPieceRows = 1U << 19;
  const bool are_long = rows_each_ >= kLongPieceRows;
  std::atomic<uint64_t> next = 0;
  std::atomic<bool> stop = false;
  std::exception_ptr error;
  Workers workers;
  const auto take_ranges = [&](unsigned thread) {
    // The ranges shrink towards the end, so that the threads finish together.
    for (uint64_t first = 0; first < count;) {
      const uint64_t size = std::clamp((count - first) / (2 * threads_), share_, share_ * kSharesBetweenChecks);
      first = next.fetch_add(size, std::memory_order_relaxed);
      run_range(std::min(first, count), std::min(first + size, count), thread);
      first += size;
      runtime::allow_interrupt();
    }
  };
#pragma omp parallel num_threads(threads_)
  if (const auto thread = static_cast<unsigned>(omp_get_thread_num()); thread == 0) {
    try {
      take_ranges(thread);
      if (are_long) {
        workers.wait_for(omp_get_num_threads() - 1);
      }
    } catch (...) {
      error = std::current_exception();
      stop = true;
    }
  } else {
    stop_flag = &stop;
    try {
      const runtime::InterruptCheck interrupts(check_stop_flag);
      take_ranges(thread);
      if (are_long) {
        workers.report_done();
      }
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the calling thread holds the cause
    }
  }
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace warpdice::tridiagonal::cpu
