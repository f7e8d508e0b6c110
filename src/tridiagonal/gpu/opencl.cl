// The portable kernels as OpenCL C. A program holds one family of methods, for one type of element. opencl.cpp chooses
// them with macros.

#pragma OPENCL FP_CONTRACT OFF

// clang-format off
#include "warpdice/kernel/opencl/base.cl"
#include "runtime/dialect.inc"
#include "runtime/opencl/faults.cl"
#include "tridiagonal/portable/jobs.inc"
// clang-format on

// On a CPU, PoCL copies the rest of a kernel for each barrier that may be skipped, and would compile for minutes. It
// is also very slow on long kernels, so nothing is unrolled or inlined there.
#if defined(__x86_64__) || defined(__aarch64__)
#define kSkipsBarriers false
#undef WARPDICE_UNROLL
#define WARPDICE_UNROLL _Pragma("nounroll")
#undef WARPDICE_FORMULA
#define WARPDICE_FORMULA static __attribute__((noinline))
#undef WARPDICE_STEP
#define WARPDICE_STEP WARPDICE_FORMULA
#else
#define kSkipsBarriers true
#endif

#if defined(BAND_SCAN) || (REACH == 1 && !COMPLEX)
#define WARPDICE_UNROLL_IF_LIGHT WARPDICE_UNROLL
#else
#define WARPDICE_UNROLL_IF_LIGHT _Pragma("nounroll")
#endif

#define WARPDICE_UNDEFINED(variable)
#define WARPDICE_IF(condition) if (condition)

enum { kIsComplex = COMPLEX, kReach = REACH, kIsRing = RING, kKeepsPivots = 0, kPartRows = PART_ROWS, kSides = SIDES };

#if BITS == 64
typedef double Component;
WARPDICE_INLINE double element_epsilon(void) { return DBL_EPSILON; }
#else
typedef float Component;
WARPDICE_INLINE float element_epsilon(void) { return FLT_EPSILON; }
#endif

// On a device without f64, pivoting stays in f32, and reports more systems as ill-conditioned.
#if BITS == 64 || (WIDENS && defined(cl_khr_fp64))
typedef double Scalar;
#define kEpsilon DBL_EPSILON
WARPDICE_INLINE double scale_for(double size) {
  return as_double(0x7fe0000000000000UL - min(as_ulong(size) & 0x7ff0000000000000UL, 0x7fd0000000000000UL));
}
#else
typedef float Scalar;
#define kEpsilon FLT_EPSILON
WARPDICE_INLINE float scale_for(float size) {
  return as_float(0x7f000000U - min(as_uint(size) & 0x7f800000U, 0x7e800000U));
}
#endif
typedef Scalar Real;
typedef bool Mask;
typedef uint Code;

typedef struct __attribute__((aligned(2 * sizeof(Component)))) {
  Component re, im;
} Pair;

#if COMPLEX
typedef struct __attribute__((aligned(2 * sizeof(Real)))) {
  Real re, im;
} Value;

WARPDICE_INLINE Value value_of(Real re, Real im) { return (Value){re, im}; }
WARPDICE_INLINE Real real_part(Value x) { return x.re; }
WARPDICE_INLINE Real imaginary_part(Value x) { return x.im; }
#else
typedef Real Value;

WARPDICE_INLINE Value value_of(Real re, Real im) { return re; }
WARPDICE_INLINE Real real_part(Value x) { return x; }
WARPDICE_INLINE Real imaginary_part(Value x) { return 0; }
#endif

#if SIDES > 1
typedef struct {
  Value of[SIDES];
} Side;
#else
typedef Value Side;
#endif

WARPDICE_INLINE Scalar not_a_number(void) { return NAN; }
WARPDICE_INLINE Real real(Scalar value) { return value; }
WARPDICE_INLINE Real narrowed(Real value) { return (Component)value; }
WARPDICE_INLINE Code code(uint status) { return status; }
WARPDICE_INLINE bool in_any_lane(bool holds) { return holds; }
WARPDICE_INLINE bool in_every_lane(bool holds) { return holds; }
WARPDICE_INLINE Real fused(Real a, Real b, Real c) { return fma(a, b, c); }
WARPDICE_INLINE Real quick_reciprocal(Real x) { return 1 / x; }
WARPDICE_INLINE Real quick_root(Real x) { return sqrt(x); }
WARPDICE_INLINE Real magnitude(Real x) { return fabs(x); }
WARPDICE_INLINE Real larger_size(Real a, Real b) { return fmax(fabs(a), fabs(b)); }
WARPDICE_INLINE Real unless_over(Real value, Real size, Real limit) { return size <= limit ? value : not_a_number(); }
WARPDICE_INLINE Real unless_negligible(Real ratio) { return ratio; }
WARPDICE_INLINE Real any_real(Real example) { return example; }
WARPDICE_INLINE void prefetch_line(const __global Component* at) { prefetch(at, 1); }
WARPDICE_INLINE void allow_interrupt_at(uint64_t count) {}

