// The host's part in the work on many jobs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "pricing/workspace.hpp"

namespace warpdice::pricing {

/// The pricer's device if that is the CPU, and otherwise all cores.
inline Device host_of(const Workspace& workspace) { return workspace.is_on_cpu() ? workspace.device : Device::cpu(); }

/// Calls work(k) for each k below `count`. It may allow interrupts. A single task wakes no other thread.
inline void for_each_task(const Device& host, std::size_t count, const std::function<void(std::uint64_t)>& work) {
  const auto threads = static_cast<std::size_t>(host.threads());
  runtime::for_each_interruptibly(static_cast<int>(std::clamp<std::size_t>(count, 1, threads)), count, work);
}

}  // namespace warpdice::pricing
