! The C interface for Fortran 2018. Compile this file with your program, and link libwarpdice_c.so.
! warpdice.h describes each function. A device that is c_null_ptr is the CPU.
module warpdice
  use, intrinsic :: iso_c_binding
  implicit none

  enum, bind(c)
    enumerator :: warpdice_ok = 0, warpdice_invalid_argument, warpdice_device_error, warpdice_error
  end enum

  enum, bind(c)
    enumerator :: warpdice_f16 = 0, warpdice_bf16, warpdice_f32, warpdice_f64
    enumerator :: warpdice_i8, warpdice_i16, warpdice_i32, warpdice_i64
    enumerator :: warpdice_u8, warpdice_u16, warpdice_u32, warpdice_u64, warpdice_bool
    enumerator :: warpdice_complex_f32, warpdice_complex_f64, warpdice_f32_complex_rhs, warpdice_f64_complex_rhs
  end enum

  enum, bind(c)
    enumerator :: warpdice_solved = 0, warpdice_pivoted
    enumerator :: warpdice_not_finite = 3, warpdice_singular, warpdice_ill_conditioned
  end enum

  type, bind(c) :: warpdice_generator
    integer(c_int64_t) :: seed
    integer(c_int64_t) :: stream = 0
    integer(c_int64_t) :: offset = 0
  end type

  ! Describe a(m, n) with the shape [m, n] and the strides [1, m]. Without strides, the last axis runs fastest, as in C.
  type, bind(c) :: warpdice_array
    type(c_ptr) :: data
    integer(c_int) :: dtype
    integer(c_int) :: rank = 0
    type(c_ptr) :: shape = c_null_ptr
    type(c_ptr) :: strides = c_null_ptr
  end type

  type, bind(c) :: warpdice_systems
    integer(c_size_t) :: rows, count, row_stride, system_stride
    integer(c_int) :: periodic = 0
  end type

  interface
    integer(c_int) function warpdice_device_open_cuda(index, stream, device) bind(c)
      import
      integer(c_int), value :: index
      type(c_ptr), value :: stream
      type(c_ptr), intent(inout) :: device
    end function

    subroutine warpdice_device_close(device) bind(c)
      import
      type(c_ptr), value :: device
    end subroutine

    integer(c_int) function warpdice_synchronize(device) bind(c)
      import
      type(c_ptr), value :: device
    end function

    integer(c_int) function warpdice_buffer_create(device, bytes, buffer) bind(c)
      import
      type(c_ptr), value :: device
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(inout) :: buffer
    end function

    subroutine warpdice_buffer_destroy(buffer) bind(c)
      import
      type(c_ptr), value :: buffer
    end subroutine

    type(c_ptr) function warpdice_buffer_data(buffer) bind(c)
      import
      type(c_ptr), value :: buffer
    end function

    integer(c_int) function warpdice_copy(to_device, to, from_device, from, bytes) bind(c)
      import
      type(c_ptr), value :: to_device, from_device
      type(*), intent(inout) :: to(*)
      type(*), intent(in) :: from(*)
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function warpdice_solver_create(device, solver) bind(c)
      import
      type(c_ptr), value :: device
      type(c_ptr), intent(inout) :: solver
    end function

    subroutine warpdice_solver_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function warpdice_solve_tridiagonal(solver, systems, dtype, lower, diag, upper, rhs, x, outcomes) bind(c)
      import
      type(c_ptr), value :: solver
      type(warpdice_systems), intent(in) :: systems
      integer(c_int), value :: dtype
      type(*), intent(in) :: lower(*), diag(*), upper(*), rhs(*)
      type(*), intent(inout) :: x(*)
      integer(c_int8_t), intent(inout), optional :: outcomes(*)
    end function

    integer(c_int) function warpdice_solve_pentadiagonal(solver, systems, dtype, lower2, lower, diag, upper, upper2, rhs, x, &
                                                         outcomes) bind(c)
      import
      type(c_ptr), value :: solver
      type(warpdice_systems), intent(in) :: systems
      integer(c_int), value :: dtype
      type(*), intent(in) :: lower2(*), lower(*), diag(*), upper(*), upper2(*), rhs(*)
      type(*), intent(inout) :: x(*)
      integer(c_int8_t), intent(inout), optional :: outcomes(*)
    end function
  end interface

  private :: from_c

