// The C interface: random values and banded solves. It is C99, and its library is libwarpdice_c.so.
#ifndef WARPDICE_WARPDICE_H
#define WARPDICE_WARPDICE_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What a function returns: WARPDICE_OK, or the kind of its failure.
typedef int warpdice_status;

/// The values of a warpdice_status.
enum warpdice_statuses {
  /// The call succeeded.
  WARPDICE_OK = 0,
  /// An argument is wrong, or a system has no solution.
  WARPDICE_INVALID_ARGUMENT = 1,
  /// A device is missing, is out of memory or has failed.
  WARPDICE_DEVICE_ERROR = 2,
  /// Anything else went wrong.
  WARPDICE_ERROR = 3
};

/// Returns the message of the calling thread's last failure. It stays valid until that thread's next failure.
const char* warpdice_last_error(void);

/// Returns the library's release, such as "0.2.0".
const char* warpdice_version(void);

/// A processor and, on a GPU, the stream that orders its work. Wherever a function takes one, NULL is the CPU.
typedef struct warpdice_device warpdice_device;

/// Opens "cpu", "cuda", "cuda:N", "opencl", "opencl:N" or "auto". On a failure, `*device` is not written.
warpdice_status warpdice_device_open(const char* name, warpdice_device** device);

/// Opens a CUDA GPU whose work goes into `stream`. That is a cudaStream_t, which stays yours.
warpdice_status warpdice_device_open_cuda(int index, void* stream, warpdice_device** device);

/// Frees the handle. Buffers and solvers that were made with it stay valid.
void warpdice_device_close(warpdice_device* device);

/// Returns "cpu", "cuda:N" or "opencl:N". The text lives as long as the handle.
const char* warpdice_device_name(const warpdice_device* device);

/// Waits for the work given so far, and reports what this thread's work found, such as a bad element of a parameter.
warpdice_status warpdice_synchronize(const warpdice_device* device);

/// Memory that the library allocates on a device. On the CPU and on CUDA, your own memory serves as well.
typedef struct warpdice_buffer warpdice_buffer;

/// Allocates memory that is not initialised. On a failure, `*buffer` is not written.
warpdice_status warpdice_buffer_create(const warpdice_device* device, size_t bytes, warpdice_buffer** buffer);

/// Frees the memory. NULL is allowed.
void warpdice_buffer_destroy(warpdice_buffer* buffer);

/// Returns the address of the memory on its device.
void* warpdice_buffer_data(warpdice_buffer* buffer);

/// Copies between any two devices. A copy to or from the host has finished when this returns.
warpdice_status warpdice_copy(const warpdice_device* to_device, void* to, const warpdice_device* from_device,
                              const void* from, size_t bytes);

/// The type of an array's elements.
typedef int warpdice_dtype;

/// The values of a warpdice_dtype. An element of WARPDICE_BOOL has one byte. Only the solvers take complex numbers.
enum warpdice_dtypes {
  WARPDICE_F16 = 0,
  WARPDICE_BF16 = 1,
  WARPDICE_F32 = 2,
  WARPDICE_F64 = 3,
  WARPDICE_I8 = 4,
  WARPDICE_I16 = 5,
  WARPDICE_I32 = 6,
  WARPDICE_I64 = 7,
  WARPDICE_U8 = 8,
  WARPDICE_U16 = 9,
  WARPDICE_U32 = 10,
  WARPDICE_U64 = 11,
  WARPDICE_BOOL = 12,
  /// A real part and then an imaginary part, as in `float complex`.
  WARPDICE_COMPLEX_F32 = 13,
  /// A real part and then an imaginary part, as in `double complex`.
  WARPDICE_COMPLEX_F64 = 14,
  /// The matrix is `float`, and `rhs` and `x` are `float complex`.
  WARPDICE_F32_COMPLEX_RHS = 15,
  /// The matrix is `double`, and `rhs` and `x` are `double complex`.
  WARPDICE_F64_COMPLEX_RHS = 16
};

/// A position in a sequence of draws. It is the whole state, so copy it to save it.
typedef struct warpdice_generator {
  /// Chooses the values, together with the stream.
  uint64_t seed;
  /// Give each independent job a stream of its own.
  uint64_t stream;
  /// The index of the next draw. Add to it to skip draws.
  uint64_t offset;
} warpdice_generator;

