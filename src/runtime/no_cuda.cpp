#include "runtime/gpus.hpp"

namespace warpdice::runtime {

const Gpus& cuda_gpus() {
  static const Census none{.cards = 0, .why_none = "this build has no CUDA; install the CUDA toolkit and build again"};
  static const Gpus gpus{.census = []() -> const Census& { return none; }};
  return gpus;
}

}  // namespace warpdice::runtime
