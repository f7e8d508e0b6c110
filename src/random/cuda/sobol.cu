// Sobol points. A slab is 2^slab_bits points. A thread holds 16 bytes of one, and follows them from slab to slab:
// each coordinate then changes by one xor, which is in a register for seven steps in eight.
#include "random/cuda/launch.cuh"

namespace warpdice::random::cuda {
namespace {

constexpr unsigned kLevelsInRegisters = 3;
constexpr unsigned kTurn = 1U << kLevelsInRegisters;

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

template <class Real, bool IsScrambled>
struct Coordinate {
  using F = detail::ScalarFormulas<Real>;
  using Word = detail::WordOf<Real>;

  std::uint32_t dim;
  Word digits;
  Word changes[kLevelsInRegisters];
  Word keys[detail::SobolTables::kKeys];

  /// All but the digits.
  __device__ __forceinline__ void start(const SobolJob<Real>& job, std::uint32_t own_dim) {
    const detail::SobolTables& tables = job.request.tables;
    dim = own_dim;
    digits = 0;
    for (unsigned level = 0; level < kLevelsInRegisters; ++level) {
      changes[level] = tables.slab_change<Word>(job.slab_bits, level, dim);
    }
    for (unsigned number = 0; number < detail::SobolTables::kKeys; ++number) {
      keys[number] = IsScrambled ? tables.key<Word>(number, dim) : 0;
    }
  }

