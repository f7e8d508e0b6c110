// Warp engines inside kernels, with the check of the rule switched on.
#define WARPDICE_CHECK_WARPS 1

#include "tests/engines/lockstep_reference.hpp"
#include "tests/support/cuda_fixture.hpp"
#include "warpdice/kernel/warp_compat.hpp"

namespace warpdice::testing {
namespace {

class WarpKernels : public WithGpu {};

/// Threads part ways for uneven times between the calls.
__device__ void scatter_threads(unsigned draw) {
  if ((detail::thread_in_block() + draw) % 3 == 0) {
    __nanosleep(detail::thread_in_block() % 7 * 50);
  }
}

template <class Engine>
__global__ void draw_words(std::uint32_t* states, unsigned draws, std::uint32_t* out) {
  Engine rng(states);
  const std::uint64_t thread = detail::thread_in_grid();
  for (unsigned draw = 0; draw < draws; ++draw) {
    scatter_threads(draw);
    out[(thread / Engine::kThreads * draws + draw) * Engine::kThreads + thread % Engine::kThreads] = rng();
  }
  rng.save(states);
}

#define WARPDICE_OLD_KERNEL(Name)                                                                            \
  __global__ void old_##Name(std::uint32_t* states, unsigned draws, std::uint32_t* out) {                    \
    extern __shared__ unsigned shmem[];                                                                      \
    unsigned regs[Name##_REG_COUNT];                                                                         \
    Name##_LoadState(states, regs, shmem);                                                                   \
    const std::uint64_t thread = detail::thread_in_grid();                                                   \
    for (unsigned draw = 0; draw < draws; ++draw) {                                                          \
      out[(thread / Name##_K * draws + draw) * Name##_K + thread % Name##_K] = Name##_Generate(regs, shmem); \
    }                                                                                                        \
    Name##_SaveState(regs, shmem, states);                                                                   \
  }
WARPDICE_OLD_KERNEL(WarpStandard)
WARPDICE_OLD_KERNEL(WarpBuffered)
WARPDICE_OLD_KERNEL(WarpCorrelated)

void expect_plain_steps(const WarpParameters& engine, void (*kernel)(std::uint32_t*, unsigned, std::uint32_t*)) {
  constexpr unsigned kThreads = 6144;
  constexpr unsigned kDraws = 50;
  const unsigned threads_each = std::min(engine.lanes, 32U);
  WarpGenerators generators(Device::cuda(), engine, kThreads / threads_each, Seed{3});
  WordList states = states_of(generators);
  Buffer<std::uint32_t> out(Device::cuda(), std::size_t{kThreads} * kDraws);
  for (const auto& [grid, block] : {std::pair{dim3(192), dim3(32)},
                                    {dim3(6), dim3(1024)},
                                    {dim3(4, 16), dim3(12, 8)},
                                    {dim3(2, 3, 16), dim3(2, 4, 8)}}) {
    kernel<<<grid, block>>>(generators.states().data(), kDraws, out.data());
    EXPECT_TRUE(same_bits(out.to_vector(), stepped(engine, states, kDraws * threads_each / engine.lanes)));
  }
  EXPECT_TRUE(same_bits(states_of(generators), states));
}

TEST_F(WarpKernels, CarryOnOverLaunchesOfAnyShape) {
  expect_plain_steps(kWarp, draw_words<kernel::Warp>);
  expect_plain_steps(kWarpStandard, draw_words<kernel::WarpStandard>);
  expect_plain_steps(kWarpBuffered, draw_words<kernel::WarpBuffered>);
  expect_plain_steps(kWarpCorrelated, draw_words<kernel::WarpCorrelated>);
  expect_plain_steps(kWarp8, draw_words<kernel::WarpEngine<kWarp8>>);
  expect_plain_steps(kWarp16, draw_words<kernel::WarpEngine<kWarp16>>);
  expect_plain_steps(kWarp64, draw_words<kernel::WarpEngine<kWarp64>>);
}

TEST_F(WarpKernels, TheOldNamesGiveTheSameWords) {
  expect_plain_steps(kWarpStandard, old_WarpStandard);
  expect_plain_steps(kWarpBuffered, old_WarpBuffered);
  expect_plain_steps(kWarpCorrelated, old_WarpCorrelated);
}

/// Lanes differ in how often they reject and in whether they are boosted, and one has a bad shape.
template <class Real>
WARPDICE_FUNCTION kernel::Gamma<Real> gamma_of(unsigned lane) {
  return kernel::Gamma<Real>(static_cast<Real>(lane) / 8);
}

constexpr unsigned kRounds = 200;

template <class Real>
__global__ void draw_values(std::uint32_t* states, Real* out) {
  kernel::Warp rng(states);
  for (unsigned round = 0; round < kRounds; ++round, out += 32 * 7) {
    Real three[3];
    rng.fill(three, gamma_of<Real>(threadIdx.x));
    memcpy(out + 3 * threadIdx.x, three, sizeof three);
    scatter_threads(round);
    rng.fill(three, kernel::Normal<Real>());
    memcpy(out + 96 + 3 * threadIdx.x, three, sizeof three);
    out[192 + threadIdx.x] = rng.draw(gamma_of<Real>(threadIdx.x));
  }
  rng.save(states);
}

TEST_F(WarpKernels, SamplersGiveTheHostsBitsAlthoughLanesRejectApart) {
  in_both_precisions([]<class Real>(Real) {
    WarpGenerators generator(Device::cuda(), kWarp, 1, Seed{8});
    WordList state = states_of(generator);
    std::vector<Real> expected;
    for (unsigned round = 0; round < kRounds; ++round) {
      for (const auto& more : {lockstep_values<Real, 3>(state, gamma_of<Real>),
                               lockstep_values<Real, 3>(state, [](unsigned) { return kernel::Normal<Real>(); }),
                               lockstep_values<Real, 1>(state, gamma_of<Real>)}) {
        expected.insert(expected.end(), more.begin(), more.end());
      }
    }
    Buffer<Real> out(Device::cuda(), expected.size());
    draw_values<<<1, 32>>>(generator.states().data(), out.data());
    EXPECT_TRUE(same_bits(out.to_vector(), expected));
    EXPECT_EQ(states_of(generator), state);
  });
}

__global__ void draw_counts(std::uint32_t* states, std::int64_t* out) {
  kernel::Warp rng(states);
  out[threadIdx.x] = rng.draw(kernel::Poisson<>(3.0 * threadIdx.x));
}

TEST_F(WarpKernels, CountsGiveTheHostsBitsAlthoughLanesDifferInTheirMethod) {
  WarpGenerators generator(Device::cuda(), kWarp, 1, Seed{8});
  WordList state = states_of(generator);
  Buffer<std::int64_t> out(Device::cuda(), 32);
  draw_counts<<<1, 32>>>(generator.states().data(), out.data());
  EXPECT_EQ(out.to_vector(),
            (lockstep_values<std::int64_t, 1>(state, [](unsigned lane) { return kernel::Poisson<>(3.0 * lane); })));
}

enum class Breach : std::uint8_t { none, early_return, branch, branch_before_barrier };

__global__ void breach_rule(std::uint32_t* states, Breach breach) {
  kernel::Warp rng(states);
  if (breach == Breach::early_return && threadIdx.x == 5) {
    return;
  }
  if (breach == Breach::none || breach == Breach::early_return || threadIdx.x < 16) {
    rng();
  }
  if (breach == Breach::branch_before_barrier) {
    __syncthreads();
  }
  rng.save(states);
}

/// A trap ruins the process's context, so each runs in a new process.
[[noreturn]] void exit_with_status_of(Breach breach, unsigned threads) {
  WarpGenerators generators(Device::cuda(), kWarp, 2, Seed{1});
  breach_rule<<<1, threads>>>(generators.states().data(), breach);
  std::_Exit(cudaDeviceSynchronize() == cudaSuccess ? 0 : 3);
}

TEST_F(WarpKernels, ABreachOfTheRuleTraps) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_status_of(Breach::none, 64), ::testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_with_status_of(Breach::none, 48), ::testing::ExitedWithCode(3), "");
  for (const Breach breach : {Breach::early_return, Breach::branch, Breach::branch_before_barrier}) {
    EXPECT_EXIT(exit_with_status_of(breach, 64), ::testing::ExitedWithCode(3), "");
  }
}

WARPDICE_FUNCTION void classic_words(std::uint32_t* out) {
  kernel::Mwc64x mwc = kernel::Mwc64x::from_stream(7, std::uint64_t{1} << 40, 12345);
  auto park_miller = kernel::ParkMiller<>::from_seed(7);
  park_miller.discard(~0ULL);
  kernel::Kiss99 kiss({1, 2, 3, 4});
  kernel::Mt19937 twister = kernel::Mt19937::from_seed(7);
  for (unsigned k = 0; k < 1000; ++k) {
    for (const std::uint32_t word : {mwc(), park_miller(), kiss(), twister()}) {
      *out++ = word;
    }
  }
}

__global__ void draw_classic_words(std::uint32_t* out) { classic_words(out); }

TEST_F(WarpKernels, TheClassicEnginesGiveTheHostsWords) {
  WordList expected(4000);
  classic_words(expected.data());
  Buffer<std::uint32_t> out(Device::cuda(), expected.size());
  draw_classic_words<<<1, 1>>>(out.data());
  EXPECT_TRUE(same_bits(out.to_vector(), expected));
}

}  // namespace
}  // namespace warpdice::testing
