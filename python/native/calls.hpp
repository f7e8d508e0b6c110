// How the library is called from Python: other threads run meanwhile, and Ctrl-C gets through.
#pragma once

#include "bindings.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/device.hpp"

namespace warpdice::python {

/// A workspace up to this size is kept for the thread's next call.
inline constexpr std::size_t kMostKeptBytes = std::size_t{64} << 20;

/// Throws what a signal's handler raised. The GIL must not be held.
void check_signals();

/// Throws if the device is a GPU whose driver was started before this process was forked.
void check_not_forked(const Device& device);
bool has_lost_gpus();
void note_fork();

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release release;
  const runtime::InterruptCheck interrupts(check_signals);
  return work();
}

template <class Work>
auto work_on(const Device& device, const Work& work) {
  check_not_forked(device);
  return without_gil(work);
}

}  // namespace warpdice::python
