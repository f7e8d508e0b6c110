// The fills of Dirichlet vectors, normal vectors and permutations.
#include <optional>

#include "random/parameters.hpp"
#include "random/rows/row_fill.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

constexpr std::uint64_t kGammaCost = 64;

template <class Real>
void fill_dirichlet(const RowFill& rows, ConstArrayView alpha, std::size_t dims) {
  const ArrayView& out = rows.out();
  if (alpha.rank() == 1 && alpha.size() != dims) {
    if (alpha.size() != out.size()) {
      fail("dirichlet: alpha must have one row of {} elements, or the output's {}, got {}", dims, out.size(),
           alpha.size());
    }
    alpha = as_rows("dirichlet", alpha, dims);
  }
  strides_beside("dirichlet", "alpha", alpha, out);
  const bool is_shared = alpha.size() == dims && alpha.shape()[alpha.rank() - 1] == static_cast<std::int64_t>(dims);
  std::optional<runtime::Temporary> laid_out;
  if (alpha.dtype() != kDTypeOf<Real> || !runtime::is_contiguous(alpha) || (!is_shared && alpha.size() != out.size())) {
    laid_out.emplace(out.device(), kDTypeOf<Real>, is_shared ? alpha.shape() : out.shape());
    runtime::convert(alpha, laid_out->view());
  }
  const auto request_for = [&](const Draws<void>& draws, std::uint64_t first_row, std::uint64_t /*table*/) {
    const std::uint64_t stride = is_shared ? 0 : dims;
    return DirichletRequest<Real>{
        .draws = typed<Real>(draws),
        .alpha = static_cast<const Real*>(laid_out ? laid_out->view().data() : alpha.data()) + first_row * stride,
        .dims = dims,
        .alpha_stride = stride,
        .fault = {.raise = explain_concentration<Real>,
                  .context = nullptr,
                  .flags = 0,
                  .index = first_row * stride,
                  .values = {}}};
  };
  // One row on the host is as good as a number, so it is refused before anything changes.
  if (const DirichletRequest<Real> first = request_for({}, 0, 0);
      is_shared && out.device().backend() == Backend::cpu &&
      !detail::ScalarFormulas<Real>::dirichlet_kind(first.alpha, dims).valid) {
    runtime::report(fault_at(first, 0));
  }
  rows.run(kGammaCost, {0, 1, runtime::kIsBounded | runtime::kOpenLow | runtime::kOpenHigh}, request_for);
}

template <class Real>
void fill_normal_vectors(const RowFill& rows, const MultivariateNormal& distribution) {
  const kernel::MultivariateNormal<Real> tables = distribution.view<Real>();
  rows.run(kGammaCost / 2 + tables.dims / 2, {},
           [&](const Draws<void>& draws, std::uint64_t /*first_row*/, std::uint64_t /*table*/) {
             return NormalVectorRequest<Real>{typed<Real>(draws), tables};
           });
}

}  // namespace

void fill_rows(const FillCall& call, const Dirichlet& distribution) {
  check_real_output("dirichlet", call.out.dtype());
  check_given("dirichlet", "alpha", distribution.alpha);
  const ConstArrayView* const alpha = distribution.alpha.array();
  if (alpha == nullptr || alpha->rank() == 0) {
    fail("dirichlet: alpha must be an array of at least one axis, got a number");
  }
  const std::size_t dims =
      distribution.dims != 0 ? distribution.dims : static_cast<std::size_t>(alpha->shape()[alpha->rank() - 1]);
  const RowFill rows(call, "dirichlet", dims);
  call.out.dtype() == DType::f64 ? fill_dirichlet<double>(rows, *alpha, dims)
                                 : fill_dirichlet<float>(rows, *alpha, dims);
}

void fill_rows(const FillCall& call, const MultivariateNormal& distribution) {
  constexpr std::string_view kOperation = "multivariate_normal";
  check_real_output(kOperation, call.out.dtype());
  check_device(kOperation, "the distribution", distribution.device(), call.out.device());
  const RowFill rows(call, kOperation, distribution.dims());
  call.out.dtype() == DType::f64 ? fill_normal_vectors<double>(rows, distribution)
                                 : fill_normal_vectors<float>(rows, distribution);
}

void fill_rows(const FillCall& call, Permutation distribution) {
  const RowFill rows(call, "permutation", distribution.size);
  check_integer_output("permutation", call.out.dtype(), distribution.size - 1);
  rows.run(kGammaCost / 2, {}, [&](const Draws<void>& draws, std::uint64_t /*first_row*/, std::uint64_t /*table*/) {
    return PermutationRequest{draws, distribution.size};
  });
}

}  // namespace warpdice::random
