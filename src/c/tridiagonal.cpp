// Tridiagonal systems.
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
    const wd::Device& device = required(solver, "solver")->device;
    const td::Layout layout{required(systems, "systems")->rows, systems->count, systems->row_stride,
                            systems->system_stride};
    td::Options options;
    if (outcomes != nullptr) {
      options.status.emplace(device, reinterpret_cast<td::Status*>(outcomes), systems->count);
    }
    const auto solve_in = [&]<class T>(T /*type*/) {
      const auto input = [&](const void* data) {
        return wd::Span<const T>(device, static_cast<const T*>(data), layout.extent());
      };
      solver->solver.solve(td::Matrices<T>{input(lower), input(diag), input(upper), layout, systems->periodic != 0},
                           input(rhs), {device, static_cast<T*>(x), layout.extent()}, options);
    };
    if (dtype != WARPDICE_F32 && dtype != WARPDICE_F64) {
      wd::fail("tridiagonal: the dtype must be f32 or f64, got {}", to_string(wd::c::dtype_of(dtype)));
    }
    dtype == WARPDICE_F32 ? solve_in(float{}) : solve_in(double{});
  });
}
