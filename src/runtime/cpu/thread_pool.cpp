#include "runtime/cpu/thread_pool.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace warpdice::runtime {
namespace {

using PoolClock = std::chrono::steady_clock;

/// A sleeping thread takes about this long to wake, so a shorter wait is not worth sleeping for.
constexpr std::chrono::microseconds kShortSpin{100};
/// While work comes at least this often, helpers stay awake for it. At longer gaps, waking adds at most a tenth or so.
constexpr std::chrono::microseconds kLongSpin{1000};
constexpr std::chrono::milliseconds kWatchPeriod{2};
/// A yield that takes this long has given the core to another thread, and the helper then does not spin for a while.
/// A thread that has yielded waits out the other's time slice, but one that wakes may take the core at once.
constexpr std::chrono::microseconds kLostCore{500};
constexpr std::chrono::milliseconds kSpinBan{100};

struct ThreadRole {
  unsigned number = 0;
  bool is_working = false;
};

thread_local ThreadRole thread_role;
std::atomic<bool> shares_openmp = false;

void work_as(unsigned number, const std::function<void()>& work) {
  const ThreadRole outer = std::exchange(thread_role, {.number = number, .is_working = true});
  work();
  thread_role = outer;
}

/// A thread that is offered work by one other, its owner.
class alignas(64) Helper {
 public:
  explicit Helper(unsigned number) : thread_([this, number] { serve(number); }) {}
  ~Helper() {
    announce(State::ending);
    thread_.join();
  }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;

  void offer(const std::function<void()>& work) {
    work_ = &work;
    may_spin_.store(true, std::memory_order_relaxed);
    announce(State::offered);
  }

  void withdraw_offer() {
    State offered = State::offered;
    state_.compare_exchange_strong(offered, State::idle);
  }

  /// The owner does not yield, which on a busy machine would cost it a whole time slice.
  void await(PoolClock::time_point spin_end, const std::function<void()>& watch) {
    while (state_ == State::working) {
      if (PoolClock::now() < spin_end) {
        continue;
      }
      if (watch) {
        watch();
      }
      std::unique_lock lock(mutex_);
      owner_sleeps_ = true;
      changed_.wait_for(lock, kWatchPeriod, [&] { return state_ != State::working; });
      owner_sleeps_ = false;
    }
  }

  void rest() { may_spin_.store(false, std::memory_order_relaxed); }

 private:
  enum class State : std::uint8_t { idle, offered, working, ending };

  void announce(State state) {
    state_ = state;
    ++announcements_;
    wake_if(sleeps_);
  }

  /// A sleeper sets its flag before it looks at the state, so either it sees the change or this sees the flag.
  void wake_if(const std::atomic<bool>& is_asleep) {
    if (is_asleep) {
      mutex_.lock();
      mutex_.unlock();
      changed_.notify_all();
    }
  }

  void serve(unsigned number) {
    PoolClock::duration spin = kShortSpin;
    PoolClock::time_point ban_end;
    for (std::uint32_t seen = 0;;) {
      const PoolClock::time_point start = PoolClock::now();
      const auto has_news = [&] { return announcements_ != seen; };
      for (auto now = start;
           now >= ban_end && now - start < spin && !has_news() && may_spin_.load(std::memory_order_relaxed);) {
        std::this_thread::yield();
        const PoolClock::time_point before = std::exchange(now, PoolClock::now());
        ban_end = now - before > kLostCore ? now + kSpinBan : ban_end;
      }
      if (!has_news()) {
        std::unique_lock lock(mutex_);
        sleeps_ = true;
        changed_.wait(lock, has_news);
        sleeps_ = false;
      }
      seen = announcements_;
      spin = PoolClock::now() - start < kLongSpin ? kLongSpin : kShortSpin;
      State state = State::offered;
      if (state_.compare_exchange_strong(state, State::working)) {
        work_as(number, *work_);
        state_ = State::idle;
        wake_if(owner_sleeps_);
      } else if (state == State::ending) {
        return;
      }
    }
  }

