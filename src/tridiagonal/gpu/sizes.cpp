// The sizes of the kernels' types, which are alike on the host and on a GPU.
#include "tridiagonal/formulas.hpp"
#include "tridiagonal/gpu/kernels.hpp"

namespace warpdice::tridiagonal::gpu {
namespace {

#include "tridiagonal/gpu/families.inc"

}  // namespace

Sizes sizes_of(const Work& work, Family family) {
  return work.type.with([&]<class T>(T /*type*/) {
    return with_family<T, Sizes>(family, work.jobs, []<class Steps, Family Kind>() -> Sizes {
      if constexpr (Kind == Family::thomas) {
        return {sizeof(typename Steps::Pivot), 0, false};
      } else if constexpr (Kind == Family::compensated_sweep) {
        return {Steps::kCheckpointValues * sizeof(typename Steps::Value), 0, false};
      } else {
        return {sizeof(typename Steps::Node), sizeof(typename Steps::SharedSlot), Steps::kChecksUnknowns != 0};
      }
    });
  });
}

}  // namespace warpdice::tridiagonal::gpu
