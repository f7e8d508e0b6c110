#include "runtime/trace.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "warpdice/device.hpp"

namespace warpdice {
namespace {

struct Usage {
  std::size_t held = 0;
  std::size_t peak = 0;
};

struct TraceState {
  std::atomic<bool> enabled{false};
  std::recursive_mutex mutex;
  std::function<void(std::string_view)> sink;
  std::map<std::string, Usage> usage;
};

TraceState& state() {
  // Never destroyed: a static Buffer may be released after this file's statics are gone.
  static auto* const instance = [] {
    // Another thread may hold the mutex during a fork, and the child would then never get it.
    pthread_atfork([] { state().mutex.lock(); }, [] { state().mutex.unlock(); },
                   [] { std::construct_at(&state().mutex); });
    return new TraceState;
  }();
  return *instance;
}

}  // namespace

void set_trace(std::function<void(std::string_view)> sink) {
  const std::scoped_lock lock(state().mutex);
  state().enabled = static_cast<bool>(sink);
  state().sink = std::move(sink);
}

namespace runtime {

bool tracing() { return state().enabled.load(std::memory_order_relaxed); }

void trace(std::string_view line) {
  const std::scoped_lock lock(state().mutex);
  if (state().sink) {
    state().sink(line);
  }
}

void note_allocation(const std::string& memory, std::size_t bytes) {
  const std::scoped_lock lock(state().mutex);
  Usage& usage = state().usage[memory];
  usage.held += bytes;
  usage.peak = std::max(usage.peak, usage.held);
  if (tracing()) {
    trace(fmt::format("{}: allocate {} bytes; {} held, peak {}", memory, bytes, usage.held, usage.peak));
  }
}

void note_release(const std::string& memory, std::size_t bytes) {
  const std::scoped_lock lock(state().mutex);
  Usage& usage = state().usage[memory];
  usage.held -= bytes;
  if (tracing()) {
    trace(fmt::format("{}: release {} bytes; {} held, peak {}", memory, bytes, usage.held, usage.peak));
  }
}

}  // namespace runtime
}  // namespace warpdice
