// Draws that are rows: Dirichlet, multivariate normal and permutations.
#include <limits>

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

template <class Link>
struct ShuffleJob {
  PermutationRequest request;
  Places places;
  /// That of the request's seed and stream, which spares each element a hash where the host knows them.
  std::uint64_t seed;
  bool knows_seed;
  Link* first_taker;
  Link* next_taker;

  [[nodiscard]] __device__ __forceinline__ std::uint64_t elements() const { return request.draws.count * request.size; }
};

template <class Link>
__device__ __forceinline__ std::uint64_t place_taken_by(const ShuffleJob<Link>* job, std::uint64_t row,
                                                        std::uint64_t element) {
  detail::DrawPlace place{job->seed, offset_of(job->request.draws) + row, element};
  if (!job->knows_seed) {
    const detail::DrawPlace of_row = place_of_row(job->request.draws, job->places, row);
    place = {permutation_seed(of_row.seed, of_row.stream), of_row.index, element};
  }
  return detail::draw_valid<detail::IntegersSampler, double, std::uint64_t>({0, element}, place);
}

#define WARPDICE_FOR_LINKS                \
  template <class ShuffleJob, class Link> \
  WARPDICE_STEP
#include "random/shuffle.inc"

template <class Link>
__global__ void list_takers_kernel(const __grid_constant__ ShuffleJob<Link> job) {
  if (const std::uint64_t thread = number_in_launch(); thread < job.elements()) {
    const std::uint64_t row = thread / job.request.size;
    const std::uint64_t element = thread - row * job.request.size;
    if (const std::uint64_t place = place_taken_by(&job, row, element); place != element) {
      job.next_taker[thread] = atomicExch(&job.first_taker[row * job.request.size + place], static_cast<Link>(element));
    }
  }
}

template <class Link>
__global__ void trace_places_kernel(const __grid_constant__ ShuffleJob<Link> job) {
  const std::uint64_t thread = number_in_launch();
  if (thread >= job.elements()) {
    return;
  }
  const std::uint64_t row = thread / job.request.size;
  const std::uint64_t start = row * job.request.size;
  store_one(job.request.draws, thread,
            element_at(&job, row, job.request.size, thread - start, job.first_taker + start, job.next_taker + start));
}

template <class Link>
void shuffle(const Launcher& launcher, const PermutationRequest& request) {
  const std::uint64_t elements = request.draws.count * request.size;
  const runtime::cuda::Scratch scratch(launcher.device, 2 * elements * sizeof(Link));
  Link* const links = static_cast<Link*>(scratch.data());
  runtime::cuda::check(cudaMemsetAsync(links, 0, elements * sizeof(Link), launcher.device.cuda_stream()),
                       "clearing scratch memory");
  const ShuffleJob<Link> job{request,
                             launcher.places(),
                             permutation_seed(request.draws.seed, request.draws.stream),
                             launcher.scattered == nullptr && !has_device_key(request.draws),
                             links,
                             links + elements};
  launcher.launch_each(list_takers_kernel<Link>, elements, job);
  launcher.launch_each(trace_places_kernel<Link>, elements, job);
}

}  // namespace

void Launcher::operator()(const PermutationRequest& request) const {
  if (request.size <= std::numeric_limits<unsigned>::max()) {
    shuffle<unsigned>(*this, request);
  } else {
    shuffle<unsigned long long>(*this, request);
  }
}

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
