#include "runtime/arrays/strided.hpp"
#include "runtime/cuda/underflow.hpp"
#include "runtime/gpus.hpp"
#include "warpdice/error.hpp"

namespace warpdice::runtime {

const Gpus& cuda_gpus() {
  static const Census none{.gpus = 0, .why_none = "this build has no CUDA; install the CUDA toolkit and build again"};
  static const Gpus gpus{.census = []() -> const Census& { return none; }};
  return gpus;
}

bool cuda::underflows_f32(Span<const double> /*values*/) { throw DeviceError(cuda_gpus().census().why_none); }

void cuda::convert(const Device& /*device*/, const Conversion& /*conversion*/, const void* /*from*/, void* /*to*/) {
  throw DeviceError(cuda_gpus().census().why_none);
}

}  // namespace warpdice::runtime
