// Rows of counts, with a launch for each level.
#include <fmt/format.h>

#include "random/opencl/launch.hpp"

namespace warpdice::random::opencl {

void Launcher::operator()(const CountVectorRequest& request) const {
  using F = detail::ScalarFormulas<double>;
  for (const double* const array : {request.weights, request.totals}) {
    check_aligned(operation, "a parameter array", array, sizeof *array);
  }
  const Program program =
      real_program<double>("random/opencl/count_vectors.cl", fmt::format("-DIS_URN={:d}", request.is_urn), true);
  const Draws<void>& draws = request.draws;
  launch_each(kernel(program, "start_rows"), draws.count, draws, request.dims, request.weights, request.weight_stride,
              request.totals, request.total, request.fault, runtime::opencl::fault_slot(device));
  for (std::uint64_t level = F::first_level(request.dims); level > 0; level /= 2) {
    launch_each(kernel(program, "split_level"), draws.count * F::splits_at(level, request.dims), draws, request.dims,
                request.weights, request.weight_stride, level);
  }
}

}  // namespace warpdice::random::opencl
