// Long normal vectors, as a product of standard normal values and the triangular factor. Each element adds its terms
// one by one from the first, so the tiling changes no bits. Tensor cores would.
#include <cuda_pipeline_primitives.h>

#include <algorithm>

#include "random/cuda/long_rows.cuh"
#include "warpdice/kernel/vectors.hpp"

namespace warpdice::random::cuda {
namespace {

/// A block makes a square tile of draws and parts, and each thread two by two small squares of it.
constexpr unsigned kTile = 128;
constexpr unsigned kHalf = kTile / 2;
constexpr unsigned kSquare = 4;
constexpr unsigned kThreads = (kHalf / kSquare) * (kHalf / kSquare);

template <class Real>
struct alignas(16) Quad {
  Real item[kSquare];
};

/// The scratch arrays are padded to whole tiles, and have the parts in the order of the factor's rows.
template <class Real>
struct LongNormalJob {
  NormalVectorRequest<Real> request;
  std::uint64_t padded_dims, padded_draws;
  /// A row for each term, with an element for each part.
  Real* factor;
  /// A row for each term, with an element for each draw. It starts where a Philox block does.
  Real* normals;
  /// A row for each draw.
  Real* products;
  /// Where each part of the output is among those.
  std::uint32_t* places;
};

template <class Real>
__global__ void unpack_kernel(const __grid_constant__ LongNormalJob<Real> job) {
  const kernel::MultivariateNormal<Real>& tables = job.request.tables;
  const std::uint64_t element = number_in_launch();
  const std::uint64_t term = element / job.padded_dims;
  const std::uint64_t row = element - term * job.padded_dims;
  if (term < job.padded_dims) {
    job.factor[element] = term <= row && row < tables.dims ? tables.factor[row * (row + 1) / 2 + term] : 0;
  }
  if (element < tables.dims) {
    job.places[tables.order[element]] = static_cast<std::uint32_t>(element);
  }
}

constexpr unsigned kQuadsEach = 16;

/// A warp takes a stretch of one term's draws, which share its key.
template <class Real>
__global__ void normals_kernel(const __grid_constant__ LongNormalJob<Real> job) {
  using F = detail::ScalarFormulas<Real>;
  using Sampler = detail::NormalSampler::Shortcut;
  constexpr unsigned kGroup = detail::kGroupSize<Sampler, Real>;
  const auto& [draws, tables] = job.request;
  const std::uint64_t quads = job.padded_draws / kSquare;
  const std::uint64_t warp = number_in_launch() / kWarpSize;
  const std::uint64_t warps_in_row = pieces_in(quads, kQuadsEach * kWarpSize);
  const std::uint64_t term = warp / warps_in_row;
  if (term >= job.padded_dims) {
    return;
  }
  const std::uint64_t part = term < tables.dims ? tables.order[term] : 0;
  const auto keys = detail::attempt_keys<Sampler, Real>(
      detail::seed_of_part(seed_of(draws), detail::DrawKind::multivariate_normal, part), 0);
  const auto setup = Sampler::setup<F>(detail::Parameters<Real>{0, 1, 0, 0});
  const std::uint64_t stream = stream_of(draws);
  const std::uint64_t first_group = offset_of(draws) / kSquare * (kSquare / kGroup);
  auto* const row = reinterpret_cast<Quad<Real>*>(job.normals + term * job.padded_draws);
  std::uint64_t quad = (warp - term * warps_in_row) * kQuadsEach * kWarpSize + threadIdx.x % kWarpSize;
  for (unsigned step = 0; step < kQuadsEach && quad < quads; ++step, quad += kWarpSize) {
    Quad<Real> values;
#pragma unroll
    for (unsigned first = 0; first < kSquare; first += kGroup) {
      const auto noise =
          detail::group_noise<Sampler, Real>(keys, stream, first_group + (quad * kSquare + first) / kGroup);
#pragma unroll
      for (unsigned slot = 0; slot < kGroup; ++slot) {
        values.item[first + slot] = Sampler::value<F>(setup, noise.item[slot]);
      }
    }
    row[quad] = values;
  }
}

template <class Real>
class TileProduct {
 public:
  /// The terms that are in shared memory at a time.
  static constexpr unsigned kDepth = 64 / sizeof(Real);
  using Terms = Quad<Real>[kDepth][kTile / kSquare];
  struct Stage {
    Terms normals, factor;
  };

