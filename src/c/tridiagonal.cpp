// Tridiagonal and pentadiagonal systems.
#include "warpdice/tridiagonal.hpp"

#include "c/calls.hpp"

namespace wd = warpdice;
namespace td = warpdice::tridiagonal;
using wd::c::device_of, wd::c::guarded, wd::c::required;

// The solver writes its statuses straight into the caller's bytes.
static_assert(td::Status::solved == td::Status{WARPDICE_SOLVED} &&
              td::Status::pivoted == td::Status{WARPDICE_PIVOTED} &&
              td::Status::not_finite == td::Status{WARPDICE_NOT_FINITE} &&
              td::Status::singular == td::Status{WARPDICE_SINGULAR} &&
              td::Status::ill_conditioned == td::Status{WARPDICE_ILL_CONDITIONED});

struct warpdice_solver {  // NOLINT(readability-identifier-naming)
  wd::Device device;
  td::Solver solver;
};

namespace {

/// Takes the diagonals from the lowest to the highest.
template <class... Diagonals>
void solve_banded(warpdice_solver& solver, const warpdice_systems& systems, warpdice_dtype dtype, const void* rhs,
                  void* x, uint8_t* outcomes, const Diagonals*... diagonals) {
  constexpr bool kIsTridiagonal = sizeof...(diagonals) == 3;
  const td::Layout layout{systems.rows, systems.count, systems.row_stride, systems.system_stride};
  td::Options options;
  if (outcomes != nullptr) {
    options.status.emplace(solver.device, reinterpret_cast<td::Status*>(outcomes), systems.count);
  }
  const auto solve_in = [&]<class Entry, class T>(Entry /*of the matrices*/, T /*of the unknowns*/) {
    using Matrices = std::conditional_t<kIsTridiagonal, td::Matrices<Entry>, td::PentadiagonalMatrices<Entry>>;
    const auto span = [&]<class Element>(Element* data) {
      return wd::Span<Element>(solver.device, data, layout.extent());
    };
    solver.solver.solve(Matrices{span(static_cast<const Entry*>(diagonals))..., layout, systems.periodic != 0},
                        span(static_cast<const T*>(rhs)), span(static_cast<T*>(x)), options);
  };
  switch (dtype) {
    case WARPDICE_F32:
      return solve_in(float{}, float{});
    case WARPDICE_F64:
      return solve_in(double{}, double{});
    case WARPDICE_COMPLEX_F32:
      return solve_in(std::complex<float>{}, std::complex<float>{});
    case WARPDICE_COMPLEX_F64:
      return solve_in(std::complex<double>{}, std::complex<double>{});
    case WARPDICE_F32_COMPLEX_RHS:
      return solve_in(float{}, std::complex<float>{});
    case WARPDICE_F64_COMPLEX_RHS:
      return solve_in(double{}, std::complex<double>{});
    default:
      wd::fail("{}: the dtype must be f32 or f64, real or complex, got {}",
               kIsTridiagonal ? "tridiagonal" : "pentadiagonal", to_string(wd::c::dtype_of(dtype)));
  }
}

}  // namespace

warpdice_status warpdice_solver_create(const warpdice_device* device, warpdice_solver** solver) {
  return guarded([&] {
    required(solver, "solver");
    *solver = new warpdice_solver{device_of(device), {}};
  });
}

void warpdice_solver_destroy(warpdice_solver* solver) { delete solver; }

warpdice_status warpdice_solve_tridiagonal(warpdice_solver* solver, const warpdice_systems* systems,
                                           warpdice_dtype dtype, const void* lower, const void* diag, const void* upper,
                                           const void* rhs, void* x, uint8_t* outcomes) {
  return guarded([&] {
    solve_banded(*required(solver, "solver"), *required(systems, "systems"), dtype, rhs, x, outcomes, lower, diag,
                 upper);
  });
}

warpdice_status warpdice_solve_pentadiagonal(warpdice_solver* solver, const warpdice_systems* systems,
                                             warpdice_dtype dtype, const void* lower2, const void* lower,
                                             const void* diag, const void* upper, const void* upper2, const void* rhs,
                                             void* x, uint8_t* outcomes) {
  return guarded([&] {
    solve_banded(*required(solver, "solver"), *required(systems, "systems"), dtype, rhs, x, outcomes, lower2, lower,
                 diag, upper, upper2);
  });
}
