#include "random/gradients/jobs.hpp"

#include <algorithm>
#include <cfenv>

#include "runtime/interrupt.hpp"

namespace warpdice::random::gradients {
namespace {

/// A caller such as XLA may have its threads flush subnormals, which a GPU keeps.
class DefaultRounding {
 public:
  DefaultRounding() {
    std::fegetenv(&outer_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultRounding() { std::fesetenv(&outer_); }
  DefaultRounding(const DefaultRounding&) = delete;
  DefaultRounding& operator=(const DefaultRounding&) = delete;

 private:
  std::fenv_t outer_{};
};

}  // namespace

void run(const Device& device, const Job& job, std::uint64_t count, std::uint64_t cost) {
  if (device.backend() == Backend::cuda) {
    cuda::run_gradient(device, job, count);
    return;
  }
  constexpr std::uint64_t kChunkCost = 1U << 17;
  const std::uint64_t chunk = kChunkCost / std::max<std::uint64_t>(cost, 1) + 1;
  const std::uint64_t chunks = (count - 1) / chunk + 1;
  const auto run_chunk = [&](std::uint64_t number) {
    const DefaultRounding rounding;
    std::visit(
        [&](const auto& one) {
          WARPDICE_FOR_ISA(device.isa(), run_elements(one, number * chunk, std::min(count, (number + 1) * chunk)));
        },
        job);
  };
  runtime::for_each_interruptibly(
      static_cast<int>(std::min<std::uint64_t>(chunks, static_cast<unsigned>(device.threads()))), chunks,
      std::cref(run_chunk));
}

}  // namespace warpdice::random::gradients
