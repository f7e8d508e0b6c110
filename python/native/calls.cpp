#include "calls.hpp"

#include <atomic>
#include <chrono>

#include "runtime/fail.hpp"

namespace warpdice::python {
namespace {

std::atomic<bool> has_used_gpu = false;
std::atomic<bool> is_forked_after_gpu = false;

}  // namespace

void check_signals() {
  // To take the GIL from a busy thread costs 5 ms.
  constexpr std::chrono::milliseconds kPause(50);
  thread_local std::chrono::steady_clock::time_point last;
  if (std::chrono::steady_clock::now() - last < kPause) {
    return;
  }
  const nb::gil_scoped_acquire gil;
  last = std::chrono::steady_clock::now();
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

void check_not_forked(const Device& device) {
  if (device.backend() == Backend::cpu) {
    return;
  }
  if (is_forked_after_gpu) {
    fail<DeviceError>(
        "{} cannot be used in a process that was forked after a GPU was opened; use the start method 'spawn'",
        device.name());
  }
  has_used_gpu = true;
}

bool has_lost_gpus() { return is_forked_after_gpu; }

void note_fork() { is_forked_after_gpu = has_used_gpu.load(); }

}  // namespace warpdice::python
