// The fills whose draws are rows. Their drivers write contiguous rows in full precision, so any other output goes
// through a temporary.
#include <limits>
#include <optional>

#include "random/backends.hpp"
#include "random/fill.hpp"
#include "random/output.hpp"
#include "random/parameters.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

/// An array of one axis is cut into rows. Any other has them along its last axis already.
template <class Void>
BasicArrayView<Void> as_rows(std::string_view operation, const BasicArrayView<Void>& array, std::size_t dims) {
  const auto rows = static_cast<std::int64_t>(rows_of(operation, array.size(), dims));
  const auto length = static_cast<std::int64_t>(dims);
  if (array.rank() == 1) {
    const std::int64_t stride = array.strides()[0];
    return {array.device(), array.data(), array.dtype(), {rows, length}, {rows > 1 ? length * stride : 0, stride}};
  }
  if (array.rank() == 0 || array.shape()[array.rank() - 1] != length) {
    fail("{}: the output's last axis must have {} elements, got the shape {}", operation, dims,
         runtime::to_string(array.shape()));
  }
  return array;
}

/// A contiguous array of its own memory.
struct Temporary {
  Buffer<std::byte> memory;
  ArrayView view;

  Temporary(const Device& device, DType dtype, const Extents& shape, std::size_t size)
      : memory(device, size * size_of(dtype)), view(device, memory.data(), dtype, shape) {}
};

class RowFill {
 public:
  using MakeRequest = std::function<Request(const Draws<void>& draws, std::uint64_t first_row)>;

  RowFill(const FillCall& call, std::string_view operation, std::size_t dims)
      : call_(call), operation_(operation), dims_(dims), out_(as_rows(operation, call.out, dims)) {
    for (std::size_t axis = 0; axis + 1 < out_.rank(); ++axis) {
      shape_.push_back(out_.shape()[axis]);
    }
    const DrawIndex& index = call.index;
    index_strides_ = index_strides(operation, index, shape_);
    if (index.seeds || index.streams || (index.offsets && index.offsets->size() != 1)) {
      fail("{}: where a draw is a row, the index may have one offset in an array, and no seeds or streams", operation);
    }
    if (index.offsets) {
      check_device(operation, "the array offsets", index.offsets->device(), out_.device());
      device_offset_ = keys_in(operation, "offsets", *index.offsets);
    }
  }

  [[nodiscard]] const ArrayView& out() const { return out_; }

  /// `cost` is about the multiplications that one value takes.
  void run(std::uint64_t cost, runtime::Support support, const MakeRequest& make_request) const {
    if (out_.size() == 0) {
      return;
    }
    const Device& device = out_.device();
    const bool is_half = runtime::is_half(runtime::code_of(out_.dtype()));
    std::optional<Temporary> staged;
    if (is_half || !runtime::is_contiguous(out_)) {
      staged.emplace(device, is_half ? DType::f32 : out_.dtype(), out_.shape(), out_.size());
    }
    call_.before_drawing(operation_, out_.size() / dims_);
    Pieces pieces(device);
    // Each is a fraction of a second's work.
    const std::uint64_t budget = std::uint64_t{1} << (device.backend() == Backend::cuda ? 34 : 28);
    const std::uint64_t max_rows = pieces.waits() ? budget / cost / dims_ : std::numeric_limits<std::uint64_t>::max();
    for_each_run(max_rows, [&](std::uint64_t first_row, std::uint64_t first_index, std::uint64_t rows) {
      const Draws<void> draws = draws_of(staged ? staged->view : out_, first_row, first_index, rows);
      pieces.run([&] { random::fill(device, operation_, make_request(draws, first_row)); });
    });
    if (staged) {
      runtime::convert(staged->view, out_, support);
    }
    pieces.throw_first_error();
  }

 private:
  /// Calls visit(first row, its index, rows) for each run of consecutive rows that are consecutive draws.
  template <class Visitor>
  void for_each_run(std::uint64_t max_rows, const Visitor& visit) const {
    runtime::Axes axes(shape_);
    axes.set_strides(kOut, row_major_strides(shape_));
    axes.set_strides(kIndex, index_strides_);
    axes.simplify(kOut);
    axes.for_each_layout(1, max_rows,
                         [&](const runtime::Layout& layout, const runtime::Offsets& start, std::uint64_t rows) {
                           const std::uint64_t run = layout.stride[kIndex][0] == 1 ? rows : 1;
                           for (std::uint64_t row = 0; row < rows; row += run) {
                             visit(start.of[kOut] + row, start.of[kIndex] + row * layout.stride[kIndex][0], run);
                           }
                         });
  }

  [[nodiscard]] Draws<void> draws_of(const ArrayView& target, std::uint64_t first_row, std::uint64_t first_index,
                                     std::uint64_t rows) const {
    return {.out = runtime::advanced(target.data(), target.dtype(), first_row * dims_),
            .count = rows,
            .seed = call_.index.seed.value,
            .stream = call_.index.stream.value,
            .offset = call_.index.offset + first_index,
            .device_offset = device_offset_,
            .width = static_cast<std::uint32_t>(size_of(target.dtype()))};
  }

  const FillCall& call_;
  std::string_view operation_;
  std::size_t dims_;
  ArrayView out_;
  /// These have the axes of the draws, which are all but the last.
  Extents shape_;
  Extents index_strides_;
  const std::uint64_t* device_offset_ = nullptr;
};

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
  std::optional<Temporary> laid_out;
  if (alpha.dtype() != kDTypeOf<Real> || !runtime::is_contiguous(alpha) || (!is_shared && alpha.size() != out.size())) {
    laid_out.emplace(out.device(), kDTypeOf<Real>, is_shared ? alpha.shape() : out.shape(),
                     is_shared ? dims : out.size());
    runtime::convert(alpha, laid_out->view);
  }
  const auto request_for = [&](const Draws<void>& draws, std::uint64_t first_row) {
    const std::uint64_t stride = is_shared ? 0 : dims;
    return DirichletRequest<Real>{
        .draws = typed<Real>(draws),
        .alpha = static_cast<const Real*>(laid_out ? laid_out->view.data() : alpha.data()) + first_row * stride,
        .dims = dims,
        .alpha_stride = stride,
        .fault = {.raise = explain_concentration<Real>,
                  .context = nullptr,
                  .flags = 0,
                  .index = first_row * stride,
                  .values = {}}};
  };
  // One row on the host is as good as a number, so it is refused before anything changes.
  if (const DirichletRequest<Real> first = request_for({}, 0);
      is_shared && out.device().backend() == Backend::cpu &&
      !detail::ScalarFormulas<Real>::dirichlet_kind(first.alpha, dims).valid) {
    explain_concentration<Real>(fault_at(first, 0));
  }
  rows.run(kGammaCost, {0, 1, runtime::kIsBounded | runtime::kOpenLow | runtime::kOpenHigh}, request_for);
}

template <class Real>
void fill_normal_vectors(const RowFill& rows, const MultivariateNormal& distribution) {
  const kernel::MultivariateNormal<Real> tables = distribution.view<Real>();
  rows.run(kGammaCost / 2 + tables.dims / 2, {}, [&](const Draws<void>& draws, std::uint64_t /*first_row*/) {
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
  rows.run(kGammaCost / 2, {}, [&](const Draws<void>& draws, std::uint64_t /*first_row*/) {
    return PermutationRequest{draws, distribution.size};
  });
}

}  // namespace warpdice::random
