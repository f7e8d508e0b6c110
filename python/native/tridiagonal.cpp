// Tridiagonal systems along an axis of an array.
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "calls.hpp"
#include "memory.hpp"
#include "runtime/cuda/underflow.hpp"
#include "tridiagonal/names.hpp"

namespace warpdice::python {
namespace {

using namespace tridiagonal;

/// The solver leaves its place while it works, since a signal's handler may call in again.
template <class Work>
void with_kept_solver(const Device& device, const Work& work) {
  thread_local std::array<Solver, 3> kept_by_backend;
  Solver& kept = kept_by_backend.at(static_cast<std::size_t>(device.backend()));
  Solver solver = std::exchange(kept, Solver());
  work(solver);
  if (solver.workspace_bytes() <= kMaxKeptBytes) {
    kept = std::move(solver);
  }
}

/// `arrays` are the three diagonals, the right-hand sides, the solutions and, if they are wanted, the statuses.
void solve(const Device& device, const nb::list& given, const std::vector<std::size_t>& shape, std::size_t axis,
           bool shares_matrix, bool periodic, std::string_view method) {
  enum Place : std::uint8_t { kLower, kDiag, kUpper, kRhs, kSolution, kStatus };
  std::vector<Elements> arrays;
  for (const nb::handle array : given) {
    arrays.emplace_back(array, device);
  }
  tridiagonal::Options options{.method = method_named(method, "method")};
  Layout layout = Layout::along(shape, axis);
  if (shares_matrix) {
    options.sides.layout = layout;
    layout = {.rows = layout.rows, .systems = layout.systems, .groups = layout.groups};
  }
  if (arrays.size() > kStatus) {
    options.status = arrays[kStatus].bytes<Status>();
  }
  work_on(device, [&] {
    with_kept_solver(device, [&](Solver& solver) {
      with_real(arrays.at(kSolution).type(), [&]<class Real>(Real) {
        const auto input = [&](Place place) { return arrays[place].template as<const Real>(); };
        solver.solve(Matrices<Real>{input(kLower), input(kDiag), input(kUpper), layout, periodic}, input(kRhs),
                     arrays[kSolution].template as<Real>(), options);
      });
      device.synchronize();
    });
  });
}

bool underflows_f32(const Device& device, nb::handle array) {
  const Elements elements(array, device);
  bool found = false;
  work_on(device, [&] { found = runtime::cuda::underflows_f32(elements.as<const double>()); });
  return found;
}

}  // namespace

void bind_tridiagonal(nb::module_& module) {
  module.def("solve_tridiagonal", solve);
  module.def("underflows_f32", underflows_f32);
}

}  // namespace warpdice::python