// clang-format off
#define PARAMETERS struct Task task, ARRAY(lower2), ARRAY(lower), ARRAY(diag), ARRAY(upper), ARRAY(upper2), ARRAY(rhs), \
                   ARRAY(x), ARRAY(status), ARRAY(workspace), ARRAY(faults), struct Fault fault
#define ARRAYS {{POINTER(void, lower2), POINTER(void, lower), POINTER(void, diag), POINTER(void, upper), \
                 POINTER(void, upper2)}, \
                POINTER(void, rhs), POINTER(void, x), POINTER(uchar, status), POINTER(void, workspace)}
// clang-format on

#if defined(THOMAS)
#include "tridiagonal/portable/thomas_sweep.inc"

__kernel void of_jobs(PARAMETERS) {
  const struct Arrays arrays = ARRAYS;
  const ulong job = number_in_launch();
  if (job < task.jobs.count) {
    const struct Place place = place_of(&task.jobs, job);
    arrays.status[place.status] =
        thomas_sweep(&task.jobs, &arrays, place, POINTER(struct Pivot, workspace) + job, task.jobs.count);
  }
}

#elif defined(COMPENSATED_SWEEP)
#include "tridiagonal/portable/compensated.inc"

/// There may be fewer work-items than jobs, since each needs a workspace.
__kernel void of_jobs(PARAMETERS) {
  const struct Arrays arrays = ARRAYS;
  const ulong items = min(group_count() * group_size(), task.jobs.count);
  if (task.wanted != kEveryJob && !has_unfinished(&task.jobs, &arrays, number_in_launch(), items)) {
    return;
  }
  for (ulong job = number_in_launch(); job < task.jobs.count; job += items) {
    const struct Place place = place_of(&task.jobs, job);
    fault.flags = finish(&task, &arrays, place, number_in_launch(), items);
    fault.index = place.status;
    if (fault.flags > kPivoted && faults_memory != 0) {
      report(POINTER(struct FaultSlot, faults), fault, false);
    }
  }
}

#else
#if defined(SCAN)
#include "tridiagonal/portable/scan.inc"
#elif defined(PIVOTING_TREE)
#include "tridiagonal/portable/pivoted.inc"
#elif defined(BAND_SCAN)
#include "tridiagonal/portable/band.inc"
#else
#include "tridiagonal/portable/corrected.inc"
#endif
#include "tridiagonal/portable/tree.inc"

// The offset is 0. Without it, PoCL moves a constant address into the functions that are not inlined, where all groups
// would share that memory.
#define OF_GROUP(array) ((array) + get_global_offset(0))

__kernel void of_rows(PARAMETERS) {
  __local union SharedSlot slots[MAX_ITEMS] __attribute__((aligned(16)));
  __local uint vote[1];
  const struct Shared shared = {OF_GROUP(slots), OF_GROUP(vote)};
  const struct Arrays arrays = ARRAYS;
  const uint group = turn_of_group(&task);
  if (!have_work(&task, &arrays, group, group, shared)) {
    return;
  }
  // The first scans repay a copy of their code for dense groups.
  if (kSkipsBarriers && !WIDENS && task.is_dense != 0) {
    tree_of_rows(&task, &arrays, group, false, true, shared);
  } else {
    tree_of_rows(&task, &arrays, group, false, (WIDENS || !kSkipsBarriers) && task.is_dense != 0, shared);
  }
}

__kernel void of_runs(PARAMETERS) {
  __local union SharedSlot slots[MAX_ITEMS] __attribute__((aligned(16)));
  const struct Shared shared = {OF_GROUP(slots), 0};
  const struct Arrays arrays = ARRAYS;
  tree_of_runs(&task, &arrays, turn_of_group(&task), shared);
}
#endif
