// A build without CUDA has no such devices, so nothing calls these.
#include "tridiagonal/backends.hpp"

namespace warpdice::tridiagonal::cuda {

void check_usable(const Device& /*device*/, const void* /*data*/, std::size_t /*alignment*/,
                  std::string_view /*operation*/, std::string_view /*role*/) {}

unsigned multiprocessors(const Device& /*device*/) { return 0; }

unsigned max_items(const Work& /*work*/, gpu::Kernel /*kernel*/) { return 0; }

void launch(const Work& /*work*/, const gpu::Launch& /*launch*/) {}

}  // namespace warpdice::tridiagonal::cuda
