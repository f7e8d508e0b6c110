// Every kernel header is used under NVRTC, with no option but the include path. test_nvrtc.py compiles this.
#include <warpdice/kernel/classic.hpp>
#include <warpdice/kernel/maths.hpp>
#include <warpdice/kernel/mwc.hpp>
#include <warpdice/kernel/samplers.hpp>
#include <warpdice/kernel/scratch.hpp>
#include <warpdice/kernel/shuffle.hpp>
#include <warpdice/kernel/sobol.hpp>
#include <warpdice/kernel/warp.hpp>
#include <warpdice/kernel/warp_compat.hpp>

#include "../generated/kernel_cases.hpp"

namespace kernel = warpdice::kernel;

template <class T>
struct DrawOne {
  T* out;

  template <class Distribution>
  __device__ void operator()(const Distribution& distribution) const {
    *out = kernel::Generator(warpdice::Seed{1}).draw(distribution);
  }
};

template <class T, class Parameter>
__device__ void draw_any(int number, const Parameter* given, T* out) {
  warpdice::testing::with_generated_distribution<T>(number, given, DrawOne<T>{out});
}

__global__ void values(int number, float* f32, double* f64, int* i32, long long* i64) {
  draw_any(number, f32, f32);
  draw_any(number, f64, f64);
  draw_any(number, f64, i32);
  draw_any(number, f64, i64);
}

__global__ void others(float* f32, double* f64, int* i32, unsigned* words, kernel::Sobol sobol,
                       kernel::Categorical table, kernel::MultivariateNormal<float> vectors) {
  kernel::Generator generator(warpdice::Seed{1}, warpdice::Stream{2}, 4);
  float four[4];
  generator.fill(four, kernel::Normal<float>());
  generator.draw(kernel::Dirichlet<double>(f64, 3), f64 + 3);
  generator.draw(vectors, f32 + 1);
  generator.draw(kernel::Multinomial<int>(5, f64, 3), i32 + 1);
  generator.draw(kernel::MultivariateHypergeometric<int>(f64, 3, 2), i32 + 4);
  i32[0] = generator.draw(kernel::Integers<int>(0, 6)) + generator.draw(table);
  f64[0] = kernel::log(f64[0]) + kernel::exp(f64[1]) + kernel::sinpi(f64[2]) + kernel::normal_quantile(f64[3]);

  const kernel::Shuffle order(words[0], warpdice::Seed{1});
  i32[1] = static_cast<int>(order[1] + order.index(2));

  kernel::Mwc mwc(warpdice::Seed{1}, warpdice::Stream{2}, words[0]);
  mwc.fill(four, kernel::Gamma<float>(2));
  mwc.draw(kernel::Multinomial<int>(5, f64, 3), i32 + 7);
  mwc.save(words, 1);

  kernel::Warp warp(words);
  f32[0] = four[3] + sobol.normal<float>(1, 2) + warp.draw(kernel::Gamma<float>(2));
  warp.save(words);
  unsigned registers[WarpStandard_REG_COUNT];
  WarpStandard_LoadState(words, registers, nullptr);
  words[0] = WarpStandard_Generate(registers, nullptr) + warpdice::Philox(warpdice::Seed{1})() +
             kernel::Mwc64x::from_stream(words[1], 2, 3)() + kernel::Mt19937::from_seed(words[2])();

  constexpr auto kLayout = [] {
    warpdice::plan::Scratch<2> scratch;
    scratch.array<double>(0, 8);
    scratch.array<float>(1, 8);
    scratch.stage({}, {0});
    scratch.stage({}, {1});
    return scratch.pack();
  }();
  static_assert(kLayout.bytes == 64);
}
