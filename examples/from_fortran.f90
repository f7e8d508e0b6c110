! Draws noise and smooths each of its columns with a tridiagonal system, from Fortran.
!   gfortran $(pkg-config --variable=fortran_module warpdice_c) from_fortran.f90 $(pkg-config --libs warpdice_c)
program from_fortran
  use, intrinsic :: iso_c_binding
  use warpdice
  implicit none

  integer(c_size_t), parameter :: rows = 200, columns = 50
  type(c_ptr), parameter :: cpu = c_null_ptr
  real(c_double) :: noise(rows, columns), beside(rows, columns), middle(rows, columns), smooth(rows, columns)
  integer(c_int8_t) :: outcomes(columns)
  type(warpdice_generator) :: rng = warpdice_generator(seed=42)
  type(c_ptr) :: solver = c_null_ptr

  ! The parameters are the shape and the scale.
  call check(warpdice_fill(rng, 'gamma', [2d0, 1.25d0], cpu, warpdice_f64, noise, rows * columns))

  beside = -1
  middle = 3
  call check(warpdice_solver_create(cpu, solver))
  call check(warpdice_solve_tridiagonal(solver, warpdice_systems(rows, columns, row_stride=1, system_stride=rows), &
                                        warpdice_f64, beside, middle, beside, noise, smooth, outcomes))
  call warpdice_solver_destroy(solver)

  if (any(outcomes /= warpdice_solved .and. outcomes /= warpdice_pivoted)) error stop 'a system was not solved'
  if (.not. all(abs(3 * smooth - eoshift(smooth, 1) - eoshift(smooth, -1) - noise) < 1d-12)) error stop 'a solution is wrong'
  print '(a, g0.17)', 'warpdice ' // warpdice_version() // ' smoothed noise that starts with ', noise(1, 1)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= warpdice_ok) error stop warpdice_last_error()
  end subroutine

end program
