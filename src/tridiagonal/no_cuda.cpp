// A build without CUDA has no such devices, so nothing calls these.
#include "tridiagonal/backends.hpp"

namespace warpdice::tridiagonal::cuda {

void check_usable(const Device& /*device*/, const void* /*data*/, std::size_t /*alignment*/,
                  std::string_view /*role*/) {}

template <class T>
unsigned max_items(const Device& /*device*/, gpu::Kernel /*kernel*/) {
  return 0;
}

template <class T>
void launch(const Work<T>& /*work*/, const gpu::Launch& /*launch*/) {}

template unsigned max_items<float>(const Device&, gpu::Kernel);
template unsigned max_items<double>(const Device&, gpu::Kernel);
template void launch(const Work<float>&, const gpu::Launch&);
template void launch(const Work<double>&, const gpu::Launch&);

}  // namespace warpdice::tridiagonal::cuda
