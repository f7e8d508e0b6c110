// These kernels stand for users' own, which do not get the library's tuning for known GPUs.
#undef WARPDICE_MACHINE_CODE_ONLY

#include <curand_kernel.h>

#include <cstdint>
#include <memory>

#include "bench/engines/kernels.hpp"
#include "runtime/cuda/launch.hpp"
#include "warpdice/warpdice.hpp"

namespace warpdice::bench {
namespace {

constexpr unsigned kBlockThreads = 256;
/// Draws in one pass of the loop. scripts/count_instructions.py divides by this.
constexpr unsigned kPass = 32;

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Baselines only: none of these is fit for use.

struct Adder {
  std::uint32_t x;
  __device__ std::uint32_t operator()() {
    x += 0x9E3779B9U;
    asm volatile("" : "+r"(x));  // or the sum would be had in closed form
    return x;
  }
};

struct Lcg {
  std::uint32_t x;
  __device__ std::uint32_t operator()() { return x = 1664525U * x + 1013904223U; }
};

struct XorshiftPlusLcg {
  std::uint32_t x;
  Lcg lcg{x};
  __device__ std::uint32_t operator()() {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return x + lcg();
  }
};

struct Xorwow {
  curandStateXORWOW_t state;
  __device__ std::uint32_t operator()() { return curand(&state); }
};

struct CurandPhilox {
  curandStatePhilox4_32_10_t state;
  __device__ std::uint32_t operator()() { return curand(&state); }
};

// What to draw: kCount values at a time, returned as their sum.

struct OneWord {
  static constexpr unsigned kCount = 1;
  template <class Engine>
  __device__ std::uint32_t operator()(Engine& engine) const {
    return engine();
  }
};

struct FourWords {
  static constexpr unsigned kCount = 4;
  __device__ std::uint32_t operator()(CurandPhilox& engine) const {
    const uint4 words = curand4(&engine.state);
    return words.x + words.y + words.z + words.w;
  }
  __device__ std::uint32_t operator()(Philox& engine) const {
    std::uint32_t words[kCount];
    engine.fill(words);
    return words[0] + words[1] + words[2] + words[3];
  }
};

template <class Engine, class Distribution>
__device__ __forceinline__ float sum_of_eight(Engine& engine, const Distribution& distribution) {
  float values[8];
  engine.fill(values, distribution);
  float sum = 0;
  for (const float value : values) {
    sum += value;
  }
  return sum;
}

struct XorwowNormals {
  static constexpr unsigned kCount = 2;
  __device__ float operator()(Xorwow& engine) const {
    const float2 pair = curand_normal2(&engine.state);
    return pair.x + pair.y;
  }
};

struct XorwowNormal {
  static constexpr unsigned kCount = 1;
  __device__ float operator()(Xorwow& engine) const { return curand_normal(&engine.state); }
};

struct OneNormal {
  static constexpr unsigned kCount = 1;
  __device__ float operator()(kernel::Mwc& engine) const { return engine.draw(kernel::Normal<float>()); }
};

/// With constant parameters, like cuRAND's.
struct EightNormals {
  static constexpr unsigned kCount = 8;
  template <class Engine>
  __device__ float operator()(Engine& engine) const {
    return sum_of_eight(engine, kernel::Normal<float>());
  }
};

struct EightGammas {
  static constexpr unsigned kCount = 8;
  kernel::Gamma<float> distribution{2};
  template <class Engine>
  __device__ float operator()(Engine& engine) const {
    return sum_of_eight(engine, distribution);
  }
};

template <class Engine, class Draw>
__device__ __forceinline__ void sum_draws(Engine& engine, const Draw& draw, unsigned each, void* sums) {
  decltype(draw(engine)) sum = 0;
#pragma unroll 1
  for (unsigned done = 0; done < each; done += kPass) {
#pragma unroll
    for (unsigned k = 0; k < kPass; k += Draw::kCount) {
      sum += draw(engine);
    }
  }
  static_cast<decltype(sum)*>(sums)[thread_number()] = sum;
}

template <class Engine, class Draw>
__global__ void sum_from_own_state(Engine* engines, Draw draw, unsigned each, void* sums) {
  Engine engine = engines[thread_number()];
  sum_draws(engine, draw, each, sums);
  engines[thread_number()] = engine;
}

template <class Engine, class Draw>
__global__ void sum_from_warp_state(std::uint32_t* states, Draw draw, unsigned each, void* sums) {
  Engine engine(states);
  sum_draws(engine, draw, each, sums);
  engine.save(states);
}

template <class Engine, class Draw>
__global__ void sum_from_mwc_state(std::uint32_t* states, Draw draw, unsigned each, void* sums) {
  Engine engine(states, thread_number());
  sum_draws(engine, draw, each, sums);
  engine.save(states, thread_number());
}

template <class Engine>
__device__ Engine seeded(unsigned thread) {
  const std::uint32_t word = Philox(Seed{1}, Stream{thread})() | 1U;
  if constexpr (std::is_same_v<Engine, Philox>) {
    return Philox(Seed{1}, Stream{thread});
  } else if constexpr (requires(Engine engine) { curand(&engine.state); }) {
    Engine engine;
    curand_init(word, 0, 0, &engine.state);
    return engine;
  } else if constexpr (std::is_same_v<Engine, kernel::Mwc64x>) {
    return Engine::from_stream(word);
  } else if constexpr (std::is_same_v<Engine, kernel::Kiss99>) {
    return Engine({word, word + 2, word + 4, word + 6});
  } else if constexpr (requires { Engine::from_seed(word); }) {
    return Engine::from_seed(word);
  } else {
    return Engine{word};
  }
}

template <class Engine>
__global__ void seed_kernel(Engine* engines) {
  engines[thread_number()] = seeded<Engine>(thread_number());
}

std::shared_ptr<Buffer<float>> sums_for(SumShape shape) {
  return std::make_shared<Buffer<float>>(Device::cuda(), shape.threads);
}

template <class Engine, class Draw = OneWord>
Work own_state_sum(SumShape shape, Draw draw = {}) {
  const unsigned blocks = shape.threads / kBlockThreads;
  const auto engines = std::make_shared<Buffer<Engine>>(Device::cuda(), shape.threads);
  seed_kernel<<<blocks, kBlockThreads>>>(engines->data());
  return [=, sums = sums_for(shape)] {
    sum_from_own_state<<<blocks, kBlockThreads>>>(engines->data(), draw, shape.each, sums->data());
  };
}

template <const WarpParameters& Engine, class Draw = OneWord>
Work warp_state_sum(SumShape shape, Draw draw = {}) {
  const auto generators = std::make_shared<WarpGenerators>(Device::cuda(), Engine, shape.threads / 32, Seed{1});
  return [=, sums = sums_for(shape)] {
    sum_from_warp_state<kernel::WarpEngine<Engine>>
        <<<shape.threads / kBlockThreads, kBlockThreads>>>(generators->states().data(), draw, shape.each, sums->data());
  };
}

template <class Draw = OneWord>
Work mwc_state_sum(SumShape shape, Draw draw = {}) {
  const auto generators = std::make_shared<MwcGenerators>(Device::cuda(), shape.threads, Seed{1});
  return [=, sums = sums_for(shape)] {
    sum_from_mwc_state<kernel::Mwc>
        <<<shape.threads / kBlockThreads, kBlockThreads>>>(generators->states().data(), draw, shape.each, sums->data());
  };
}

}  // namespace

std::vector<Variant> word_sums(SumShape shape) {
  return {{"mwc", mwc_state_sum(shape)},
          {"warp", warp_state_sum<kWarp>(shape)},
          {"warp-standard", warp_state_sum<kWarpStandard>(shape)},
          {"warp-buffered", warp_state_sum<kWarpBuffered>(shape)},
          {"warp-correlated", warp_state_sum<kWarpCorrelated>(shape)},
          {"philox", own_state_sum<Philox, FourWords>(shape)},
          {"mwc64x", own_state_sum<kernel::Mwc64x>(shape)},
          {"kiss99", own_state_sum<kernel::Kiss99>(shape)},
          {"mt19937", own_state_sum<kernel::Mt19937>(shape)},
          {"park-miller", own_state_sum<kernel::ParkMiller<>>(shape)},
          {"baseline: xorshift + LCG", own_state_sum<XorshiftPlusLcg>(shape)},
          {"baseline: LCG", own_state_sum<Lcg>(shape)},
          {"baseline: adder", own_state_sum<Adder>(shape)}};
}

Work xorwow_word_sum(SumShape shape) { return own_state_sum<Xorwow>(shape); }

std::vector<Variant> curand_philox_word_sums(SumShape shape) {
  return {{"(curand)", own_state_sum<CurandPhilox>(shape)},
          {"(curand4)", own_state_sum<CurandPhilox, FourWords>(shape)}};
}

std::vector<Variant> normal_sums(SumShape shape) {
  return {{"mwc", mwc_state_sum<EightNormals>(shape)},
          {"mwc, one at a time", mwc_state_sum<OneNormal>(shape)},
          {"warp", warp_state_sum<kWarp, EightNormals>(shape)}};
}

std::vector<Variant> xorwow_normal_sums(SumShape shape) {
  return {{"(curand_normal)", own_state_sum<Xorwow, XorwowNormal>(shape)},
          {"(curand_normal2)", own_state_sum<Xorwow, XorwowNormals>(shape)}};
}

std::vector<Variant> gamma_sums(SumShape shape) {
  return {{"mwc", mwc_state_sum<EightGammas>(shape)}, {"warp", warp_state_sum<kWarp, EightGammas>(shape)}};
}

unsigned resident_threads() {
  cudaDeviceProp gpu{};
  runtime::cuda::check(cudaGetDeviceProperties(&gpu, 0), "asking about the device");
  return static_cast<unsigned>(gpu.multiProcessorCount * gpu.maxThreadsPerMultiProcessor);
}

}  // namespace warpdice::bench
