// Checks multinomial and multivariate hypergeometric fills, and lays out their parameters in f64.
#include <fmt/format.h>

#include <optional>

#include "random/rows/row_fill.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

using Counts = detail::ScalarFormulas<double>;

struct Names {
  std::string_view operation, total, weights;
  bool is_urn;
};

constexpr Names kMultinomial{"multinomial", "trials", "p", false};
constexpr Names kUrn{"multivariate_hypergeometric", "nsample", "colors", true};

// A fault's flags.
constexpr std::uint32_t kIsI32 = 1;
constexpr std::uint32_t kRowsDiffer = 2;

[[noreturn]] void explain(const runtime::Fault& fault) {
  const auto& names = *static_cast<const Names*>(fault.context);
  const auto [total, sum, bad_place, bad_weight] = fault.values;
  const std::string row = (fault.flags & kRowsDiffer) != 0 ? fmt::format(" in row {}", fault.index) : "";
  if (bad_place >= 0) {
    fail("{}: {}[{}] must be {}, got {}{}", names.operation, names.weights, bad_place,
         names.is_urn ? "an integer from 0 to 1e15" : "from 0 to 1", bad_weight, row);
  }
  if (names.is_urn ? sum > Counts::kLargestCount : std::abs(sum - 1) > Counts::kProbabilityTolerance) {
    fail("{}: {} must add up to {}, got {}{}", names.operation, names.weights, names.is_urn ? "at most 1e15" : "1", sum,
         row);
  }
  const double type_limit = (fault.flags & kIsI32) != 0 ? Counts::kLargestNarrowCount : Counts::kLargestCount;
  fail("{}: {} must be an integer from 0 to {}, got {}{}", names.operation, names.total,
       names.is_urn ? std::min(sum, type_limit) : type_limit, total, row);
}

/// The array as contiguous f64 values of this shape. `copy` holds them if the array is not so already.
const double* laid_out(const ConstArrayView& array, const Extents& shape, std::size_t size,
                       std::optional<runtime::Temporary>& copy) {
  if (array.dtype() == DType::f64 && array.size() == size && runtime::is_contiguous(array)) {
    return static_cast<const double*>(array.data());
  }
  copy.emplace(array.device(), DType::f64, shape);
  runtime::convert(array, copy->view());
  return static_cast<const double*>(copy->view().data());
}

void fill_counts(const FillCall& call, const Names& names, const Parameter& total, const Parameter& weights) {
  const std::string_view operation = names.operation;
  if (call.out.dtype() != DType::i32 && call.out.dtype() != DType::i64) {
    fail("{}: the output must be i32 or i64, got {}", operation, to_string(call.out.dtype()));
  }
  check_given(operation, names.total, total);
  check_given(operation, names.weights, weights);
  const ConstArrayView* const given = weights.array();
  if (given == nullptr || given->rank() == 0) {
    fail("{}: {} must be an array of at least one axis, got a number", operation, names.weights);
  }
  const auto dims = static_cast<std::size_t>(given->shape()[given->rank() - 1]);
  if (dims > detail::kMaxCategories) {
    fail("{}: {} may have at most 2^32 elements in a row, got {}", operation, names.weights, dims);
  }
  const RowFill rows(call, operation, dims);
  const ArrayView& out = rows.out();
  const bool is_shared = given->size() == dims;
  const bool is_i32 = out.dtype() == DType::i32;
  const bool rows_differ = !is_shared || total.array() != nullptr;
  strides_beside(operation, names.weights, *given, out);
  std::optional<runtime::Temporary> weights_copy;
  std::optional<runtime::Temporary> totals_copy;
  CountVectorRequest all{.draws = {},
                         .dims = dims,
                         .weights = laid_out(*given, is_shared ? given->shape() : out.shape(),
                                             is_shared ? dims : out.size(), weights_copy),
                         .weight_stride = is_shared ? 0 : dims,
                         .totals = nullptr,
                         .total = number_of(total),
                         .is_urn = names.is_urn,
                         .fault = {.raise = explain,
                                   .context = &names,
                                   .flags = (is_i32 ? kIsI32 : 0) | (rows_differ ? kRowsDiffer : 0),
                                   .index = 0,
                                   .values = {}}};
  if (total.array() != nullptr) {
    const ConstArrayView column = as_column(*total.array());
    strides_beside(operation, names.total, column, out);
    Extents shape = out.shape();
    shape[shape.size() - 1] = 1;
    all.totals = laid_out(column, shape, out.size() / dims, totals_copy);
  }
  // One row on the host is as good as a number, so it is refused before anything changes.
  if (!rows_differ && out.device().backend() == Backend::cpu &&
      !Counts::is_total(all.total, Counts::largest_total(all.weights, dims, names.is_urn), is_i32)) {
    runtime::report(fault_at(all, 0));
  }
  constexpr std::uint64_t kSplitCost = 512;
  rows.run(kSplitCost, {}, [&](const Draws<void>& draws, std::uint64_t first_row, std::uint64_t /*table*/) {
    CountVectorRequest request = all;
    request.draws = draws;
    request.weights += first_row * all.weight_stride;
    request.totals += all.totals != nullptr ? first_row : 0;
    request.fault.index = first_row;
    return request;
  });
}

}  // namespace

void fill_rows(const FillCall& call, const Multinomial& distribution) {
  fill_counts(call, kMultinomial, distribution.trials, distribution.p);
}

void fill_rows(const FillCall& call, const MultivariateHypergeometric& distribution) {
  fill_counts(call, kUrn, distribution.nsample, distribution.colors);
}

}  // namespace warpdice::random
