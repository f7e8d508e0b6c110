// Sobol points. A slab is 2^slab_bits points. A thread holds 16 bytes of one, and follows them from slab to slab:
// each coordinate then changes by one xor, which is in a register for seven steps in eight.
#include "random/cuda/launch.cuh"

namespace warpdice::random::cuda {
namespace {

constexpr unsigned kLevelsInRegisters = 3;
constexpr unsigned kTurn = 1U << kLevelsInRegisters;

enum class Shape : std::uint8_t { plain, scrambled, normal };

template <class Real>
struct SobolJob {
  SobolRequest<Real> request;
  unsigned slab_bits;
  std::uint32_t slab_size;
  std::uint32_t warps_in_a_slab;
  /// How many slabs a thread goes through: a multiple of kTurn.
  std::uint32_t steps;
  /// A multiple of kTurn, at or before the first point's.
  std::uint64_t first_slab;
  /// How many coordinates of the first slabs come before the output.
  std::uint64_t lead;
  bool aligned;
};

template <class Real, Shape Output>
struct Coordinate {
  using F = detail::ScalarFormulas<Real>;
  using Word = detail::WordOf<Real>;

  std::uint32_t dim;
  Word digits;
  Word changes[kLevelsInRegisters];
  Word keys[detail::SobolTables::kKeys];

  __device__ __forceinline__ void start(const SobolJob<Real>& job, std::uint64_t slab, std::uint32_t place) {
    const detail::SobolTables& tables = job.request.tables;
    dim = place % tables.dims;
    digits = tables.digits<Word>((slab << job.slab_bits) + place / tables.dims, dim);
    for (unsigned level = 0; level < kLevelsInRegisters; ++level) {
      changes[level] = tables.slab_change<Word>(job.slab_bits, level, dim);
    }
    for (unsigned number = 0; number < detail::SobolTables::kKeys; ++number) {
      keys[number] = is_scrambled(job) ? tables.key<Word>(number, dim) : 0;
    }
  }

  static __device__ __forceinline__ bool is_scrambled(const SobolJob<Real>& job) {
    return Output == Shape::normal ? job.request.tables.keys != nullptr : Output == Shape::scrambled;
  }

  __device__ __forceinline__ Real value(const SobolJob<Real>& job) const {
    const Word ordered =
        detail::reversed_bits(is_scrambled(job) ? F::scrambled_digits(digits, keys[0], keys[1], keys[2]) : digits);
    if constexpr (Output == Shape::plain) {
      return F::unit_of_digits(ordered);
    } else {
      return Output == Shape::normal ? F::normal_quantile_inside(F::open_unit_of_digits(ordered))
                                     : F::open_unit_of_digits(ordered);
    }
  }

  /// To slab `next`, which is step `step` of its turn.
  __device__ __forceinline__ void advance(const SobolJob<Real>& job, std::uint64_t next, unsigned step) {
    if (step < kTurn) {
      digits ^= step % 2 == 1 ? changes[0] : step % 4 == 2 ? changes[1] : changes[2];
    } else {
      // Past the last slab there is no such level, and the digits are not used.
      const unsigned level = min(static_cast<unsigned>(__ffsll(static_cast<long long>(next)) - 1),
                                 detail::SobolTables::kBits - 1 - job.slab_bits);
      digits ^= job.request.tables.template slab_change<Word>(job.slab_bits, level, dim);
    }
  }
};

template <class Real, Shape Output>
__global__ void sobol_kernel(const __grid_constant__ SobolJob<Real> job) {
  constexpr unsigned kGroup = sizeof(uint4) / sizeof(Real);
  constexpr unsigned kUnroll = Output == Shape::normal ? 1 : kTurn;
  const std::uint64_t warp = number_in_launch() / kWarpSize;
  const std::uint64_t first_step = warp / job.warps_in_a_slab * job.steps;
  const auto in_slab =
      static_cast<std::uint32_t>(warp % job.warps_in_a_slab * kWarpSize + threadIdx.x % kWarpSize) * kGroup;
  if (in_slab >= job.slab_size) {
    return;
  }
  Coordinate<Real, Output> coordinates[kGroup];
#pragma unroll
  for (unsigned k = 0; k < kGroup; ++k) {
    coordinates[k].start(job, job.first_slab + first_step, in_slab + k);
  }
  const std::uint64_t size = job.request.draws.count * job.request.tables.dims;
  // It wraps to a huge number before the output.
  std::uint64_t place = first_step * job.slab_size + in_slab - job.lead;
  for (std::uint32_t done = 0; done < job.steps; done += kTurn) {
    const bool inside = job.aligned && place < size && size - place > std::uint64_t{kTurn} * job.slab_size;
#pragma unroll kUnroll
    for (unsigned step = 1; step <= kTurn; ++step, place += job.slab_size) {
      detail::FixedArray<Real, kGroup> values;
#pragma unroll
      for (unsigned k = 0; k < kGroup; ++k) {
        values.item[k] = coordinates[k].value(job);
        coordinates[k].advance(job, job.first_slab + first_step + done + step, step);
      }
      if (inside) {
        store_together(job.request.draws.out + place, values);
        continue;
      }
#pragma unroll
      for (unsigned k = 0; k < kGroup; ++k) {
        if (place + k < size) {
          job.request.draws.out[place + k] = values.item[k];
        }
      }
    }
  }
}

}  // namespace

template <class Real>
void Launcher::operator()(const SobolRequest<Real>& request) const {
  constexpr std::uint32_t kWarpValues = kWarpSize * sizeof(uint4) / sizeof(Real);
  // Slabs this large waste few lanes, and four points make one a whole number of 16 bytes.
  constexpr std::uint32_t kSmallestSlab = 2048;
  constexpr std::uint32_t kMaxSteps = 32;
  constexpr std::uint64_t kEnoughWarps = 16384;
  const std::uint32_t dims = request.tables.dims;
  SobolJob<Real> job{};
  job.request = request;
  for (job.slab_bits = 2; dims << job.slab_bits < kSmallestSlab;) {
    ++job.slab_bits;
  }
  job.slab_size = dims << job.slab_bits;
  job.warps_in_a_slab = (job.slab_size + kWarpValues - 1) / kWarpValues;
  job.first_slab = (request.draws.offset >> job.slab_bits) / kTurn * kTurn;
  job.lead = (request.draws.offset - (job.first_slab << job.slab_bits)) * dims;
  job.aligned = (reinterpret_cast<std::uintptr_t>(request.draws.out) - job.lead * sizeof(Real)) % sizeof(uint4) == 0;
  const std::uint64_t slabs = (job.lead + request.draws.count * dims - 1) / job.slab_size + 1;
  for (job.steps = kMaxSteps; job.steps > kTurn && slabs / job.steps * job.warps_in_a_slab < kEnoughWarps;) {
    job.steps /= 2;
  }
  const auto uniform =
      request.tables.keys != nullptr ? sobol_kernel<Real, Shape::scrambled> : sobol_kernel<Real, Shape::plain>;
  launch(request.as_normals ? sobol_kernel<Real, Shape::normal> : uniform,
         (slabs + job.steps - 1) / job.steps * job.warps_in_a_slab, 128, job);
}

template void Launcher::operator()(const SobolRequest<float>&) const;
template void Launcher::operator()(const SobolRequest<double>&) const;

}  // namespace warpdice::random::cuda
