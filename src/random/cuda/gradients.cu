// The elements of gradients' jobs, with a thread for each. The build turns off fused operations here.
#include "random/cuda/launch.cuh"
#include "random/gradients/elements.hpp"

namespace warpdice::random::cuda {
namespace {

template <class AnyJob>
struct Counted {
  AnyJob job;
  std::uint64_t count;
};

template <class AnyJob>
__global__ void gradient_kernel(const __grid_constant__ Counted<AnyJob> all) {
  if (number_in_launch() < all.count) {
    run_element(all.job, number_in_launch());
  }
}

template <class Formula>
__global__ void derivative_kernel(const __grid_constant__ Counted<gradients::DerivativeJob> all) {
  if (number_in_launch() < all.count) {
    gradients::differentiate<Formula>(all.job, number_in_launch());
  }
}

template <class AnyJob>
void launch_job(const Launcher& launcher, const AnyJob& job, std::uint64_t count) {
  launcher.launch_each(gradient_kernel<AnyJob>, count, {job, count});
}

void launch_job(const Launcher& launcher, const gradients::DerivativeJob& job, std::uint64_t count) {
  gradients::with_formula(
      job.id, [&]<class Formula>(Formula) { launcher.launch_each(derivative_kernel<Formula>, count, {job, count}); });
}

}  // namespace

void run_gradient(const Device& device, const gradients::Job& job, std::uint64_t count) {
  const runtime::cuda::CurrentDevice current(device);
  std::visit([&](const auto& one) { launch_job({device, "gradient"}, one, count); }, job);
}

}  // namespace warpdice::random::cuda
