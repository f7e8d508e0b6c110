#include "solve.hpp"

#include <algorithm>
#include <functional>
#include <memory>

#include "../calls.hpp"
#include "batch.hpp"
#include "matrices.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/fail.hpp"
#include "tridiagonal/jobs.hpp"

namespace warpdice::python::banded {
namespace {

using tridiagonal::Solver;
using tridiagonal::Status;

/// The solver leaves its place while it works, since a signal's handler may call in again.
template <class Work>
void with_kept_solver(const Device& device, const Work& work) {
  thread_local std::array<std::unique_ptr<Solver>, 3> kept_by_backend;
  std::unique_ptr<Solver>& kept = kept_by_backend.at(static_cast<std::size_t>(device.backend()));
  std::unique_ptr<Solver> solver = kept ? std::move(kept) : std::make_unique<Solver>();
  work(*solver);
  if (solver->workspace_bytes() <= kMaxKeptBytes) {
    kept = std::move(solver);
  }
}

/// Calls `visit` with a value of the sides' type, which is complex or else that of the matrices.
template <class Entry, class Visitor>
void with_side(bool is_complex, const Visitor& visit) {
  is_complex ? visit(std::complex<decltype(std::real(Entry{}))>{}) : visit(Entry{});
}

void check_types(EntryType matrices, EntryType rhs, EntryType x) {
  if ((x.part != DType::f32 && x.part != DType::f64) || x.part != matrices.part) {
    fail("the solutions must have the matrices' single or double precision, got {}", to_string(x.part));
  }
  if ((matrices.is_complex || rhs.is_complex) && !x.is_complex) {
    fail("the solutions must be complex if any input is");
  }
}

/// Returns false if there are no systems.
bool has_systems(const Extents& shape, std::size_t axis) {
  if (axis >= shape.size() || shape[axis] == 0) {
    fail("a system must have at least one row");
  }
  return count_of(shape) > 0;
}

using SolveFunction = std::function<void(Solver&, const Array& rhs, const Array& x, const tridiagonal::Options&)>;

/// The right-hand sides and the solutions of one request. The solver gives both one layout, and so works on a target
/// that is the caller's `x` if it can be, and else a temporary.
class Sides {
 public:
  Sides(Staging& staging, const Request& request)
      : staging_(staging),
        request_(request),
        rhs_(aligned_or_fail(request.rhs, request.x.shape, request.axis)),
        x_(aligned_or_fail(request.x, request.x.shape, request.axis)),
        target_(x_) {
    if (x_.shape != request.x.shape) {
      fail("out must have an element of its own for each unknown, got a stride of 0");
    }
    staging.upload({&rhs_, 1}, x_.type);
  }

  [[nodiscard]] const Extents& strides() const { return target_.strides; }

  /// Plans for a temporary with these strides.
  void use_temporary(const Extents& strides) {
    target_.strides = strides;
    target_.data = nullptr;
  }

  /// The solver reads these diagonals while it writes.
  void choose_target(std::span<const Array> diagonals) {
    const auto overlaps_x = [&](const Array& input) { return runtime::may_overlap(input.parts(), x_.parts()); };
    const bool is_in_place = rhs_.data == x_.data && is_rhs_laid_out();
    const bool is_unusable =
        std::ranges::min(x_.strides) < 0 ||
        (!request_.is_x_new && (runtime::may_overlap_itself(x_.parts()) || std::ranges::any_of(diagonals, overlaps_x) ||
                                (!is_in_place && overlaps_x(rhs_))));
    // One copy is needed either way, and the solver is fastest where the matrices and the sides are laid out alike.
    const bool suits_matrices =
        !diagonals.empty() && rhs_.strides != x_.strides && rhs_.strides == diagonals[diagonals.size() / 2].strides;
    if (is_unusable || suits_matrices) {
      if (rhs_.shape == x_.shape && is_dense(rhs_)) {
        use_temporary(rhs_.strides);
      } else if (is_unusable) {
        use_temporary(dense_strides(x_.shape));
      }
    }
  }

