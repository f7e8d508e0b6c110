// What the library leaves behind in a CUDA process, and GPUs that lack something.
#include <cuda.h>
#include <dlfcn.h>

#include <thread>

#include "tests/support/cuda_fixture.hpp"

namespace {

bool hides_memory_pools = false;

}  // namespace

// The linker sends the library's calls here, so that a test can play a GPU without memory pools.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
extern "C" cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t status = __real_cudaDeviceGetAttribute(value, attribute, device);
  if (hides_memory_pools && attribute == cudaDevAttrMemoryPoolsSupported) {
    *value = 0;
  }
  return status;
}
extern "C" cudaError_t __real_cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties);
extern "C" cudaError_t __wrap_cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return hides_memory_pools ? cudaErrorNotSupported : __real_cudaMemPoolCreate(pool, properties);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace warpdice::testing {
namespace {

class CudaRuntime : public WithGpu {};

/// A permutation takes scratch memory.
bool runs_jobs(const Device& device) {
  const Permutation permutation{100000};
  return filled<int>(device, permutation, {}, 100000) == filled<int>(Device::cpu(), permutation, {}, 100000);
}

TEST_F(CudaRuntime, AJobLeavesItsThreadWithoutACurrentContext) {
  // Restoring "device 0" on such a thread is what would create a context on a GPU that the caller never named.
  const auto current =
      reinterpret_cast<decltype(&cuCtxGetCurrent)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  std::jthread([&] {
    EXPECT_TRUE(runs_jobs(Device::cuda()));
    CUcontext context = nullptr;
    EXPECT_EQ(current(&context), CUDA_SUCCESS);
    EXPECT_EQ(context, nullptr);
  }).join();
}

TEST_F(CudaRuntime, WorksWithoutMemoryPools) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto without_pools = [] {
    hides_memory_pools = true;
    std::_Exit(runs_jobs(Device::cuda()) ? 0 : 1);
  };
  EXPECT_EXIT(without_pools(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace warpdice::testing
