// How the library is called from Python: other threads run meanwhile, and Ctrl-C gets through.
#pragma once

#include "bindings.hpp"
#include "runtime/fork.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/device.hpp"

namespace warpdice::python {

/// A workspace up to this size is kept for the thread's next call.
inline constexpr std::size_t kMaxKeptBytes = std::size_t{64} << 20;

/// Releases the GIL while it lives. Unlike nanobind's guard, it is safe in a daemon thread at exit.
class GilRelease {
 public:
  GilRelease();
  ~GilRelease();
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;

 private:
  runtime::InterruptCheck interrupts_;
  PyThreadState* state_;
};

template <class Work>
auto without_gil(const Work& work) {
  const GilRelease release;
  return work();
}

template <class Work>
auto work_on(const Device& device, const Work& work) {
  runtime::check_driver(device);
  return without_gil(work);
}

/// Adds the hooks that forks and the interpreter's exit need.
void bind_process(nb::module_& module);

}  // namespace warpdice::python
