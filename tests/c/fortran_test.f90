! The functions of the Fortran module that its example does not call.
program fortran_test
  use, intrinsic :: iso_c_binding
  use warpdice
  implicit none

  real(c_double), target :: whole(4, 6), shard(2, 3), again(4, 6), loc = 5
  integer(c_int64_t), target :: whole_shape(2) = [6, 4], shard_shape(2) = [3, 2]
  real(c_double), pointer :: in_buffer(:)
  type(warpdice_generator) :: rng = warpdice_generator(7, 1)
  type(warpdice_array) :: parameters(1)
  type(c_ptr) :: device = c_null_ptr, buffer = c_null_ptr, gpu = c_null_ptr

  if (warpdice_device_open('cpu   ', device) /= warpdice_ok) error stop 1
  if (warpdice_device_name(device) /= 'cpu') error stop 2
  if (warpdice_device_open_cuda(1000, c_null_ptr, gpu) /= warpdice_device_error) error stop 3

  parameters(1) = warpdice_array(c_loc(loc), warpdice_f64)
  if (warpdice_fill_array(rng, 'normal', parameters, device, &
                          warpdice_array(c_loc(whole), warpdice_f64, 2, c_loc(whole_shape))) /= warpdice_ok) error stop 4
  if (rng%offset /= 24) error stop 5
  if (warpdice_fill_shard(warpdice_generator(7, 1, 2 * 4 + 1), [4_c_int64_t, 1_c_int64_t], 'normal', parameters, device, &
                          warpdice_array(c_loc(shard), warpdice_f64, 2, c_loc(shard_shape))) /= warpdice_ok) error stop 6
  if (any(shard /= whole(2:3, 3:5))) error stop 7

  if (warpdice_buffer_create(device, c_sizeof(whole), buffer) /= warpdice_ok) error stop 8
  call c_f_pointer(warpdice_buffer_data(buffer), in_buffer, [24])
  rng%offset = 0
  if (warpdice_fill(rng, 'normal', [loc], device, warpdice_f64, in_buffer, 24_c_size_t) /= warpdice_ok) error stop 9
  if (warpdice_synchronize(device) /= warpdice_ok) error stop 10
  if (warpdice_copy(c_null_ptr, again, device, in_buffer, c_sizeof(whole)) /= warpdice_ok) error stop 11
  if (any(again /= whole)) error stop 12

  if (warpdice_fill(rng, 'gamma', [-1d0], device, warpdice_f64, whole, 1_c_size_t) /= warpdice_invalid_argument) error stop 13
  if (index(warpdice_last_error(), 'gamma: shape must be') /= 1) error stop 14
  call warpdice_buffer_destroy(buffer)
  call solve_systems()
  call warpdice_device_close(device)

contains

  subroutine solve_systems()
    complex(c_double_complex), parameter :: i = (0, 1), known(4) = [(1, 2), (0, -1), (3, 0), (-2, 1)]
    type(warpdice_systems), parameter :: systems = warpdice_systems(4, 1, 1, 4)
    real(c_double), parameter :: ones(4) = 1
    complex(c_double_complex) :: rhs(4), x(4)
    complex(c_float_complex) :: narrow(4)
    integer(c_int8_t) :: outcomes(1)
    type(c_ptr) :: solver

    if (warpdice_solver_create(device, solver) /= warpdice_ok) error stop 15
    rhs = i * eoshift(known, -1) + (5 + i) * known - 2 * i * eoshift(known, 1)
    if (warpdice_solve_tridiagonal(solver, systems, warpdice_complex_f64, i * ones, (5 + i) * ones, -2 * i * ones, &
                                   rhs, x) /= warpdice_ok) error stop 16
    if (.not. all(abs(x - known) < 1d-14)) error stop 17

    rhs = eoshift(known, -2) + 2 * eoshift(known, -1) + 20 * known + 3 * eoshift(known, 1) + 4 * eoshift(known, 2)
    outcomes = 9
    if (warpdice_solve_pentadiagonal(solver, systems, warpdice_f64_complex_rhs, ones, 2 * ones, 20 * ones, 3 * ones, &
                                     4 * ones, rhs, x, outcomes) /= warpdice_ok) error stop 18
    if (outcomes(1) > warpdice_pivoted .or. .not. all(abs(x - known) < 1d-14)) error stop 19
    if (warpdice_solve_pentadiagonal(solver, systems, warpdice_f32_complex_rhs, real(ones), real(2 * ones), real(20 * ones), &
                                     real(3 * ones), real(4 * ones), cmplx(rhs), narrow) /= warpdice_ok) error stop 20
    if (.not. all(abs(narrow - known) < 1d-5)) error stop 21
    call warpdice_solver_destroy(solver)
  end subroutine
end program
