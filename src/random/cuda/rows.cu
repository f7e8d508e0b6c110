// Draws that are rows: Dirichlet and multivariate normal.
#include "random/cuda/long_rows.cuh"
#include "runtime/cuda/faults.hpp"
#include "warpdice/kernel/vectors.hpp"

namespace warpdice::random::cuda {
namespace {

template <class Real>
struct DirichletJob {
  DirichletRequest<Real> request;
  Places places;
  runtime::cuda::FaultSlot* faults;
};

/// One run with its seed in the arguments lets a warp hash each key once.
template <class Real, bool IsOneRun>
__global__ void dirichlet_kernel(const __grid_constant__ DirichletJob<Real> job) {
  const DirichletRequest<Real>& request = job.request;
  if (const std::uint64_t row = number_in_launch(); row < request.draws.count) {
    const kernel::Dirichlet<Real> distribution(request.alpha + row * request.alpha_stride, request.dims);
    const Draws<Real>& draws = request.draws;
    const detail::DrawPlace place = IsOneRun ? detail::DrawPlace{draws.seed, draws.stream, offset_of(draws) + row}
                                             : place_of_row(draws, job.places, row);
    draw_at(distribution, place, draws.out + row * request.dims);
    if (!distribution.valid()) {
      runtime::cuda::report(job.faults, fault_at(request, row));
    }
  }
}

template <class Real>
struct NormalVectorJob {
  NormalVectorRequest<Real> request;
  Places places;
};

template <class Real>
__global__ void normal_vector_kernel(const __grid_constant__ NormalVectorJob<Real> job) {
  const auto& [draws, tables] = job.request;
  if (const std::uint64_t row = number_in_launch(); row < draws.count) {
    const runtime::Offsets at = runtime::locate(&job.places.layout, 0, row);
    draw_at(table_at(tables, at.of[kFirstParameter]), place_at(draws, job.places, at), draws.out + row * tables.dims);
  }
}

}  // namespace

template <class Real>
void Launcher::operator()(const DirichletRequest<Real>& request) const {
  runtime::cuda::check_usable(device, request.alpha, sizeof(Real), operation, "the array alpha");
  if (request.dims >= kMinLongRow && scattered == nullptr) {
    fill_long_rows(*this, request);
  } else {
    const bool is_one_run = scattered == nullptr && !has_device_key(request.draws);
    launch_each(is_one_run ? dirichlet_kernel<Real, true> : dirichlet_kernel<Real, false>, request.draws.count,
                DirichletJob<Real>{request, places(), runtime::cuda::fault_slot(device)});
  }
}

template <class Real>
void Launcher::operator()(const NormalVectorRequest<Real>& request) const {
  if (request.tables.dims >= kMinLongRow && scattered == nullptr) {
    fill_long_rows(*this, request);
  } else {
    launch_each(normal_vector_kernel<Real>, request.draws.count, NormalVectorJob<Real>{request, places()});
  }
}

template void Launcher::operator()(const DirichletRequest<float>&) const;
template void Launcher::operator()(const DirichletRequest<double>&) const;
template void Launcher::operator()(const NormalVectorRequest<float>&) const;
template void Launcher::operator()(const NormalVectorRequest<double>&) const;

}  // namespace warpdice::random::cuda
