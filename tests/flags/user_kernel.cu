#include "user_code.hpp"

namespace {

namespace testing = warpdice::testing;

constexpr int kSkipped = 77;
constexpr unsigned kThreads = 64;

template <class Job>
__global__ void run_job(Job job, typename Job::Value* out) {
  const unsigned batch = blockIdx.x * blockDim.x + threadIdx.x;
  job(batch, out + std::size_t{batch} * testing::kBatch);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

struct RunOnGpu {
  template <class Job>
  std::vector<typename Job::Value> operator()(const Job& job, std::size_t count) const {
    using Value = typename Job::Value;
    constexpr std::size_t kBlockValues = std::size_t{kThreads} * testing::kBatch;
    const std::size_t blocks = count / kBlockValues + 1;
    Value* out = nullptr;
    check(cudaMalloc(&out, blocks * kBlockValues * sizeof(Value)));
    run_job<<<static_cast<unsigned>(blocks), kThreads>>>(job, out);
    check(cudaGetLastError());
    std::vector<Value> values(count);
    check(cudaMemcpy(values.data(), out, count * sizeof(Value), cudaMemcpyDeviceToHost));
    check(cudaFree(out));
    return values;
  }
};

}  // namespace

int main() {
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::puts("skipped: no CUDA GPU");
    return kSkipped;
  }
  return testing::check_known_answers(RunOnGpu{});
}
