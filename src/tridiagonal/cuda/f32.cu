#include "tridiagonal/cuda/kernels.cuh"

namespace warpdice::tridiagonal::cuda {

template const void* compiled<float>(gpu::Kernel, const Jobs&);

}  // namespace warpdice::tridiagonal::cuda
