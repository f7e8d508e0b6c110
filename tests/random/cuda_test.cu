// What only a GPU has: cuRAND's words, streams, graphs, launch limits, and sizes past 2^32.
#include <curand_kernel.h>

#include "tests/support/cuda_fixture.hpp"

namespace warpdice::testing {
namespace {

using runtime::cuda::check;

class Cuda : public WithGpu {};

__global__ void curand_and_engine_words(Position at, unsigned count, std::uint32_t* theirs, std::uint32_t* ours) {
  curandStatePhilox4_32_10_t state;
  curand_init(at.seed, at.stream, at.offset, &state);
  Philox engine(Seed{at.seed}, Stream{at.stream}, at.offset);
  for (unsigned k = 0; k < count; ++k) {
    theirs[k] = curand(&state);
    ours[k] = engine();
  }
}

TEST_F(Cuda, WordsAreCurands) {
  constexpr unsigned kCount = 3000;
  Buffer<std::uint32_t> theirs(gpu(), kCount);
  Buffer<std::uint32_t> ours(gpu(), kCount);
  for (const Position at : {Position{0, 0, 0}, Position{~0ULL, ~0ULL, (1ULL << 34) - 1001},
                            Position{0x0123456789abcdef, 0x100000002, ~0ULL - kCount}}) {
    curand_and_engine_words<<<1, 1, 0, stream()>>>(at, kCount, theirs.data(), ours.data());
    EXPECT_TRUE(same_bits(ours.to_vector(), theirs.to_vector()));
    generator_at(at).fill(ours);
    EXPECT_TRUE(same_bits(ours.to_vector(), theirs.to_vector()));
  }
}

/// Counts where the library's unchecked root differs from sqrt.rn: over every float of its range, and as
/// many doubles, half of them next to the square of a midpoint, where rounding is hardest.
__global__ void count_wrong_roots(unsigned* wrong) {
  constexpr std::uint32_t kFirst = (127U - 100) << 23;
  constexpr std::uint32_t kEnd = 255U << 23;
  for (std::uint32_t bits = kFirst + blockIdx.x * blockDim.x + threadIdx.x; bits < kEnd;
       bits += gridDim.x * blockDim.x) {
    const float x = detail::as_real(bits);
    const double y = detail::as_real(detail::as_word(double{x}) | (Philox(Seed{bits})() >> 3));
    const double root = detail::sqrt(y);
    const double hard = detail::mul(root, detail::as_real(detail::as_word(root) + 1));
    const double z = bits % 2 == 0 ? y : hard;
    // The hardest reciprocals are those of numbers whose digits are nearly all ones.
    const double divisor = bits % 2 == 0 ? y : detail::as_real(detail::as_word(double{x}) - 1 - bits / 2 % 4);
    if (detail::sqrt_ordinary(x) != detail::sqrt(x) || detail::sqrt_ordinary(z) != detail::sqrt(z) ||
        detail::sqrt_ordinary(z * 0x1p894) != detail::sqrt(z * 0x1p894) ||
        (x < 0x1p100F && detail::reciprocal_ordinary(divisor) != detail::div(1.0, divisor))) {
      atomicAdd(wrong, 1U);
    }
  }
}

TEST_F(Cuda, TheUncheckedRootAndReciprocalAreCorrectlyRounded) {
  Buffer<unsigned> wrong(gpu(), std::vector{0U});
  count_wrong_roots<<<1024, 256, 0, stream()>>>(wrong.data());
  check(cudaGetLastError(), "the launch");
  EXPECT_EQ(wrong.to_vector()[0], 0U);
}

__global__ void read_views(kernel::Sobol sobol, kernel::Categorical categorical, float* units, double* normals,
                           std::int32_t* picks) {
  const unsigned k = threadIdx.x;
  units[k] = sobol.uniform<float>(1000 + k / sobol.dims(), k % sobol.dims());
  normals[k] = sobol.normal<double>(1000 + k / sobol.dims(), k % sobol.dims());
  picks[k] = kernel::Generator(Seed{1}, {}, k).draw(categorical);
}

TEST_F(Cuda, ViewsOfTablesGiveKernelsTheBulkValues) {
  constexpr unsigned kCount = 512;
  Sobol sobol(gpu(), 4);
  sobol.scramble(Seed{2});
  const Categorical categorical(gpu(), std::vector{1.0, 0.0, 2.5, 4.0});
  Buffer<float> units(gpu(), kCount);
  Buffer<double> normals(gpu(), kCount);
  Buffer<std::int32_t> picks(gpu(), kCount);
  read_views<<<1, kCount, 0, stream()>>>(sobol.view(), categorical.view(), units.data(), normals.data(), picks.data());
  const std::vector<float> kernel_units = units.to_vector();
  const std::vector<double> kernel_normals = normals.to_vector();
  sobol.fill(units, 1000);
  sobol.fill_normal(normals, 1000);
  EXPECT_TRUE(same_bits(kernel_units, units.to_vector()));
  EXPECT_TRUE(same_bits(kernel_normals, normals.to_vector()));
  EXPECT_TRUE(same_bits(picks.to_vector(), filled<std::int32_t>(gpu(), categorical, {}, kCount)));
}

TEST_F(Cuda, LargeFillsOfIntegersAndPointsEqualTheCpus) {
  constexpr std::size_t kCount = 3 * (std::size_t{1} << 24) + 12345;
  const Position at{.offset = (1ULL << 34) - 30000000};
  for (const Distribution& distribution : std::vector<Distribution>{
           Poisson{10}, Poisson{50}, Binomial{1e6, 0.3}, Geometric{0.1}, Integers{0, 1e7}, Permutation{kCount}}) {
    EXPECT_TRUE(same_bits(filled<std::int32_t>(gpu(), distribution, at, kCount),
                          filled<std::int32_t>(Device::cpu(), distribution, at, kCount)))
        << distribution.value().index();
  }
  for (const bool as_normals : {false, true}) {
    const auto points = [&](const Device& device) {
      Buffer<float> out(device, 3 * kCount);
      as_normals ? Sobol(device, 3).fill_normal(out, at.offset) : Sobol(device, 3).fill(out, at.offset);
      return out.to_vector();
    };
    EXPECT_TRUE(same_bits(points(gpu()), points(Device::cpu()))) << as_normals;
  }
}

TEST_F(Cuda, LongWidePermutationsInRowsEqualTheCpus) {
  // Rows of 128 MiB or more are sorted in batches.
  const Permutation permutation{(std::size_t{1} << 24) + 8191};
  EXPECT_TRUE(same_bits(filled<std::int64_t>(gpu(), permutation, {.offset = 9}, 2 * permutation.size),
                        filled<std::int64_t>(Device::cpu(), permutation, {.offset = 9}, 2 * permutation.size)));
}

TEST_F(Cuda, LargeFillsEqualTheCpus) {
  constexpr std::size_t kCount = (std::size_t{1} << 26) + 12345;
  for (const Case& what : {Case{Id::normal, 0, 1}, Case{Id::exponential, 1}, Case{Id::gamma, 1, 1},
                           Case{Id::gamma, 0.3, 1}, Case{Id::beta, 2, 3}, Case{Id::truncated_normal, 1, 2, -1, 9}}) {
    const Position at{.offset = (1ULL << 34) - (what.given[0] == 1 ? 30000001 : 30000000)};
    const Distribution distribution = distribution_of(what);
    EXPECT_TRUE(same_bits(filled<float>(gpu(), distribution, at, kCount),
                          filled<float>(Device::cpu(), distribution, at, kCount)))
        << what;
    EXPECT_TRUE(same_bits(filled<double>(gpu(), distribution, at, kCount / 2),
                          filled<double>(Device::cpu(), distribution, at, kCount / 2)))
        << what;
  }
}

TEST_F(Cuda, FillsMoreThan2To32Elements) {
  constexpr std::size_t kCount = (std::size_t{1} << 32) + 5001;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "asking about memory");
  if (free_bytes < 5 * kCount) {
    GTEST_SKIP() << "needs 20 GiB on the GPU";
  }
  Buffer<float> buffer(gpu(), kCount);
  generator_at({}).fill(buffer, Gamma{.shape = 2});
  std::vector<float> tail(10000);
  copy(buffer.span().subspan(kCount - tail.size(), tail.size()), Span<float>(tail));
  EXPECT_TRUE(same_bits(tail, reference<float>({Id::gamma, 2, 1}, {.offset = kCount - tail.size()}, tail.size())));
}

__global__ void write_late(float* shape) {
  const long long start = clock64();
  while (clock64() - start < 20'000'000) {
  }
  *shape = 2;
}

TEST_F(Cuda, WorksOnTheUsersMemoryInTheUsersStream) {
  float* memory = nullptr;
  check(cudaMalloc(&memory, 2 * sizeof(float)), "allocating");
  check(cudaMemsetAsync(memory, 0, 2 * sizeof(float), stream()), "clearing");
  // In any other stream the fill would read the zero.
  write_late<<<1, 1, 0, stream()>>>(memory);
  generator_at({}).fill(Span(gpu(), memory + 1, 1), Gamma{.shape = Span(gpu(), memory, 1)});
  std::vector<float> value(1);
  copy(Span(gpu(), memory + 1, 1), Span<float>(value));
  EXPECT_TRUE(same_bits(value, reference<float>({Id::gamma, 2, 1}, {}, 1)));
  cudaFree(memory);
}

TEST_F(Cuda, AFaultBelongsToItsStream) {
  const Buffer<float> shapes(gpu(), std::vector{-1.0F});
  Buffer<float> out(gpu(), 1);
  generator_at({}).fill(out, Gamma{.shape = shapes});
  check(cudaDeviceSynchronize(), "waiting");
  EXPECT_NO_THROW(Device::cuda().synchronize());
  EXPECT_TRUE(refuses([&] { gpu().synchronize(); }, "shape[0]"));
  EXPECT_NO_THROW(gpu().synchronize());
}

TEST_F(Cuda, RefusesMemoryThatItCannotUse) {
  Buffer<float> out(gpu(), 4);
  const std::vector<float> on_host(4, 1);
  EXPECT_TRUE(refuses([&] { generator_at({}).fill(out, Gamma{.shape = on_host}); }, "must be on cuda:0"));
  auto* const askew = reinterpret_cast<float*>(reinterpret_cast<char*>(out.data()) + 1);
  EXPECT_TRUE(refuses([&] { generator_at({}).fill(Span(gpu(), askew, 2), Normal{}); }, "aligned"));
  int reads_any_memory = 0;
  check(cudaDeviceGetAttribute(&reads_any_memory, cudaDevAttrPageableMemoryAccess, 0), "asking");
  if (reads_any_memory == 0) {
    EXPECT_TRUE(
        refuses([&] { generator_at({}).fill(out, Gamma{.shape = Span(gpu(), on_host.data(), 4)}); }, "host memory"));
  }
}

TEST_F(Cuda, EachReplayOfAGraphDrawsNewValues) {
  constexpr std::size_t kCount = 5001;
  Buffer<float> out(gpu(), kCount);
  const Buffer<float> shapes(gpu(), std::vector<float>(kCount, 2));
  DeviceGenerator resident(gpu(), generator_at({}));
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal), "capturing");
  EXPECT_TRUE(refuses([&] { generator_at({}).fill(out, Normal{}); }, "DeviceGenerator"));
  resident.fill(out, Gamma{.shape = shapes});
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamEndCapture(stream(), &graph), "capturing");
  check(cudaGraphInstantiate(&executable, graph, 0), "instantiating");
  for (std::uint64_t replay = 0; replay < 3; ++replay) {
    check(cudaGraphLaunch(executable, stream()), "replaying");
    EXPECT_TRUE(same_bits(out.to_vector(), reference<float>({Id::gamma, 2, 1}, {.offset = replay * kCount}, kCount)));
  }
  EXPECT_EQ(resident.to_generator().offset(), 3 * kCount);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

__global__ void __launch_bounds__(96) note_shape(unsigned* shape) {
  shape[0] = gridDim.x;
  shape[1] = blockDim.x;
}

TEST_F(Cuda, ALaunchFitsTheKernelAndNotTheGpu) {
  Buffer<unsigned> shape(gpu(), 2);
  runtime::cuda::launch(gpu(), "note_shape", note_shape, 10, 1024, shape.data());
  EXPECT_EQ(shape.to_vector(), (std::vector{4U, 96U}));
}

}  // namespace
}  // namespace warpdice::testing
