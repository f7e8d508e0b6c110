#include "calls.hpp"

#include <dlfcn.h>
#include <omp.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "runtime/cpu/thread_pool.hpp"
#include "warpdice/error.hpp"

namespace warpdice::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Python runs signal handlers in this thread alone.
std::atomic<unsigned long> main_thread = 0;
std::atomic<int> calls_running = 0;
std::atomic<bool> is_exiting = false;

void check_signals() {
  if (is_exiting) {
    throw Error("the interpreter has shut down");
  }
  // To take the GIL from a busy thread costs 5 ms.
  thread_local Clock::time_point last;
  if (PyThread_get_thread_ident() != main_thread || Clock::now() - last < 50ms) {
    return;
  }
  const nb::gil_scoped_acquire gil;
  last = Clock::now();
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

/// While the interpreter shuts down, it ends a daemon thread that asks for the GIL by unwinding its stack, which aborts
/// the process at the first noexcept frame. This stops the unwinding here and leaves the thread asleep, as Python does
/// itself from 3.14.
__attribute__((noinline)) void take_gil(PyThreadState* state) {
  struct SleepIfUnwound {
    bool has_returned = false;
    ~SleepIfUnwound() {
      while (!has_returned) {  // NOLINT(bugprone-infinite-loop)
        pause();
      }
    }
  } guard;
  PyEval_RestoreThread(state);
  guard.has_returned = true;
}

/// Daemon threads must have left the library before exit() destroys its statics and the GPU drivers.
void stop_running_calls() {
  is_exiting = true;
  for (const auto deadline = Clock::now() + 5s; calls_running > 0 && Clock::now() < deadline;) {
    std::this_thread::sleep_for(1ms);
  }
}

/// It is looked up at run time, since PyTorch up to 2.6 loads an older libgomp that lacks it.
using PauseFunction = decltype(&omp_pause_resource_all);
PauseFunction find_pause_function() {
  Dl_info openmp{};
  dladdr(reinterpret_cast<void*>(&omp_get_max_threads), &openmp);
  return reinterpret_cast<PauseFunction>(
      dlsym(dlopen(openmp.dli_fname, RTLD_NOW | RTLD_NOLOAD), "omp_pause_resource_all"));
}

}  // namespace

GilRelease::GilRelease() : interrupts_(check_signals), state_((++calls_running, PyEval_SaveThread())) {}

GilRelease::~GilRelease() {
  --calls_running;
  take_gil(state_);
}

void bind_process(nb::module_& module) {
  module.def("share_openmp_threads", runtime::share_openmp_threads);
  main_thread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  Py_AtExit(stop_running_calls);

  // A child would wait for ever for the threads of its parent's OpenMP pool. Where that pool cannot be ended before the
  // fork, the child does without one.
  const PauseFunction pause_threads = find_pause_function();
  module.def("before_fork", [=] {
    // Python warns of a fork while other threads exist.
    runtime::end_helpers();
    if (pause_threads != nullptr) {
      pause_threads(omp_pause_soft);
    }
  });
  module.def("after_fork_in_child", [=] {
    main_thread = PyThread_get_thread_ident();
    calls_running = 0;
    if (pause_threads == nullptr) {
      omp_set_max_active_levels(0);
    }
  });
}

}  // namespace warpdice::python