  /// Calls `solve` with arrays that the batch fits. The matrices have `width` diagonals.
  void run(const Batch& batch, std::size_t width, const SolveFunction& solve) {
    if (!batch.fits(target_.strides)) {
      use_temporary(batch.fitting_strides());
    }
    if (target_.data == nullptr) {
      target_ = staging_.allocate(x_.type, x_.shape, target_.strides);
    }
    if (!is_rhs_laid_out()) {
      staging_.copy(rhs_, target_);
      rhs_ = target_;
    }
    const Device& device = x_.device;
    const bool is_queued = !request_.waits && device.backend() == Backend::cuda;
    tridiagonal::Options options{.method = request_.method,
                                 .sides = batch.sides(target_.strides),
                                 .transposed = request_.transposed,
                                 .keeps_workspace = !is_queued};
    const Array wanted{
        device, request_.statuses, {DType::u8, false}, batch.status_shape(), dense_strides(batch.status_shape())};
    // The solver may number the systems in another order than the caller, whose numbers an error must give.
    const bool renumbers =
        batch.status_strides() != wanted.strides || (wanted.data == nullptr && options.sides.count > 1);
    const Array statuses = renumbers ? staging_.allocate(wanted.type, wanted.shape, batch.status_strides()) : wanted;
    if (statuses.data != nullptr) {
      options.status = statuses.first<Status>(count_of(statuses.shape));
    }
    const auto work = [&](Solver& solver) {
      solve(solver, rhs_, target_, options);
      if (target_.data != x_.data) {
        staging_.copy(target_, x_);
      }
      if (renumbers) {
        renumber(statuses, wanted, width);
      }
      if (!is_queued) {
        device.synchronize();
      }
    };
    if (is_queued) {
      Solver solver;
      work(solver);
    } else {
      with_kept_solver(device, work);
    }
  }

 private:
  [[nodiscard]] bool is_rhs_laid_out() const { return rhs_.type == x_.type && rhs_.strides == target_.strides; }

  void renumber(const Array& statuses, const Array& wanted, std::size_t width) {
    if (wanted.data != nullptr) {
      runtime::convert(statuses.parts(), wanted.parts());
      return;
    }
    const Array ordered = staging_.allocate(wanted.type, wanted.shape, wanted.strides);
    runtime::convert(statuses.parts(), ordered.parts());
    std::vector<Status> on_host(count_of(wanted.shape));
    copy(ordered.first<const Status>(on_host.size()), Span<Status>(on_host));
    const auto failed = std::ranges::find_if_not(on_host, tridiagonal::is_solved);
    if (failed != on_host.end()) {
      fail("{}: system {} {}", width == 3 ? "tridiagonal" : "pentadiagonal", failed - on_host.begin(),
           tridiagonal::describe_failure(*failed));
    }
  }

  Staging& staging_;
  const Request& request_;
  Array rhs_, x_;
  /// Its data is null while a temporary is only planned.
  Array target_;
};

template <class Matrices>
void run_solver(const Matrices& matrices, Sides& sides, const Batch& batch, std::size_t width) {
  using Entry = typename Matrices::Entry;
  sides.run(batch, width, [&](Solver& solver, const Array& rhs, const Array& x, const tridiagonal::Options& options) {
    std::size_t extent = 1;
    for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
      extent += static_cast<std::size_t>((x.shape[axis] - 1) * x.strides[axis]);
    }
    with_side<Entry>(x.type.is_complex, [&]<class T>(T) {
      solver.solve(matrices, rhs.first<const T>(extent), x.first<T>(extent), options);
    });
  });
}

}  // namespace

void solve(std::span<const Array> given, bool periodic, const Request& request) {
  const Array& x = request.x;
  if (!has_systems(x.shape, request.axis)) {
    return;
  }
  // To look for interrupts, the solver would wait for a GPU.
  const bool may_wait = request.waits || x.device.backend() == Backend::cpu;
  const runtime::InterruptCheck check(may_wait ? runtime::InterruptCheck::current() : nullptr);
  Staging staging(x.device);
  Diagonals diagonals(staging, given, periodic, x.shape, request.axis, x.type.part);
  check_types(diagonals.type(), request.rhs.type, x.type);
  Sides sides(staging, request);
  diagonals.share_strides(x.strides);
  sides.choose_target(diagonals.arrays());
  std::optional<Batch> batch = Batch::in_place(x.shape, request.axis, diagonals.strides(), sides.strides());
  if (!batch) {
    batch = Batch::around(x.shape, request.axis, diagonals.shape(), sides.strides());
    if (!batch->fits(diagonals.strides())) {
      diagonals.make_contiguous();
    }
  }
  diagonals.with_matrices(batch->layout(diagonals.strides()),
                          [&](const auto& matrices) { run_solver(matrices, sides, *batch, given.size()); });
}

