// Rows of counts, with a launch for each level and a thread for each of its splits.
#include "random/cuda/launch.cuh"
#include "runtime/cuda/faults.hpp"
#include "warpdice/kernel/count_vectors.hpp"

namespace warpdice::random::cuda {
namespace {

using F = detail::ScalarFormulas<double>;

struct StartJob {
  CountVectorRequest request;
  runtime::cuda::FaultSlot* faults;
};

template <class Integer>
__global__ void start_kernel(const __grid_constant__ StartJob job) {
  const CountVectorRequest& request = job.request;
  if (const std::uint64_t row = number_in_launch(); row < request.draws.count) {
    const double total = request.totals != nullptr ? request.totals[row] : request.total;
    const double* const weights = request.weights + row * request.weight_stride;
    const bool valid =
        F::is_total(total, F::largest_total(weights, request.dims, request.is_urn), sizeof(Integer) == 4);
    static_cast<Integer*>(request.draws.out)[row * request.dims] = valid ? static_cast<Integer>(total) : -1;
    if (!valid) {
      runtime::cuda::report(job.faults, fault_at(request, row));
    }
  }
}

struct LevelJob {
  CountVectorRequest request;
  Places places;
  std::uint64_t level, splits;
};

template <bool IsUrn, class Integer>
__global__ void level_kernel(const __grid_constant__ LevelJob job) {
  const CountVectorRequest& request = job.request;
  const Draws<void>& draws = request.draws;
  if (const std::uint64_t row = number_in_launch() / job.splits; row < draws.count) {
    detail::draw_split<IsUrn>(request.weights + row * request.weight_stride, request.dims, job.level,
                              number_in_launch() - row * job.splits, place_of_row(draws, job.places, row),
                              static_cast<Integer*>(draws.out) + row * request.dims);
  }
}

template <class Integer>
void launch_levels(const Launcher& launcher, const CountVectorRequest& request) {
  const std::uint64_t rows = request.draws.count;
  launcher.launch_each(start_kernel<Integer>, rows, {request, runtime::cuda::fault_slot(launcher.device)});
  for (std::uint64_t level = F::first_level(request.dims); level > 0; level /= 2) {
    const std::uint64_t splits = F::splits_at(level, request.dims);
    launcher.launch_each(request.is_urn ? level_kernel<true, Integer> : level_kernel<false, Integer>, rows * splits,
                         {request, launcher.places(), level, splits});
  }
}

}  // namespace

void Launcher::operator()(const CountVectorRequest& request) const {
  for (const double* const array : {request.weights, request.totals}) {
    if (array != nullptr) {
      runtime::cuda::check_usable(device, array, sizeof *array, operation, "a parameter array");
    }
  }
  request.draws.width == 4 ? launch_levels<std::int32_t>(*this, request) : launch_levels<std::int64_t>(*this, request);
}

}  // namespace warpdice::random::cuda