/// Writes the next `count` values of a distribution to `out`, and advances the generator. It does not wait for a GPU.
///
/// `distribution` is a name such as "gamma". Its parameters come in the order of the manual's tables, and those that
/// are left out get their defaults. If the call fails, the generator stays where it was.
warpdice_status warpdice_fill(warpdice_generator* generator, const char* distribution, const double* parameters,
                              size_t parameter_count, const warpdice_device* device, warpdice_dtype dtype, void* out,
                              size_t count);

/// A strided array on a call's device.
typedef struct warpdice_array {
  /// The element whose indices are all 0.
  void* data;
  /// The type of the elements.
  warpdice_dtype dtype;
  /// The number of axes. A parameter without axes is one number, and lies in host memory on every device.
  int rank;
  /// The length of each axis.
  const int64_t* shape;
  /// The step along each axis, in elements. NULL stands for a contiguous array whose last axis runs fastest.
  const int64_t* strides;
} warpdice_array;

/// Like warpdice_fill(), for any strides and for arrays as parameters, which are broadcast by NumPy's rules.
///
/// Where a draw is a vector, it lies along the last axis of `out`. The weights of "categorical" are a contiguous array
/// of f64, and that fill waits for the device.
warpdice_status warpdice_fill_array(warpdice_generator* generator, const char* distribution,
                                    const warpdice_array* parameters, size_t parameter_count,
                                    const warpdice_device* device, const warpdice_array* out);

/// Fills one shard of a larger array, with the values that a fill of the whole would put there.
///
/// The element at (i, j, ...) is draw `first->offset + i * draw_strides[0] + j * draw_strides[1] + ...`. There is a
/// stride for each axis of `out`, or for all but the last where a draw is a vector.
warpdice_status warpdice_fill_shard(const warpdice_generator* first, const int64_t* draw_strides, int draw_rank,
                                    const char* distribution, const warpdice_array* parameters, size_t parameter_count,
                                    const warpdice_device* device, const warpdice_array* out);

/// Solves tridiagonal and pentadiagonal systems on one device. It keeps its workspace, and serves one thread at a time.
typedef struct warpdice_solver warpdice_solver;

/// On a failure, `*solver` is not written.
warpdice_status warpdice_solver_create(const warpdice_device* device, warpdice_solver** solver);

/// Frees the solver and its workspace. NULL is allowed.
void warpdice_solver_destroy(warpdice_solver* solver);

/// A batch of systems. Row i of system s is element `i * row_stride + s * system_stride` of each array.
typedef struct warpdice_systems {
  /// The number of rows of each system, which is at least 1.
  size_t rows;
  /// The number of systems.
  size_t count;
  /// 1 if one system follows another, and `count` if they are interleaved.
  size_t row_stride;
  /// `rows` if one system follows another, and 1 if they are interleaved.
  size_t system_stride;
  /// Unless it is 0, the unknowns' numbers wrap around, so that the first `lower` multiplies the last unknown.
  int periodic;
} warpdice_systems;

/// The outcome for one system. With the first two the solution has correct digits, and with the others it is all NaN.
enum warpdice_outcomes {
  /// It was solved without pivoting.
  WARPDICE_SOLVED = 0,
  /// It was solved with pivoting.
  WARPDICE_PIVOTED = 1,
  /// An input is NaN or infinite, or the arithmetic overflowed.
  WARPDICE_NOT_FINITE = 3,
  /// A pivot is no larger than its own rounding error.
  WARPDICE_SINGULAR = 4,
  /// Rounding errors grow so much that no correct digit is left.
  WARPDICE_ILL_CONDITIONED = 5
};

/// Solves `lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] = rhs[i]`, with pivoting where it is needed.
///
/// `dtype` is WARPDICE_F32, WARPDICE_F64 or one of the complex types. On a GPU, a complex array must be aligned to the
/// size of a whole element.
///
/// All arrays are on the solver's device, and `x` may be `rhs`. `outcomes` receives a byte for each system. If it is
/// NULL, a system without a solution makes this call fail on the CPU, and the next synchronisation on a GPU.
warpdice_status warpdice_solve_tridiagonal(warpdice_solver* solver, const warpdice_systems* systems,
                                           warpdice_dtype dtype, const void* lower, const void* diag, const void* upper,
                                           const void* rhs, void* x, uint8_t* outcomes);

/// Like warpdice_solve_tridiagonal(), for rows that have the further terms `lower2[i] x[i-2]` and `upper2[i] x[i+2]`.
warpdice_status warpdice_solve_pentadiagonal(warpdice_solver* solver, const warpdice_systems* systems,
                                             warpdice_dtype dtype, const void* lower2, const void* lower,
                                             const void* diag, const void* upper, const void* upper2, const void* rhs,
                                             void* x, uint8_t* outcomes);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
