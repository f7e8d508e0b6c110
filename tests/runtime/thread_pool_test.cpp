#include "runtime/cpu/thread_pool.hpp"

#include <omp.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "runtime/cpu/parallel.hpp"
#include "runtime/interrupt.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

/// A bit for the number of each thread. None returns before all have come.
unsigned numbers_of_full_team(int threads) {
  std::atomic<unsigned> numbers = 0;
  std::atomic<int> arrived = 0;
  runtime::run_with_helpers(threads, [&] {
    numbers |= 1U << runtime::thread_number();
    for (++arrived; arrived < threads;) {
      std::this_thread::yield();
    }
  });
  return numbers;
}

/// Helper 1 works until an interrupt stops it, and the caller has nothing to do but wait.
bool interrupts_a_helper() {
  static std::atomic<bool> is_waiting;
  is_waiting = false;
  std::atomic<bool> helper_works = false;
  const runtime::InterruptCheck check([] {
    if (is_waiting) {
      throw std::range_error("interrupted");
    }
  });
  try {
    runtime::for_each_interruptibly(2, 2, [&](std::uint64_t) {
      while (runtime::thread_number() == 1 || !helper_works) {
        helper_works = helper_works || runtime::thread_number() == 1;
        runtime::allow_interrupt();
        std::this_thread::yield();
      }
      is_waiting = true;
    });
  } catch (const std::range_error&) {
    return true;
  }
  return false;
}

TEST(ThreadPool, WakesItsHelpersWhetherTheySpinSleepOrHaveEnded) {
  EXPECT_EQ(numbers_of_full_team(4), 0b1111U);
  EXPECT_EQ(numbers_of_full_team(2), 0b11U);
  runtime::rest_helpers();
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(numbers_of_full_team(5), 0b11111U);
  runtime::end_helpers();
  EXPECT_EQ(numbers_of_full_team(3), 0b111U);
}

TEST(ThreadPool, RunsEachTaskOnceForSeveralCallers) {
  const auto count_wrong_loops = [](int& wrong) {
    for (unsigned loop = 0; loop < 3000; ++loop) {
      std::vector<int> runs(loop % 37);
      runtime::in_parallel(static_cast<int>(loop % 5) + 1, runs.size(), [&](std::size_t k) { ++runs[k]; });
      wrong += runs == std::vector<int>(runs.size(), 1) ? 0 : 1;
    }
  };
  int wrong[2]{};
  std::thread other(count_wrong_loops, std::ref(wrong[1]));
  count_wrong_loops(wrong[0]);
  other.join();
  EXPECT_EQ(wrong[0] + wrong[1], 0);
}

TEST(ThreadPool, ALoopInALoopRunsOnItsCallerAlone) {
  std::atomic<unsigned> calls = 0;
  std::atomic<unsigned> numbers = 0;
  runtime::in_parallel(3, 50, [&](std::size_t) {
    runtime::run_with_helpers(3, [&] {
      ++calls;
      numbers |= runtime::thread_number();
    });
  });
  EXPECT_EQ(calls, 50U);
  EXPECT_EQ(numbers, 0U);
}

TEST(ThreadPool, AnInterruptReachesAHelperWhileTheCallerWaits) { EXPECT_TRUE(interrupts_a_helper()); }

TEST(ThreadPool, AForkedChildStartsHelpersOfItsOwn) {
  EXPECT_EQ(numbers_of_full_team(3), 0b111U);
  EXPECT_EXIT(_exit(static_cast<int>(numbers_of_full_team(3))), ::testing::ExitedWithCode(0b111), "");
}

TEST(ThreadPool, OpenMpsThreadsServeAsWell) {
  const auto share = [] {
    omp_set_num_threads(2);
    runtime::share_openmp_threads();
    std::atomic<int> in_openmp = 0;
    runtime::run_with_helpers(2, [&] { in_openmp += omp_in_parallel(); });
    _exit(in_openmp == 2 && numbers_of_full_team(3) == 0b111 && interrupts_a_helper() ? 0 : 1);
  };
  // The child runs the program anew, since OpenMP does not survive a fork.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(share(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace warpdice::testing