  std::atomic<State> state_ = State::idle;
  std::atomic<std::uint32_t> announcements_ = 0;
  std::atomic<bool> sleeps_ = false;
  std::atomic<bool> owner_sleeps_ = false;
  std::atomic<bool> may_spin_ = true;
  const std::function<void()>* work_ = nullptr;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_;
};

using HelperList = std::vector<std::unique_ptr<Helper>>;

/// Each calling thread has helpers of its own, as it has an OpenMP team. These two outlive the thread's destructors.
thread_local HelperList* own_helpers = nullptr;
thread_local bool is_thread_ending = false;

/// There are fewer if the system allows no more threads.
std::span<const std::unique_ptr<Helper>> helpers_for(std::size_t count) {
  if (is_thread_ending) {
    return {};
  }
  if (own_helpers == nullptr) {
    // A forked child lacks the threads, so it can only forget them.
    [[maybe_unused]] static const int status = pthread_atfork(nullptr, nullptr, [] { own_helpers = nullptr; });
    struct AtThreadExit {
      ~AtThreadExit() {
        is_thread_ending = true;
        end_helpers();
      }
    };
    thread_local const AtThreadExit at_exit;
    own_helpers = new HelperList;
  }
  HelperList& helpers = *own_helpers;
  try {
    while (helpers.size() < count) {
      helpers.push_back(std::make_unique<Helper>(static_cast<unsigned>(helpers.size()) + 1));
    }
  } catch (const std::system_error&) {
    return helpers;
  }
  return std::span(helpers).first(count);
}

void run_in_pool(int threads, const std::function<void()>& work, const std::function<void()>& watch) {
  const auto helpers = helpers_for(static_cast<std::size_t>(std::min(threads, omp_get_thread_limit()) - 1));
  for (const auto& helper : helpers) {
    helper->offer(work);
  }
  work_as(0, [&] {
    work();
    for (const auto& helper : helpers) {
      helper->withdraw_offer();
    }
    const PoolClock::time_point spin_end = PoolClock::now() + kShortSpin;
    for (const auto& helper : helpers) {
      helper->await(spin_end, watch);
    }
  });
}

void run_in_openmp([[maybe_unused]] int threads, const std::function<void()>& work,
                   const std::function<void()>& watch) {
  using namespace std::chrono_literals;
  std::atomic<int> finished = 0;
  const std::function<void()> take_part = [&] {
    work();
    ++finished;
    if (thread_number() != 0 || !watch) {
      return;
    }
    // The barrier would keep this thread from watching.
    for (const auto start = PoolClock::now(); finished < omp_get_num_threads();) {
      watch();
      PoolClock::now() - start < 10ms ? std::this_thread::yield() : std::this_thread::sleep_for(200us);
    }
  };
#pragma omp parallel num_threads(threads)
  work_as(static_cast<unsigned>(omp_get_thread_num()), take_part);
}

bool needs_openmp(int threads) {
  // The host's settings decide on nesting. And where OpenMP binds this thread to a core, helpers would inherit that.
  if (omp_in_parallel() != 0 || omp_get_proc_bind() != omp_proc_bind_false) {
    return true;
  }
  // libgomp would end the threads that a smaller team leaves out, and the host would have to start them again.
  return shares_openmp && threads >= omp_get_max_threads();
}

}  // namespace

void run_with_helpers(int threads, const std::function<void()>& work, const std::function<void()>& watch) {
  if (threads <= 1 || thread_role.is_working) {
    work_as(0, work);
  } else if (needs_openmp(threads)) {
    run_in_openmp(threads, work, watch);
  } else {
    run_in_pool(threads, work, watch);
  }
}

unsigned thread_number() { return thread_role.number; }

void rest_helpers() {
  if (own_helpers != nullptr) {
    for (const auto& helper : *own_helpers) {
      helper->rest();
    }
  }
}

void end_helpers() {
  // A signal handler may fork or exit in the middle of a loop.
  if (!thread_role.is_working) {
    delete std::exchange(own_helpers, nullptr);
  }
}

void share_openmp_threads() { shares_openmp = true; }

}  // namespace warpdice::runtime
