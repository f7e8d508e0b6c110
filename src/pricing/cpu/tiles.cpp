#include "pricing/cpu/tile_sums.hpp"

namespace warpdice::pricing::cpu::WARPDICE_ISA {

template <class Scalar>
Kernels<Scalar> kernels() {
  using Plain = paths::KnownProcess<paths::Process::plain>;
  return {sum_tile<Plain>, sum_tile<Plain>, sum_tile<Plain>};
}

template Kernels<float> kernels();
template Kernels<double> kernels();

}  // namespace warpdice::pricing::cpu::WARPDICE_ISA
