// The kernel headers compile under nvcc's default standard.
#include <warpdice/kernel/classic.hpp>
#include <warpdice/kernel/maths.hpp>
#include <warpdice/kernel/mwc.hpp>
#include <warpdice/kernel/samplers.hpp>
#include <warpdice/kernel/scratch.hpp>
#include <warpdice/kernel/shuffle.hpp>
#include <warpdice/kernel/sobol.hpp>
#include <warpdice/kernel/warp.hpp>
#include <warpdice/kernel/warp_compat.hpp>

static_assert(__cplusplus == 201703L);

namespace kernel = warpdice::kernel;

__global__ void draw(float* out, int* counts, unsigned* states) {
  kernel::Generator generator(warpdice::Seed{1});
  out[0] = generator.draw(kernel::TruncatedNormal<float>()) + generator.draw(kernel::ChiSquare<float>(2));
  counts[0] = generator.draw(kernel::NegativeBinomial<int>(2, 0.5)) + generator.draw(kernel::Bernoulli<int>(0.2));
  kernel::Mwc mwc(warpdice::Seed{1});
  mwc.draw(kernel::Dirichlet<float>(out, 2), out + 2);
  counts[1] = mwc.draw(kernel::Integers<int>(0, 6));
  kernel::Warp warp(states);
  out[1] = warp.draw(kernel::Beta<float>(1, 2));
}
