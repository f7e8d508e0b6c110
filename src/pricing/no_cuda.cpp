// No Device of this build leads here.
#include "pricing/cuda.hpp"
#include "pricing/regression/kernels.hpp"

namespace warpdice::pricing::regression {

void sum_products_on_gpu(const Device& /*device*/, const Products& /*job*/) {}
void step_back_on_gpu(const Device& /*device*/, const BackwardStep& /*step*/) {}

}  // namespace warpdice::pricing::regression
#include "pricing/one_asset/warps.hpp"

namespace warpdice::pricing::one_asset {

void launch(const Device& /*device*/, const Warps& /*warps*/) {}

}  // namespace warpdice::pricing::one_asset

namespace warpdice::pricing::cuda {

template <class Function>
detail::paths::Kernels kernels_for() {
  return {};
}

const void* interpreter_for(bool /*is_adjoint*/) { return nullptr; }

void launch_tasks(const Device& /*device*/, const void* /*kernel*/, const void* /*launch*/, const void* /*payoff*/,
                  std::uint64_t /*tasks*/, std::size_t /*shared_bytes*/) {}

void wait_or_cancel(const Device& /*device*/, const std::uint32_t* /*cancellation*/) {}

template <class Stage>
void for_each_cell(const Device& /*device*/, const Stage& /*stage*/) {}

template <class T>
bool can_fuse(const Device& /*device*/, std::uint32_t /*columns*/, std::uint32_t /*rows*/) {
  return false;
}

template <class T>
void take_steps(const Device& /*device*/, const adi::Scheme<T>& /*scheme*/, adi::StepRange /*steps*/, T* /*values*/) {}

WARPDICE_PATH_INSTANCES(float)
WARPDICE_PATH_INSTANCES(double)
WARPDICE_ADI_INSTANCES(float)
WARPDICE_ADI_INSTANCES(double)

}  // namespace warpdice::pricing::cuda
