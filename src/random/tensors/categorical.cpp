// Checks categorical draws by row, and hands them to the back end of the output.
#include "random/tensors/categorical.hpp"

#include <bit>

#include "random/output.hpp"
#include "random/tensors/call.hpp"
#include "runtime/fail.hpp"
#include "warpdice/tensor_ops.hpp"

namespace warpdice {
namespace {

constexpr std::string_view kCategorical = "categorical";

[[noreturn]] void explain_logits(const runtime::Fault& fault) {
  fail(
      "categorical: the logits must hold no NaN or plus infinity, and not be all minus infinity, but those for "
      "element {} of the output break this",
      fault.index);
}

[[noreturn]] void explain_probs(const runtime::Fault& fault) {
  fail(
      "categorical: the probs must be finite, not negative and not all 0, but those for element {} of the output "
      "break this",
      fault.index);
}

/// The first category of each row.
ConstArrayView row_starts(std::string_view name, const ConstArrayView& input) {
  if (input.rank() == 0 || input.shape()[input.rank() - 1] == 0) {
    fail("categorical: {} must have a last axis with at least 1 category, got the shape {}", name,
         runtime::to_string(input.shape()));
  }
  Extents shape;
  Extents strides;
  for (std::size_t axis = 0; axis + 1 < input.rank(); ++axis) {
    shape.push_back(input.shape()[axis]);
    strides.push_back(input.strides()[axis]);
  }
  return {input.device(), input.data(), input.dtype(), shape, strides};
}

void draw_by_row(const ArrayView& out, const ConstArrayView& input, bool is_logits, const DrawIndex& index) {
  using namespace tensors;
  const std::string_view name = is_logits ? "logits" : "probs";
  check_output(kCategorical, out);
  check_floating(kCategorical, name, input.dtype());
  random::check_device(kCategorical, name, input.device(), out.device());
  const std::optional<Extents> strides = runtime::broadcast_strides(row_starts(name, input), out.shape());
  if (!strides) {
    fail("categorical: all but the last axis of {} must broadcast to the output's shape {}, got {}", name,
         runtime::to_string(out.shape()), runtime::to_string(input.shape()));
  }
  const auto categories = static_cast<std::uint64_t>(input.shape()[input.rank() - 1]);
  if (out.dtype() != DType::i32 && out.dtype() != DType::i64) {
    fail("categorical: the output must be i32 or i64, got {}", to_string(out.dtype()));
  }
  random::check_integer_output(kCategorical, out.dtype(), categories - 1);
  if (runtime::may_overlap(input, out)) {
    fail("categorical: {} must not overlap the output", name);
  }
  runtime::Axes draws(out.shape());
  const Keys keys = lay_out(kCategorical, out, index, draws);
  if (out.size() == 0) {
    return;
  }

  // Along an axis on which the input is broadcast, all draws share one row.
  Extents rows_shape = out.shape();
  Extents row_strides = *strides;
  std::int64_t row_count = 1;
  for (std::size_t axis = out.rank(); axis-- > 0;) {
    const bool is_shared = (*strides)[axis] == 0;
    rows_shape[axis] = is_shared ? 1 : rows_shape[axis];
    row_strides[axis] = is_shared ? 0 : row_count;
    row_count *= rows_shape[axis];
  }
  runtime::Axes rows(rows_shape);
  for (runtime::Axes* const axes : {&rows, &draws}) {
    axes->set_strides(kInput, *strides);
    axes->set_strides(kRow, row_strides);
  }
  draws.set_strides(kPlace, row_major_strides(out.shape()));
  rows.simplify(kRow);
  draws.simplify(kOut);

  CategoricalJob job{};
  job.keys = keys;
  job.input = input.data();
  job.out = out.data();
  job.input_type = input.dtype();
  job.out_type = out.dtype();
  job.is_logits = is_logits;
  job.rows = static_cast<std::uint64_t>(row_count);
  job.categories = categories;
  job.stride = static_cast<std::uint64_t>(input.strides()[input.rank() - 1]);
  job.segments = (categories - 1) / kSegmentSize + 1;
  job.segment_bits = static_cast<std::uint32_t>(std::bit_width(job.segments - 1));
  // Without the sums, each draw weighs its segment again.
  job.keeps_sums = out.size() / job.rows >= std::max<std::uint64_t>(8, 4 * job.segments);
  job.fault.raise = is_logits ? explain_logits : explain_probs;
  (out.device().backend() == Backend::cpu ? cpu::run(out.device(), job, rows, draws)
                                          : cuda::run(out.device(), job, rows, draws));
}

}  // namespace

void categorical_from_logits(const ArrayView& out, const ConstArrayView& logits, const DrawIndex& index) {
  draw_by_row(out, logits, true, index);
}

void categorical_from_probs(const ArrayView& out, const ConstArrayView& probs, const DrawIndex& index) {
  draw_by_row(out, probs, false, index);
}

}  // namespace warpdice
