// The threads that help with parallel loops.
//
// An OpenMP region ends only when every thread of its team has had a turn on a core, which on a busy machine takes
// milliseconds, and its threads then spin for milliseconds more. Only the host program may change that. Here a helper
// that comes too late is not waited for, and an idle one soon sleeps.
#pragma once

#include <functional>

namespace warpdice::runtime {

/// Calls work() on this thread, and on as many of `threads` - 1 helpers as start before it returns there. So the calls
/// must share out their tasks as they go. While this thread waits long for the helpers, it calls watch() now and then.
/// Neither may throw. Inside another parallel region there are no helpers.
void run_with_helpers(int threads, const std::function<void()>& work, const std::function<void()>& watch = nullptr);

/// In work(), a number below `threads` that no other call has. It is 0 on the thread that called run_with_helpers.
unsigned thread_number();

/// Tells this thread's helpers that no work is coming soon, so that they sleep at once.
void rest_helpers();

/// Ends this thread's helpers. The next parallel loop starts new ones.
void end_helpers();

/// From now on, loops that want every core run on OpenMP's threads. It is for a host that keeps those spinning, since
/// helpers would have to compete with them for the cores.
void share_openmp_threads();

}  // namespace warpdice::runtime
