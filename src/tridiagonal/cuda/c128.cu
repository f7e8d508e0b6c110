#include "tridiagonal/cuda/kernels.cuh"

namespace warpdice::tridiagonal::cuda {

template const void* compiled<std::complex<double>>(gpu::Kernel, const Jobs&);

}  // namespace warpdice::tridiagonal::cuda