contains

  ! The remaining functions take or give text, and convert it. Those of fills count their parameters themselves.

  function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(pointer) bind(c)
        import
        type(c_ptr), value :: pointer
      end function
    end interface
    call c_f_pointer(pointer, letters, [strlen(pointer)])
    text = transfer(letters, repeat(' ', size(letters)))
  end function

  function warpdice_last_error() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function in_c() bind(c, name='warpdice_last_error')
        import
      end function
    end interface
    text = from_c(in_c())
  end function

  function warpdice_version() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function in_c() bind(c, name='warpdice_version')
        import
      end function
    end interface
    text = from_c(in_c())
  end function

  function warpdice_device_name(device) result(text)
    type(c_ptr), intent(in) :: device
    character(:), allocatable :: text
    interface
      type(c_ptr) function in_c(device) bind(c, name='warpdice_device_name')
        import
        type(c_ptr), value :: device
      end function
    end interface
    text = from_c(in_c(device))
  end function

  integer(c_int) function warpdice_device_open(name, device) result(status)
    character(*), intent(in) :: name
    type(c_ptr), intent(inout) :: device
    interface
      integer(c_int) function in_c(name, device) bind(c, name='warpdice_device_open')
        import
        character(kind=c_char), intent(in) :: name(*)
        type(c_ptr), intent(inout) :: device
      end function
    end interface
    status = in_c(trim(name) // c_null_char, device)
  end function

  integer(c_int) function warpdice_fill(generator, distribution, parameters, device, dtype, out, count) result(status)
    type(warpdice_generator), intent(inout) :: generator
    character(*), intent(in) :: distribution
    real(c_double), intent(in) :: parameters(:)
    type(c_ptr), intent(in) :: device
    integer(c_int), intent(in) :: dtype
    type(*), intent(inout) :: out(*)
    integer(c_size_t), intent(in) :: count
    interface
      integer(c_int) function in_c(generator, distribution, parameters, parameter_count, device, dtype, out, count) &
          bind(c, name='warpdice_fill')
        import
        type(warpdice_generator), intent(inout) :: generator
        character(kind=c_char), intent(in) :: distribution(*)
        real(c_double), intent(in) :: parameters(*)
        integer(c_size_t), value :: parameter_count, count
        type(c_ptr), value :: device
        integer(c_int), value :: dtype
        type(*), intent(inout) :: out(*)
      end function
    end interface
    status = in_c(generator, trim(distribution) // c_null_char, parameters, size(parameters, kind=c_size_t), device, &
                  dtype, out, count)
  end function

  integer(c_int) function warpdice_fill_array(generator, distribution, parameters, device, out) result(status)
    type(warpdice_generator), intent(inout) :: generator
    character(*), intent(in) :: distribution
    type(warpdice_array), intent(in) :: parameters(:), out
    type(c_ptr), intent(in) :: device
    interface
      integer(c_int) function in_c(generator, distribution, parameters, parameter_count, device, out) &
          bind(c, name='warpdice_fill_array')
        import
        type(warpdice_generator), intent(inout) :: generator
        character(kind=c_char), intent(in) :: distribution(*)
        type(warpdice_array), intent(in) :: parameters(*), out
        integer(c_size_t), value :: parameter_count
        type(c_ptr), value :: device
      end function
    end interface
    status = in_c(generator, trim(distribution) // c_null_char, parameters, size(parameters, kind=c_size_t), device, out)
  end function

  integer(c_int) function warpdice_fill_shard(first, draw_strides, distribution, parameters, device, out) result(status)
    type(warpdice_generator), intent(in) :: first
    integer(c_int64_t), intent(in) :: draw_strides(:)
    character(*), intent(in) :: distribution
    type(warpdice_array), intent(in) :: parameters(:), out
    type(c_ptr), intent(in) :: device
    interface
      integer(c_int) function in_c(first, draw_strides, draw_rank, distribution, parameters, parameter_count, device, out) &
          bind(c, name='warpdice_fill_shard')
        import
        type(warpdice_generator), intent(in) :: first
        integer(c_int64_t), intent(in) :: draw_strides(*)
        integer(c_int), value :: draw_rank
        character(kind=c_char), intent(in) :: distribution(*)
        type(warpdice_array), intent(in) :: parameters(*), out
        integer(c_size_t), value :: parameter_count
        type(c_ptr), value :: device
      end function
    end interface
    status = in_c(first, draw_strides, size(draw_strides, kind=c_int), trim(distribution) // c_null_char, parameters, &
                  size(parameters, kind=c_size_t), device, out)
  end function

end module
