#include "tridiagonal/cuda/kernels.cuh"

namespace warpdice::tridiagonal::cuda {

template const void* compiled<double>(gpu::Kernel, const Jobs&);

}  // namespace warpdice::tridiagonal::cuda
