// The base of tests that need a GPU.
#pragma once

#include "runtime/cuda/launch.hpp"
#include "support.hpp"

namespace warpdice::testing {

/// Skips without a GPU.
class WithGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const std::string why = why_no_gpu(); !why.empty()) {
      GTEST_SKIP() << why;
    }
    runtime::cuda::check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  }
  void TearDown() override {
    if (stream_ != nullptr) {
      cudaStreamDestroy(stream_);
    }
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  [[nodiscard]] Device gpu() const { return Device::cuda(0, stream_); }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace warpdice::testing