  __device__ __forceinline__ Real uniform(bool is_open) const {
    const Word ordered =
        detail::reversed_bits(IsScrambled ? F::scrambled_digits(digits, keys[0], keys[1], keys[2]) : digits);
    return is_open ? F::open_unit_of_digits(ordered) : F::unit_of_digits(ordered);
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

/// Starts at consecutive places of a slab. The digits are those of SobolTables::digits(). They are linear in the index,
/// so the slab's part takes one loop for all the coordinates, in which a warp's lanes agree.
template <class Real, class Coordinate, unsigned Count>
__device__ __forceinline__ void start_all(const SobolJob<Real>& job, std::uint64_t slab, std::uint32_t first_place,
                                          Coordinate (&coordinates)[Count]) {
  using Word = detail::WordOf<Real>;
  const detail::SobolTables& tables = job.request.tables;
  std::uint32_t grays[Count];
#pragma unroll
  for (unsigned k = 0; k < Count; ++k) {
    const std::uint32_t point = (first_place + k) / tables.dims;
    coordinates[k].start(job, first_place + k - point * tables.dims);
    grays[k] = point ^ (point >> 1);
  }
#pragma unroll 2
  for (unsigned bit = 0; bit < job.slab_bits; ++bit) {
#pragma unroll
    for (unsigned k = 0; k < Count; ++k) {
      coordinates[k].digits ^= tables.direction<Word>(bit, coordinates[k].dim) & (0 - Word{(grays[k] >> bit) % 2});
    }
  }
  const std::uint64_t index = slab << job.slab_bits;
  for (std::uint64_t gray = index ^ (index >> 1); gray != 0; gray &= gray - 1) {
    const auto bit = static_cast<unsigned>(__ffsll(static_cast<long long>(gray)) - 1);
#pragma unroll
    for (Coordinate& coordinate : coordinates) {
      coordinate.digits ^= tables.direction<Word>(bit, coordinate.dim);
    }
  }
}

/// One value in 800 needs it, so it stays out of the unrolled loop.
template <class Real>
__device__ __noinline__ Real tail_quantile(Real from_half, Real minus_w) {
  return detail::ScalarFormulas<Real>::quantile_in_tail(from_half, minus_w);
}

/// As normal_quantile_inside() does, but with one branch for all the values, so that their arithmetic overlaps.
template <class Real, unsigned Count>
__device__ __forceinline__ auto normal_quantiles(const detail::FixedArray<Real, Count>& uniforms) {
  using F = detail::ScalarFormulas<Real>;
  detail::FixedArray<Real, Count> normals;
  Real from_halves[Count];
  Real logs[Count];
  bool has_tail = false;
#pragma unroll
  for (unsigned k = 0; k < Count; ++k) {
    from_halves[k] = detail::fma(uniforms.item[k], Real{2}, Real{-1});
    // At the middle of a cell both 1 - p and 2 p - 1 are exact, so this rounds 4 p (1 - p) as that function does.
    logs[k] = F::log_positive(detail::fma(-from_halves[k], from_halves[k], Real{1}));
    normals.item[k] = F::quantile_in_centre(from_halves[k], logs[k]);
    has_tail |= F::is_in_quantile_tail(logs[k]);
  }
  if (has_tail) {
#pragma unroll
    for (unsigned k = 0; k < Count; ++k) {
      if (F::is_in_quantile_tail(logs[k])) {
        normals.item[k] = tail_quantile(from_halves[k], logs[k]);
      }
    }
  }
  return normals;
}

template <class Real, bool IsScrambled, bool AsNormals>
__global__ void sobol_kernel(const __grid_constant__ SobolJob<Real> job) {
  constexpr unsigned kGroup = sizeof(uint4) / sizeof(Real);
  // A whole turn of normals would crowd the instruction cache.
  constexpr unsigned kUnroll = AsNormals ? kGroup : kTurn;
  constexpr unsigned kEdgeUnroll = AsNormals ? 1 : kTurn;
  const std::uint64_t warp = number_in_launch() / kWarpSize;
  const std::uint64_t first_step = warp / job.warps_in_a_slab * job.steps;
  const auto in_slab =
      static_cast<std::uint32_t>(warp % job.warps_in_a_slab * kWarpSize + threadIdx.x % kWarpSize) * kGroup;
  if (in_slab >= job.slab_size) {
    return;
  }
  Coordinate<Real, IsScrambled> coordinates[kGroup];
  start_all(job, job.first_slab + first_step, in_slab, coordinates);
  const auto take_step = [&](std::uint32_t done, unsigned step) {
    detail::FixedArray<Real, kGroup> values;
#pragma unroll
    for (unsigned k = 0; k < kGroup; ++k) {
      values.item[k] = coordinates[k].uniform(IsScrambled || AsNormals);
      coordinates[k].advance(job, job.first_slab + first_step + done + step, step);
    }
    if constexpr (AsNormals) {
      values = normal_quantiles(values);
    }
    return values;
  };
  const std::uint64_t size = job.request.draws.count * job.request.tables.dims;
  // It wraps to a huge number before the output.
  std::uint64_t place = first_step * job.slab_size + in_slab - job.lead;
  for (std::uint32_t done = 0; done < job.steps; done += kTurn) {
    if (job.aligned && place < size && size - place > std::uint64_t{kTurn} * job.slab_size) {
      Real* const out = job.request.draws.out + place;
#pragma unroll kUnroll
      for (unsigned step = 1; step <= kTurn; ++step) {
        store_together(out + (step - 1) * job.slab_size, take_step(done, step));
      }
      place += kTurn * job.slab_size;
      continue;
    }
#pragma unroll kEdgeUnroll
    for (unsigned step = 1; step <= kTurn; ++step, place += job.slab_size) {
      const auto values = take_step(done, step);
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
  constexpr std::uint32_t kUniformSteps = 32;
  // Arithmetic limits normals, so they gain from a rarer start by random access.
  constexpr std::uint32_t kNormalSteps = 128;
  constexpr std::uint64_t kEnoughWarps = 4096;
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
  for (job.steps = request.as_normals ? kNormalSteps : kUniformSteps;
       job.steps > kTurn && slabs / job.steps * job.warps_in_a_slab < kEnoughWarps;) {
    job.steps /= 2;
  }
  const bool is_scrambled = request.tables.keys != nullptr;
  const auto uniforms = is_scrambled ? sobol_kernel<Real, true, false> : sobol_kernel<Real, false, false>;
  const auto normals = is_scrambled ? sobol_kernel<Real, true, true> : sobol_kernel<Real, false, true>;
  launch(request.as_normals ? normals : uniforms, (slabs + job.steps - 1) / job.steps * job.warps_in_a_slab, 128, job);
}

template void Launcher::operator()(const SobolRequest<float>&) const;
template void Launcher::operator()(const SobolRequest<double>&) const;

}  // namespace warpdice::random::cuda
