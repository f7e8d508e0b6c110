// What the runtime needs of CUDA. cuda.cpp does it; no_cuda.cpp stands in when the build has no CUDA.
#pragma once

#include <cstddef>
#include <string>

#include "warpdice/device.hpp"

namespace warpdice::runtime::cuda {

struct Census {
  int cards = 0;
  std::string why_none;
};

/// Taken once. The first call starts the driver, which can take a second.
const Census& census();

std::string describe(int index);

void* allocate(const Device& device, std::size_t bytes);
void release(void* data) noexcept;

/// Host memory that the card can copy into while the host works.
void* allocate_pinned(const Device& device, std::size_t bytes);
void release_pinned(void* data) noexcept;

CUstream_st* create_stream(const Device& device);
void destroy_stream(CUstream_st* stream) noexcept;

/// Queues a copy in the device's stream. Either end may be host memory.
void queue_copy(const Device& device, const void* from, void* to, std::size_t bytes);

void synchronize(const Device& device);

}  // namespace warpdice::runtime::cuda
