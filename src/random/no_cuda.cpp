// Without CUDA no Device can name a CUDA GPU, so none of these is ever called.
#include "random/backends.hpp"
#include "random/gradients/jobs.hpp"
#include "random/keys.hpp"
#include "random/tables/factors.hpp"
#include "warpdice/error.hpp"

namespace warpdice::random::cuda {
namespace {

[[noreturn]] void refuse() { throw DeviceError("this build has no CUDA"); }

}  // namespace

void fill(const Device& /*device*/, std::string_view /*operation*/, const ElementRequest& /*request*/) { refuse(); }
void fill(const Device& /*device*/, std::string_view /*operation*/, const Request& /*request*/,
          const Places* /*scattered*/) {
  refuse();
}
void advance(const Device& /*device*/, std::uint64_t* /*offset*/, std::uint64_t /*draws*/) { refuse(); }
void derive_keys(const Device& /*device*/, const KeyJob& /*job*/) { refuse(); }
void factor(const Device& /*device*/, const FactorJob& /*job*/) { refuse(); }
void add_means(const Device& /*device*/, const MeanJob& /*job*/, std::uint64_t /*count*/) { refuse(); }
void run_gradient(const Device& /*device*/, const gradients::Job& /*job*/, std::uint64_t /*count*/) { refuse(); }
bool is_capturing(const Device& /*device*/) { refuse(); }

}  // namespace warpdice::random::cuda
