// A build without CUDA has no cards, so no Device leads to the other functions.
#include "runtime/cuda.hpp"
#include "runtime/fail.hpp"

namespace warpdice::runtime::cuda {
namespace {

[[noreturn]] void refuse() { fail<DeviceError>("cuda: {}", census().why_none); }

}  // namespace

const Census& census() {
  static const Census none{.cards = 0, .why_none = "this build has no CUDA; install the CUDA toolkit and build again"};
  return none;
}

std::string describe(int /*index*/) { refuse(); }
void* allocate(const Device& /*device*/, std::size_t /*bytes*/) { refuse(); }
void release(void* /*data*/) noexcept {}
void* allocate_pinned(const Device& /*device*/, std::size_t /*bytes*/) { refuse(); }
void release_pinned(void* /*data*/) noexcept {}
CUstream_st* create_stream(const Device& /*device*/) { refuse(); }
void destroy_stream(CUstream_st* /*stream*/) noexcept {}
void queue_copy(const Device& /*device*/, const void* /*from*/, void* /*to*/, std::size_t /*bytes*/) { refuse(); }
void synchronize(const Device& /*device*/) { refuse(); }

}  // namespace warpdice::runtime::cuda
