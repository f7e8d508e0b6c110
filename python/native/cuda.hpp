// What sharing arrays with other libraries takes of CUDA.
#pragma once

#include <cstddef>

#include "warpdice/device.hpp"

namespace warpdice::python::cuda {

/// From a pool, in the order of the device's stream.
void* allocate(const Device& device, std::size_t bytes);

/// In the order of the default stream. Memory that others have seen may be in use in any stream, and waits for all.
void release(const Device& device, void* data, bool was_shared) noexcept;

/// What the device's stream gets from now on waits for what the default stream has got so far.
void follow_default_stream(const Device& device);

/// The GPU whose memory this is.
int gpu_of(const void* data);

/// Gives the memory of freed arrays back to the driver.
void empty_cache();

}  // namespace warpdice::python::cuda
