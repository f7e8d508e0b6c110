// Fills whose draws are rows: permutations, vectors, Sobol points and strings.
#include <fmt/format.h>

#include <limits>
#include <utility>

#include "random/opencl/launch.hpp"
#include "random/shuffle.hpp"
#include "random/strings/packing.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random::opencl {
namespace {

/// Runs a kernel of vectors.cl.
template <class Real, class... More>
void launch_vectors(const Launcher& launcher, const char* name, bool is_long, const Draws<Real>& draws,
                    const More&... more) {
  const Program program = real_program<Real>("random/opencl/vectors.cl",
                                             fmt::format("-DLONG_ROW_ITEMS={}", is_long ? kLongRowThreads : 0), true);
  if (is_long) {
    launch(launcher.kernel(program, name, kLongRowThreads), draws.count, draws, more...);
  } else {
    launch_each(launcher.kernel(program, name), draws.count, draws, more...);
  }
}

}  // namespace

void Launcher::operator()(const PermutationRequest& request) const {
  if (request.size > std::numeric_limits<std::uint32_t>::max()) {
    fail("permutation: OpenCL 1.2 has atomics of 32 bits, so the size must be below 2^32, got {}", request.size);
  }
  const Program program{.file = "random/opencl/permutation.cl"};
  const std::uint64_t size = request.size;
  const std::uint64_t listed = listed_elements(size);
  Draws<void> draws = request.draws;
  draws.seed = permutation_seed(draws.seed, draws.stream);
  const runtime::opencl::Scratch first_taker(device, draws.count * listed * sizeof(std::uint32_t));
  const runtime::opencl::Scratch next_taker(device, draws.count * listed * sizeof(std::uint32_t));
  for (const auto& [pass, items] : {std::pair("list_takers", listed), std::pair("trace_places", size)}) {
    launch_each(kernel(program, pass), draws.count * items, draws, size, listed, first_taker.data(), next_taker.data());
  }
  for (std::uint64_t row = 0; listed < size && row < draws.count; ++row) {
    for_insertions(listed, size, [&](std::uint64_t first, std::uint64_t end) {
      launch_each(kernel(program, "insert"), end - first, draws, size, row, first, end);
    });
  }
}

template <class Real>
void Launcher::operator()(const DirichletRequest<Real>& request) const {
  check_aligned(operation, "the array alpha", request.alpha, sizeof(Real));
  launch_vectors(*this, "dirichlet", request.dims >= kMinLongDirichlet, request.draws, request.dims, request.alpha,
                 request.alpha_stride, request.fault, runtime::opencl::fault_slot(device));
}

template <class Real>
void Launcher::operator()(const NormalVectorRequest<Real>& request) const {
  const auto& [mean, factor, order, dims] = request.tables;
  launch_vectors(*this, "multivariate_normal", dims >= kMinLongNormalVector, request.draws, dims, mean, factor, order);
}

template <class Real>
void Launcher::operator()(const SobolRequest<Real>& request) const {
  // Slabs this large waste few work-items, and so many steps repay a start by random access.
  constexpr std::uint32_t kSmallestSlab = 1024;
  constexpr std::uint64_t kSteps = 128;
  const auto& [directions, keys, dims] = request.tables;
  std::uint32_t slab_bits = 1;
  while (dims << slab_bits < kSmallestSlab) {
    ++slab_bits;
  }
  const Kernel fill = kernel(real_program<Real>("random/opencl/sobol.cl",
                                                fmt::format("-DSTEPS={} -DAS_NORMALS={:d}", kSteps, request.as_normals),
                                                request.as_normals));
  const std::uint32_t groups_in_a_slab = ((dims << slab_bits) - 1) / fill.group_size() + 1;
  const auto run_of = [&](std::uint64_t point) { return (point >> slab_bits) / kSteps; };
  const std::uint64_t runs =
      run_of(request.draws.offset + (request.draws.count - 1)) - run_of(request.draws.offset) + 1;
  launch(fill, runs * groups_in_a_slab, request.draws, dims, slab_bits, groups_in_a_slab, directions, keys);
}

void Launcher::operator()(const StringRequest& request) const {
  if (is_made_by_packing(request)) {
    const Kernel fill = kernel({.file = "random/opencl/packed_strings.cl"}, "fill", detail::kMaxPieceItems);
    launch(fill, packing_groups(request, fill.group_size()), request.draws, request.shape, source_of(request),
           request.letters);
    return;
  }
  const bool in_pieces = is_made_in_pieces(request);
  const char* const name = !in_pieces ? "each_string" : is_dense(request) ? "dense_pieces" : "staged_pieces";
  launch_each(kernel({.file = "random/opencl/strings.cl"}, name, detail::kMaxPieceItems),
              in_pieces ? piece_items(request) : request.draws.count, request.draws, request.shape, source_of(request),
              request.letters);
}

template void Launcher::operator()(const DirichletRequest<float>&) const;
template void Launcher::operator()(const DirichletRequest<double>&) const;
template void Launcher::operator()(const NormalVectorRequest<float>&) const;
template void Launcher::operator()(const NormalVectorRequest<double>&) const;
template void Launcher::operator()(const SobolRequest<float>&) const;
template void Launcher::operator()(const SobolRequest<double>&) const;

}  // namespace warpdice::random::opencl