  __device__ __forceinline__ TileProduct(const LongNormalJob<Real>& job, std::uint64_t first_draw,
                                         std::uint64_t first_part)
      : job_(job), first_draw_(first_draw), first_part_(first_part) {}

  __device__ __forceinline__ void run(Stage (&stages)[2]) {
    const std::uint64_t dims = job_.request.tables.dims;
    const auto steps =
        static_cast<unsigned>(pieces_in(first_part_ + kTile < dims ? first_part_ + kTile : dims, kDepth));
    // From here on the factor has only zeros for the first half of the parts.
    const auto full_steps = static_cast<unsigned>((first_part_ + kHalf) / kDepth);
    fetch(0, stages[0]);
    for (unsigned step = 0; step < steps; ++step) {
      __pipeline_wait_prior(0);
      __syncthreads();
      if (step + 1 < steps) {
        fetch(step + 1, stages[(step + 1) % 2]);
      }
      step < full_steps ? add_terms<0>(stages[step % 2]) : add_terms<kSquare>(stages[step % 2]);
    }
#pragma unroll
    for (unsigned draw = 0; draw < 2 * kSquare; ++draw) {
      const std::uint64_t row = first_draw_ + draw / kSquare * kHalf + draw_quad_ * kSquare + draw % kSquare;
      auto* const quads = reinterpret_cast<Quad<Real>*>(job_.products + row * job_.padded_dims + first_part_);
      quads[part_quad_] = sums_[draw][0];
      quads[part_quad_ + kHalf / kSquare] = sums_[draw][1];
    }
  }

 private:
  __device__ __forceinline__ void fetch(unsigned step, Stage& stage) const {
    constexpr unsigned kInCopy = 16 / sizeof(Real);
#pragma unroll
    for (unsigned first = 0; first < kDepth * kTile; first += kThreads * kInCopy) {
      const unsigned element = first + threadIdx.x * kInCopy;
      const std::uint64_t term = step * kDepth + element / kTile;
      __pipeline_memcpy_async(reinterpret_cast<Real*>(stage.normals) + element,
                              job_.normals + term * job_.padded_draws + first_draw_ + element % kTile, 16);
      __pipeline_memcpy_async(reinterpret_cast<Real*>(stage.factor) + element,
                              job_.factor + term * job_.padded_dims + first_part_ + element % kTile, 16);
    }
    __pipeline_commit();
  }

  template <unsigned FirstPart>
  __device__ __forceinline__ void add_terms(const Stage& stage) {
#pragma unroll
    for (unsigned term = 0; term < kDepth; ++term) {
      const Quad<Real> normals[] = {stage.normals[term][draw_quad_], stage.normals[term][draw_quad_ + kHalf / kSquare]};
      const Quad<Real> factor[] = {stage.factor[term][part_quad_], stage.factor[term][part_quad_ + kHalf / kSquare]};
#pragma unroll
      for (unsigned draw = 0; draw < 2 * kSquare; ++draw) {
#pragma unroll
        for (unsigned part = FirstPart; part < 2 * kSquare; ++part) {
          Real& sum = sums_[draw][part / kSquare].item[part % kSquare];
          sum = detail::fma(factor[part / kSquare].item[part % kSquare], normals[draw / kSquare].item[draw % kSquare],
                            sum);
        }
      }
    }
  }

