// The portable kernels as OpenCL C, for arrays of BITS bits. A program holds one family of methods: PLAIN, PIVOTED,
// or the compensated sweep with the given BAND.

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
typedef double Element;
WARPDICE_INLINE double element_epsilon(void) { return DBL_EPSILON; }
#else
typedef float Element;
WARPDICE_INLINE float element_epsilon(void) { return FLT_EPSILON; }
#endif

// On a device without f64, pivoting stays in f32, and reports more systems as ill-conditioned.
#if BITS == 64 || (!defined(PLAIN) && defined(cl_khr_fp64))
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

typedef struct {
  const __global Element *lower, *diag, *upper, *rhs;
  __global Element* x;
  __global uchar* status;
  __global void* workspace;
} Arrays;

WARPDICE_INLINE Scalar not_a_number(void) { return NAN; }
WARPDICE_INLINE Real real(Scalar value) { return value; }
WARPDICE_INLINE Real fused(Real a, Real b, Real c) { return fma(a, b, c); }
WARPDICE_INLINE Real quick_reciprocal(Real x) { return 1 / x; }
WARPDICE_INLINE Real magnitude(Real x) { return fabs(x); }
WARPDICE_INLINE Real larger_size(Real a, Real b) { return fmax(fabs(a), fabs(b)); }
WARPDICE_INLINE Real unless_over(Real value, Real size, Real limit) { return size <= limit ? value : not_a_number(); }
WARPDICE_INLINE Real unless_negligible(Real ratio) { return ratio; }
WARPDICE_INLINE void allow_interrupt_at(uint64_t count) {}

#if defined(PLAIN)
enum { kPartRows = kPlainRows };
#include "portable/plain.inc"
#include "portable/thomas_sweep.inc"
#include "portable/tree.inc"
#elif defined(PIVOTED)
enum { kPartRows = kPivotedRows };
#include "portable/pivoted.inc"
#include "portable/tree.inc"
#else
enum { kBand = BAND, kPartRows = BAND == 1 ? kOpenRows : kRingRows };
#define kKeepsPivots false
#include "portable/compensated.inc"
#endif

// clang-format off
#define PARAMETERS struct Task task, ARRAY(lower), ARRAY(diag), ARRAY(upper), ARRAY(rhs), ARRAY(x), ARRAY(status), \
                   ARRAY(workspace), ARRAY(faults), struct Fault fault
#define ARRAYS {POINTER(Element, lower), POINTER(Element, diag), POINTER(Element, upper), POINTER(Element, rhs), \
                POINTER(Element, x), POINTER(uchar, status), POINTER(void, workspace)}
// clang-format on

#if !defined(BAND)
__kernel void of_rows(PARAMETERS) {
  __local union SharedSlot slots[MAX_ITEMS + kSpareSlots];
  __local uint vote;
  const struct Shared shared = {slots, &vote};
  const Arrays arrays = ARRAYS;
  const uint group = turn_of_group(&task);
  if (have_work(&task, &arrays, group, group, shared)) {
    tree_of_rows(&task, &arrays, group, false, shared);
  }
}

__kernel void of_runs(PARAMETERS) {
  __local union SharedSlot slots[MAX_ITEMS];
  const struct Shared shared = {slots, 0};
  const Arrays arrays = ARRAYS;
  tree_of_runs(&task, &arrays, turn_of_group(&task), shared);
}
#endif

#if defined(PLAIN)
__kernel void thomas(PARAMETERS) {
  const Arrays arrays = ARRAYS;
  const ulong job = number_in_launch();
  if (job < task.jobs.count) {
    const struct Place place = place_of(&task.jobs, job);
    arrays.status[place.status] =
        thomas_sweep(&task.jobs, &arrays, place, POINTER(struct Pivot, workspace) + job, task.jobs.count);
  }
}
#endif

#if defined(BAND)
/// There may be fewer work-items than jobs, since each needs a workspace.
__kernel void finish_jobs(PARAMETERS) {
  const Arrays arrays = ARRAYS;
  const ulong items = min(group_count() * group_size(), task.jobs.count);
  if (task.wanted != kEveryJob && !has_unsolved(&task.jobs, &arrays, number_in_launch(), items)) {
    return;
  }
  __global Real* const checkpoints = POINTER(Real, workspace) + number_in_launch();
  for (ulong job = number_in_launch(); job < task.jobs.count; job += items) {
    const struct Sweep sweep = {&task.jobs,         &arrays, place_of(&task.jobs, job), checkpoints, items,
                                task.segment_parts, 0};
    fault.flags = finish(&sweep, task.wanted, task.may_pivot != 0);
    fault.index = sweep.place.status;
    if (fault.flags > kPivoted && faults_memory != 0) {
      report(POINTER(struct FaultSlot, faults), fault, false);
    }
  }
}
#endif
