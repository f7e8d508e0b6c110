// Without CUDA no Device can name a CUDA GPU, so none of these is ever called.
#include "random/backends.hpp"
#include "warpdice/error.hpp"

namespace warpdice::random::cuda {
namespace {

[[noreturn]] void refuse() { throw DeviceError("this build has no CUDA"); }

}  // namespace

void fill(const Device& /*device*/, std::string_view /*operation*/, const ElementRequest& /*request*/) { refuse(); }
void fill(const Device& /*device*/, std::string_view /*operation*/, const Request& /*request*/) { refuse(); }
void advance(const Device& /*device*/, std::uint64_t* /*offset*/, std::uint64_t /*draws*/) { refuse(); }
bool is_capturing(const Device& /*device*/) { refuse(); }

}  // namespace warpdice::random::cuda
