// Checks dropout and stochastic rounding, and hands them to the back end of the output.
#include "random/tensors/elementwise.hpp"

#include <cmath>

#include "random/tensors/call.hpp"
#include "runtime/fail.hpp"
#include "warpdice/tensor_ops.hpp"

namespace warpdice {
namespace {

void run_elementwise(std::string_view operation, detail::DrawKind kind, tensors::DropRule rule, const ArrayView& out,
                     const ConstArrayView& x, const DrawIndex& index) {
  using namespace tensors;
  check_output(operation, out);
  check_floating(operation, "x", x.dtype());
  check_floating(operation, "the output", out.dtype());
  runtime::Axes axes(out.shape());
  axes.set_strides(kInput, input_strides(operation, "x", x, out));
  const Keys keys = lay_out(operation, out, index, axes);
  if (out.size() == 0) {
    return;
  }
  // A CPU needs neighbouring draws to fill its registers, and a GPU neighbouring addresses.
  const bool is_cpu = out.device().backend() == Backend::cpu;
  axes.simplify(is_cpu ? kIndex : kOut);
  for_each_grid(axes, [&](const Grid& grid) {
    const ElementwiseJob job{grid, keys, x.data(), out.data(), x.dtype(), out.dtype(), kind, rule};
    is_cpu ? cpu::run(out.device(), job) : cuda::run(out.device(), operation, job);
  });
}

}  // namespace

void dropout(const ArrayView& out, const ConstArrayView& x, double p, const DrawIndex& index) {
  if (std::isnan(p) || p < 0 || p > 1) {
    fail("dropout: p must be from 0 to 1, got {}", p);
  }
  if (x.dtype() != out.dtype()) {
    fail("dropout: the output must be {} like x, got {}", to_string(x.dtype()), to_string(out.dtype()));
  }
  const double threshold = std::round(p * 0x1p32);
  const tensors::DropRule rule = threshold < 0x1p32 ? tensors::DropRule{static_cast<std::uint32_t>(threshold),
                                                                        static_cast<float>(1 / (1 - p)), 1 / (1 - p)}
                                                    : tensors::DropRule{};
  run_elementwise("dropout", detail::DrawKind::dropout, rule, out, x, index);
}

void stochastic_round(const ArrayView& out, const ConstArrayView& x, const DrawIndex& index) {
  run_elementwise("stochastic_round", detail::DrawKind::stochastic_round, {}, out, x, index);
}

}  // namespace warpdice