  const LongNormalJob<Real>& job_;
  std::uint64_t first_draw_, first_part_;
  // A warp covers eight by four squares, so that it reads few words of shared memory.
  unsigned part_quad_ = threadIdx.x % 8 + threadIdx.x / kWarpSize % 2 * 8;
  unsigned draw_quad_ = threadIdx.x / 8 % 4 + threadIdx.x / (2 * kWarpSize) * 4;
  Quad<Real> sums_[2 * kSquare][2]{};
};

template <class Real>
__global__ void __launch_bounds__(kThreads, sizeof(Real) == 4 ? 2 : 1)
    product_kernel(const __grid_constant__ LongNormalJob<Real> job) {
  __shared__ typename TileProduct<Real>::Stage stages[2];
  // Neighbouring blocks read the same normal values, and the longest of them starts first.
  const auto tiles = static_cast<unsigned>(job.padded_dims / kTile);
  TileProduct<Real>(job, std::uint64_t{blockIdx.x / tiles} * kTile, (tiles - 1 - blockIdx.x % tiles) * kTile)
      .run(stages);
}

constexpr unsigned kDrawsEach = 8;

/// Puts the parts in their own order, and adds the mean. A warp takes neighbouring parts of a few draws.
template <class Real>
__global__ void finish_kernel(const __grid_constant__ LongNormalJob<Real> job) {
  const auto& [draws, tables] = job.request;
  const auto warp = static_cast<unsigned>(number_in_launch() / kWarpSize);
  const auto warps_in_row = static_cast<unsigned>(pieces_in(tables.dims, kWarpSize));
  const unsigned first = warp / warps_in_row * kDrawsEach;
  const unsigned part = warp % warps_in_row * kWarpSize + threadIdx.x % kWarpSize;
  if (part >= tables.dims) {
    return;
  }
  const Real* const products = job.products + (first + offset_of(draws) % kSquare) * job.padded_dims + job.places[part];
  const Real mean = tables.mean[part];
  Real sums[kDrawsEach];
#pragma unroll
  for (unsigned k = 0; k < kDrawsEach; ++k) {
    sums[k] = first + k < draws.count ? products[k * job.padded_dims] : 0;
  }
#pragma unroll
  for (unsigned k = 0; k < kDrawsEach; ++k) {
    if (first + k < draws.count) {
      draws.out[(first + k) * tables.dims + part] = detail::ScalarFormulas<Real>::flush(detail::add(sums[k], mean));
    }
  }
}

}  // namespace

template <class Real>
void fill_long_rows(const Launcher& launcher, const NormalVectorRequest<Real>& request) {
  constexpr std::uint64_t kBatchBytes = std::uint64_t{64} << 20;
  const std::uint64_t dims = request.tables.dims;
  const std::uint64_t padded_dims = pieces_in(dims, kTile) * kTile;
  // With an offset in device memory, only the kernels know how many draws come before the first in its Philox block.
  const std::uint64_t lead = request.draws.device_offset != nullptr ? kSquare - 1 : request.draws.offset % kSquare;
  const auto padded = [&](std::uint64_t draws) { return pieces_in(draws + lead, kTile) * kTile; };
  const std::uint64_t batch =
      std::min(pieces_in(kBatchBytes / sizeof(Real), padded_dims * kTile) * kTile, request.draws.count);
  const std::uint64_t reals = padded_dims * (padded_dims + 2 * padded(batch));
  const runtime::cuda::Scratch scratch(launcher.device, reals * sizeof(Real) + dims * sizeof(std::uint32_t));
  Real* const factor = static_cast<Real*>(scratch.data());
  Real* const normals = factor + padded_dims * padded_dims;
  LongNormalJob<Real> job{.request = request,
                          .padded_dims = padded_dims,
                          .padded_draws = 0,
                          .factor = factor,
                          .normals = normals,
                          .products = normals + padded_dims * padded(batch),
                          .places = reinterpret_cast<std::uint32_t*>(factor + reals)};
  launcher.launch_each(unpack_kernel<Real>, padded_dims * padded_dims, job);
  for (std::uint64_t done = 0; done < request.draws.count; done += batch) {
    Draws<Real>& draws = job.request.draws;
    draws.out = request.draws.out + done * dims;
    draws.offset = request.draws.offset + done;
    draws.count = std::min(batch, request.draws.count - done);
    job.padded_draws = padded(draws.count);
    launcher.launch(normals_kernel<Real>, padded_dims * pieces_in(job.padded_draws / kSquare, kQuadsEach * kWarpSize),
                    kThreads, job);
    launch_grid(launcher, product_kernel<Real>, job.padded_draws / kTile * (padded_dims / kTile), kThreads, job);
    launcher.launch(finish_kernel<Real>, pieces_in(draws.count, kDrawsEach) * pieces_in(dims, kWarpSize), 2 * kThreads,
                    job);
  }
}

template void fill_long_rows(const Launcher&, const NormalVectorRequest<float>&);
template void fill_long_rows(const Launcher&, const NormalVectorRequest<double>&);

}  // namespace warpdice::random::cuda
