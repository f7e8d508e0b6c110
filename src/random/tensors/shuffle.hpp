// The job that the back ends get from a Shuffle.
#pragma once

#include "random/tensors/grid.hpp"
#include "runtime/fault.hpp"
#include "warpdice/device.hpp"
#include "warpdice/kernel/shuffle.hpp"

namespace warpdice::runtime {
class Axes;
}

namespace warpdice::tensors {

struct ShuffleJob {
  Grid grid;
  kernel::Shuffle order;
  /// If this is null, element k of the output takes the place first + k * step.
  const void* input;
  uint64_t first, step;
  void* out;
  DType input_type, out_type;
  bool is_inverse;
  runtime::Fault fault;

  [[nodiscard]] WARPDICE_FUNCTION uint64_t given(const Offsets& at) const {
    return input == nullptr ? first + at.of[kPlace] * step
                            : static_cast<uint64_t>(runtime::load_as<std::int64_t>(input, input_type, at.of[kInput]));
  }

  /// What is looked up for an element. It may be out of range.
  [[nodiscard]] WARPDICE_FUNCTION uint64_t argument(const Offsets& at) const {
    const uint64_t number = given(at);
    const bool counts_from_end = !is_inverse && input_type != DType::u64 && static_cast<std::int64_t>(number) < 0;
    return counts_from_end ? number + order.size() : number;
  }

  /// The values hold the bits of what was given and of the size, since a double cannot hold them all.
  [[nodiscard]] WARPDICE_FUNCTION runtime::Fault fault_at(const Offsets& at) const {
    runtime::Fault report = fault;
    report.index = at.of[kPlace];
    report.values[0] = detail::as_real(given(at));
    report.values[1] = detail::as_real(order.size());
    return report;
  }
};

// The back ends get a job that has been checked, with at least one element. They set its grid.
namespace cpu {
void run(const Device& device, ShuffleJob job, const runtime::Axes& axes);
}
namespace cuda {
void run(const Device& device, ShuffleJob job, const runtime::Axes& axes);
}

}  // namespace warpdice::tensors
