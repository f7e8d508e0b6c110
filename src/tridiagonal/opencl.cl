// The portable kernels as OpenCL C, for numbers of BITS bits, and with or without PIVOTS.

#pragma OPENCL FP_CONTRACT OFF

// clang-format off
#include "warpdice/kernel/opencl/base.cl"
#include "runtime/dialect.inc"
#include "runtime/opencl/faults.cl"
#include "portable/jobs.inc"
// clang-format on

// On a CPU, PoCL copies the rest of a kernel for each barrier that may be skipped, and would compile for minutes.
#if defined(__x86_64__) || defined(__aarch64__)
#define kSkipsBarriers false
#undef WARPDICE_UNROLL
#define WARPDICE_UNROLL _Pragma("nounroll")
#else
#define kSkipsBarriers true
#endif

#if BITS == 64
typedef double Scalar;
#define kEpsilon DBL_EPSILON
WARPDICE_INLINE double power_of_two_within(double x) { return as_double(as_ulong(x) & 0x7ff0000000000000UL); }
#else
typedef float Scalar;
#define kEpsilon FLT_EPSILON
WARPDICE_INLINE float power_of_two_within(float x) { return as_float(as_uint(x) & 0x7f800000U); }
#endif
typedef Scalar Real;

typedef struct {
  const __global Scalar *lower, *diag, *upper, *rhs;
  __global Scalar* x;
  __global uchar* status;
  __global void* room;
} Arrays;

WARPDICE_INLINE Scalar not_a_number(void) { return NAN; }
WARPDICE_INLINE Real real(Scalar value) { return value; }
WARPDICE_INLINE Real fused(Real a, Real b, Real c) { return fma(a, b, c); }
WARPDICE_INLINE Real quick_reciprocal(Real x) { return 1 / x; }
WARPDICE_INLINE Real magnitude(Real x) { return fabs(x); }
WARPDICE_INLINE Real unless_over(Real value, Real size, Real limit) { return size <= limit ? value : not_a_number(); }
WARPDICE_INLINE Real unless_negligible(Real ratio) { return ratio; }

enum { kPartRows = PIVOTS ? kPivotedRows : kPlainRows };

#if PIVOTS
#include "portable/pivoted.inc"
#else
#include "portable/plain.inc"
#endif
#include "portable/tree.inc"

// clang-format off
#define PARAMETERS struct Task task, ARRAY(lower), ARRAY(diag), ARRAY(upper), ARRAY(rhs), ARRAY(x), ARRAY(status), \
                   ARRAY(room), ARRAY(faults), struct Fault fault
#define ARRAYS {POINTER(Scalar, lower), POINTER(Scalar, diag), POINTER(Scalar, upper), POINTER(Scalar, rhs), \
                POINTER(Scalar, x), POINTER(uchar, status), POINTER(void, room)}
// clang-format on

__kernel void of_rows(PARAMETERS) {
  __local union Slot slots[MOST_ITEMS + kSpareSlots];
  __local uint vote;
  const struct Shared shared = {slots, &vote};
  const Arrays arrays = ARRAYS;
  const uint group = turn_of_group(&task);
  if (have_work(&task, &arrays, group, group, shared)) {
    tree_of_rows(&task, &arrays, group, false, shared);
  }
}

__kernel void of_runs(PARAMETERS) {
  __local union Slot slots[MOST_ITEMS];
  const struct Shared shared = {slots, 0};
  const Arrays arrays = ARRAYS;
  tree_of_runs(&task, &arrays, turn_of_group(&task), shared);
}

__kernel void of_jobs(PARAMETERS) {
  const Arrays arrays = ARRAYS;
  const ulong job = number_in_launch();
  if (job >= task.jobs.count) {
    return;
  }
  const struct Place place = place_of(&task.jobs, job);
  fault.flags = finish(&task.jobs, &arrays, place, task.wanted, POINTER(struct Carried, room) + job, task.jobs.count);
  fault.index = place.status;
  if (fault.flags > kPivoted && faults_memory != 0) {
    report(POINTER(struct FaultSlot, faults), fault, false);
  }
}