bool have_fitting_shapes(std::span<const Array> diagonals, bool periodic, const Request& request) {
  const Extents& shape = request.x.shape;
  bool fit = request.axis < shape.size() && shape[request.axis] > 0 && aligned(request.rhs, shape, request.axis);
  for (std::size_t place = 0; fit && place < diagonals.size(); ++place) {
    fit =
        aligned(diagonals[place], shape, request.axis, unused_elements(place, diagonals.size(), periodic)).has_value();
  }
  return fit;
}

Factors::Factors(const Device& device, std::span<const Array> given, bool periodic, const Extents& shape,
                 std::size_t axis, DType part)
    // The caller's stream may be gone when the copies are read.
    : device_(device.backend() == Backend::cuda ? Device::cuda(device.index()) : device),
      type_{part, false},
      axis_(axis) {
  if (!has_systems(shape, axis)) {
    fail("there must be at least one matrix");
  }
  Staging staging(device);
  Diagonals diagonals(staging, given, periodic, shape, axis, part);
  diagonals.make_contiguous();
  type_ = diagonals.type();
  shape_ = diagonals.shape();
  shape_[axis] = shape[axis];
  for (const Array& array : diagonals.arrays()) {
    diagonal_shapes_.push_back(array.shape);
  }
  const Batch batch = Batch::around(shape_, axis, shape_, diagonals.strides());
  diagonals.with_matrices(batch.layout(diagonals.strides()), [&]<class Matrices>(const Matrices& matrices) {
    factors_.emplace<tridiagonal::Factors<typename Matrices::Entry>>(matrices);
  });
  device.synchronize();
}

void Factors::solve(const Request& request) const {
  const Array& x = request.x;
  if (!has_systems(x.shape, request.axis)) {
    return;
  }
  check_types(type_, request.rhs.type, x.type);
  Extents matrix_shape = x.shape;
  for (std::size_t k = 0; k < x.shape.size(); ++k) {
    // Before the matrices' first axis, this wraps around.
    const std::size_t own = k + axis_ - request.axis;
    matrix_shape[k] = own < shape_.size() && shape_[own] == x.shape[k] ? x.shape[k] : 1;
  }
  if (count_of(matrix_shape) != count_of(shape_) || x.shape[request.axis] != shape_[axis_]) {
    fail("matrices of the shape {} do not broadcast to {}", runtime::to_string(shape_), runtime::to_string(x.shape));
  }
  Staging staging(x.device);
  Sides sides(staging, request);
  sides.choose_target({});
  const Batch batch = Batch::around(x.shape, request.axis, matrix_shape, sides.strides());
  with_entry(type_, [&]<class Entry>(Entry) {
    run_solver(std::get<tridiagonal::Factors<Entry>>(factors_), sides, batch, diagonal_shapes_.size());
  });
}

bool Factors::takes_line(EntryType type, std::size_t rows) const {
  return device_.backend() == Backend::cpu && type.part == type_.part && (type.is_complex || !type_.is_complex) &&
         shape_.size() == 1 && std::cmp_equal(shape_[0], rows);
}

void Factors::solve_line(const Device& device, EntryType type, const void* rhs, void* x) const {
  const auto rows = static_cast<std::size_t>(shape_[0]);
  with_kept_solver(device, [&](Solver& solver) {
    with_entry(type_, [&]<class Entry>(Entry) {
      with_side<Entry>(type.is_complex, [&]<class T>(T) {
        solver.solve(std::get<tridiagonal::Factors<Entry>>(factors_),
                     Span<const T>(device, static_cast<const T*>(rhs), rows), Span<T>(device, static_cast<T*>(x), rows),
                     {.sides = {.layout = tridiagonal::Layout{.rows = rows}}});
      });
    });
  });
}

std::vector<Array> Factors::diagonals() const {
  std::vector<Array> arrays;
  with_entry(type_, [&]<class Entry>(Entry) {
    const tridiagonal::detail::Bands<Entry> bands(std::get<tridiagonal::Factors<Entry>>(factors_));
    for (const Extents& shape : diagonal_shapes_) {
      const Entry* const data = bands.diagonals.at(arrays.size() + (bands.is_pentadiagonal ? 0 : 1)).data();
      arrays.push_back({device_, const_cast<Entry*>(data), type_, shape, dense_strides(shape)});
    }
  });
  return arrays;
}

}  // namespace warpdice::python::banded
