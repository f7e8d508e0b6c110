#include "runtime/arrays/temporary.hpp"

#include "runtime/gpus.hpp"
#include "runtime/trace.hpp"

namespace warpdice::runtime {
namespace {

bool is_in_stream(const Device& device, std::size_t bytes) { return device.backend() == Backend::cuda && bytes > 0; }

std::size_t bytes_of(DType dtype, const Extents& shape) {
  // Any address serves to check the shape.
  return detail::check_array(&shape, dtype, shape, row_major_strides(shape)) * size_of(dtype);
}

}  // namespace

Temporary::Temporary(const Device& device, DType dtype, const Extents& shape)
    : bytes_(bytes_of(dtype, shape)),
      plain_(device, is_in_stream(device, bytes_) ? 0 : bytes_),
      view_(device, is_in_stream(device, bytes_) ? cuda_gpus().allocate_in_stream(device, bytes_) : plain_.data(),
            dtype, shape) {
  if (is_in_stream(device, bytes_)) {
    note_allocation(device.name(), bytes_);
  }
}

Temporary::~Temporary() {
  if (is_in_stream(view_.device(), bytes_)) {
    cuda_gpus().release_in_stream(view_.device(), view_.data());
    note_release(view_.device().name(), bytes_);
  }
}

}  // namespace warpdice::runtime
