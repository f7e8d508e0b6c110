// Without CUDA no Device can name a CUDA GPU, so none of these is ever called.
#include "random/tensors/categorical.hpp"
#include "random/tensors/elementwise.hpp"
#include "random/tensors/shuffle.hpp"
#include "random/tensors/weights.hpp"
#include "warpdice/error.hpp"

namespace warpdice::tensors::cuda {
namespace {

[[noreturn]] void refuse() { throw DeviceError("this build has no CUDA"); }

}  // namespace

void run(const Device& /*device*/, std::string_view /*operation*/, ElementwiseJob /*job*/) { refuse(); }
void run(const Device& /*device*/, CategoricalJob /*job*/, const runtime::Axes& /*rows*/,
         const runtime::Axes& /*draws*/) {
  refuse();
}
void run(const Device& /*device*/, ShuffleJob /*job*/, const runtime::Axes& /*axes*/) { refuse(); }

WeightSurvey survey_weights(const ConstArrayView& /*weights*/) { refuse(); }
void fill_by_weights(const ArrayView& /*out*/, const ConstArrayView& /*weights*/, const DrawIndex& /*index*/) {
  refuse();
}
std::vector<Runner> early_runners(const ConstArrayView& /*rates*/, std::uint64_t /*wanted*/,
                                  const DrawIndex& /*index*/) {
  refuse();
}

}  // namespace warpdice::tensors::cuda
