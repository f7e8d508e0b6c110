#if __has_include(<cuda/std/__random/gamma_distribution.h>)
#define WARPDICE_HAS_CCCL
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/random.h>
#include <thrust/shuffle.h>

#include <cuda/random>
#include <cuda/std/random>
#endif

#include "bench/random/cccl_peers.hpp"
#include "runtime/cuda/launch.hpp"

namespace warpdice::bench {
namespace {

#if defined(WARPDICE_HAS_CCCL)

/// libcu++ has no bulk fill, so each thread has an engine of its own, and strides over the output.
template <class Engine, class Distribution>
__global__ void libcu_fill(typename Distribution::result_type* out, std::size_t count, Distribution distribution) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  Engine engine(thread);
  for (std::size_t k = thread; k < count; k += gridDim.x * blockDim.x) {
    out[k] = distribution(engine);
  }
}

template <class Distribution>
std::vector<Variant> libcu_fills(void* out, std::size_t count, Distribution distribution) {
  auto* const typed = static_cast<typename Distribution::result_type*>(out);
  const auto blocks =
      static_cast<unsigned>(8 * runtime::cuda::attribute_of(Device::cuda(), cudaDevAttrMultiProcessorCount));
  return {{"(philox4x32)", [=] { libcu_fill<::cuda::std::philox4x32><<<blocks, 256>>>(typed, count, distribution); }},
          {"(pcg64)", [=] { libcu_fill<::cuda::pcg64><<<blocks, 256>>>(typed, count, distribution); }}};
}

std::vector<Variant> thrust_shuffles(void* out, std::size_t count) {
  int* const deck = static_cast<int*>(out);
  const thrust::counting_iterator<int> numbers(0);
  const auto size = static_cast<std::ptrdiff_t>(count);
  return {{"(in place)", [=] { thrust::shuffle(thrust::device, deck, deck + size, thrust::default_random_engine(1)); }},
          {"(shuffle_copy)", [=] {
             thrust::shuffle_copy(thrust::device, numbers, numbers + size, deck, thrust::default_random_engine(1));
           }}};
}

#define WARPDICE_IF_CCCL(...) __VA_ARGS__
#else
#define WARPDICE_IF_CCCL(...) \
  {                           \
  }
#endif

}  // namespace

#define WARPDICE_LIBCU(...) \
  Rival { "libcu++", WARPDICE_IF_CCCL(libcu_fills(out, count, ::cuda::std::__VA_ARGS__)) }

std::map<std::string, Rival> cccl_rivals([[maybe_unused]] void* out, [[maybe_unused]] std::size_t count) {
  return {{"uniform f32", WARPDICE_LIBCU(uniform_real_distribution<float>())},
          {"normal f32", WARPDICE_LIBCU(normal_distribution<float>())},
          {"normal f64", WARPDICE_LIBCU(normal_distribution<double>())},
          {"exponential f32", WARPDICE_LIBCU(exponential_distribution<float>())},
          {"gamma(2) f32", WARPDICE_LIBCU(gamma_distribution<float>(2))},
          {"gamma(2) f64", WARPDICE_LIBCU(gamma_distribution<double>(2))},
          {"gamma(0.3) f32", WARPDICE_LIBCU(gamma_distribution<float>(0.3F))},
          {"gamma(0.3) f64", WARPDICE_LIBCU(gamma_distribution<double>(0.3))},
          {"lognormal f32", WARPDICE_LIBCU(lognormal_distribution<float>())},
          {"cauchy f32", WARPDICE_LIBCU(cauchy_distribution<float>())},
          {"chisquare(5) f32", WARPDICE_LIBCU(chi_squared_distribution<float>(5))},
          {"f(5, 12) f32", WARPDICE_LIBCU(fisher_f_distribution<float>(5, 12))},
          {"gumbel f32", WARPDICE_LIBCU(extreme_value_distribution<float>())},
          {"standard_t(5) f32", WARPDICE_LIBCU(student_t_distribution<float>(5))},
          {"weibull(2) f32", WARPDICE_LIBCU(weibull_distribution<float>(2))},
          {"poisson(10) i32", WARPDICE_LIBCU(poisson_distribution<int>(10))},
          {"poisson(1000) i32", WARPDICE_LIBCU(poisson_distribution<int>(1000))},
          {"binomial(50, 0.3) i32", WARPDICE_LIBCU(binomial_distribution<int>(50, 0.3))},
          {"binomial(10000, 0.3) i32", WARPDICE_LIBCU(binomial_distribution<int>(10000, 0.3))},
          {"geometric(0.3) i32", WARPDICE_LIBCU(geometric_distribution<int>(0.3))},
          {"negative_binomial(5, 0.3) i32", WARPDICE_LIBCU(negative_binomial_distribution<int>(5, 0.3))},
          {"integers(1000) i32", WARPDICE_LIBCU(uniform_int_distribution<int>(0, 999))},
          {"bernoulli(0.3) u8", WARPDICE_LIBCU(bernoulli_distribution(0.3))},
          {"one permutation, i32", Rival{"thrust::shuffle", WARPDICE_IF_CCCL(thrust_shuffles(out, count))}}};
}

}  // namespace warpdice::bench
