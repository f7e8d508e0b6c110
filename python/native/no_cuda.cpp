// No Device leads here in a build without CUDA.
#include <cstdlib>

#include "cuda.hpp"

namespace warpdice::python::cuda {

void* allocate(const Device& /*device*/, std::size_t /*bytes*/) { std::abort(); }
void release(const Device& /*device*/, void* /*data*/, bool /*was_shared*/) noexcept { std::abort(); }
void follow_default_stream(const Device& /*device*/) { std::abort(); }
// Device::cuda explains that this build has no GPUs.
int gpu_of(const void* /*data*/) { return 0; }
void empty_cache() {}

}  // namespace warpdice::python::cuda
