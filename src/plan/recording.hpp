// Work that is recorded once as a CUDA graph, and launched many times.
#pragma once

#include <functional>

#include "warpdice/device.hpp"

namespace warpdice::plan {

/// Calls `work` with a stream of its own, since the default stream cannot be recorded. What it returns launches the
/// graph in the device's stream.
std::function<void()> record_graph(const Device& device, const std::function<void(const Device&)>& work);

}  // namespace warpdice::plan
