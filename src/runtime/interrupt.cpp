#include "runtime/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include "runtime/cpu/thread_pool.hpp"

namespace warpdice::runtime {
namespace {

/// What the threads of one for_each_interruptibly share.
class SharedLoop {
 public:
  SharedLoop(int threads, std::uint64_t count, const std::function<void(std::uint64_t)>& work)
      : count_(count),
        // Many turns for each thread let none hold the others up. Long turns keep them off each other's pages.
        turn_(std::clamp<std::uint64_t>(count / static_cast<unsigned>(16 * threads), 1, 32)),
        work_(work) {}

  void take_part() noexcept {
    guarded([&] {
      for (std::uint64_t first = next_.fetch_add(turn_); first < count_; first = next_.fetch_add(turn_)) {
        for (std::uint64_t k = first; k < std::min(first + turn_, count_); ++k) {
          allow_interrupt();
          work_(k);
        }
      }
    });
  }

  /// Only the caller can notice an interrupt, so it must go on looking while a helper has long work.
  void watch() noexcept {
    if (!is_stopped_) {
      guarded(allow_interrupt);
    }
  }

  void throw_any_error() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

 private:
  struct Stopped {};
  static inline thread_local SharedLoop* running = nullptr;

  static void check_as_helper() {
    if (running->is_stopped_) {
      throw Stopped{};  // NOLINT(bugprone-std-exception-baseclass): it never leaves guarded
    }
  }

  static void check_as_caller() {
    SharedLoop* const loop = running;
    check_as_helper();
    if (loop->callers_check_ != nullptr) {
      // A signal handler may run a loop of its own.
      loop->callers_check_();
      running = loop;
    }
  }

  template <class Step>
  void guarded(const Step& step) noexcept try {
    const InterruptCheck interrupts(thread_number() == 0 ? check_as_caller : check_as_helper);
    running = this;
    step();
  } catch (...) {
    if (!is_stopped_.exchange(true)) {
      error_ = std::current_exception();
    }
  }

  InterruptCheck::Check callers_check_ = InterruptCheck::current();
  std::uint64_t count_;
  std::uint64_t turn_;
  const std::function<void(std::uint64_t)>& work_;
  std::exception_ptr error_;
  std::atomic<bool> is_stopped_ = false;
  alignas(64) std::atomic<std::uint64_t> next_ = 0;
};

}  // namespace

InterruptCheck::Check& InterruptCheck::current() {
  thread_local Check check = nullptr;
  return check;
}

void allow_interrupt() {
  if (const auto check = InterruptCheck::current()) {
    check();
  }
}

void for_each_interruptibly(int threads, std::uint64_t count, const std::function<void(std::uint64_t)>& work) {
  if (threads == 1) {
    for (std::uint64_t k = 0; k < count; ++k) {
      if (k > 0) {
        allow_interrupt();
      }
      work(k);
    }
    return;
  }
  SharedLoop loop(threads, count, work);
  run_with_helpers(threads, [&] { loop.take_part(); }, [&] { loop.watch(); });
  loop.throw_any_error();
}

}  // namespace warpdice::runtime
