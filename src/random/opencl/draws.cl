// What the kernels of all fills share.

// clang-format off
#include "warpdice/kernel/opencl/base.cl"
#include "runtime/dialect.inc"
#include "runtime/opencl/elements.cl"
#include "runtime/opencl/faults.cl"
#if defined(WARPDICE_BITS)
#include "warpdice/kernel/opencl/precision.cl"
#endif
// clang-format on

/// As launch.hpp has it.
struct Numbers {
  ulong count, seed, stream, offset;
  uint quarter, width;
};

struct Draws {
  __global uchar* out;
  ulong count, seed, stream, offset;
  uint quarter, width;
};

/// Every kernel's first parameters, and what it makes of them.
#define DRAW_PARAMETERS struct Numbers numbers, ARRAY(out), ARRAY(device_offset)
#define DRAWS draws_of(numbers, POINTER(uchar, out), POINTER(const ulong, device_offset))

WARPDICE_INLINE struct Draws draws_of(struct Numbers numbers, __global uchar* out,
                                      const __global ulong* device_offset) {
  const ulong offset = numbers.offset + (device_offset != 0 ? *device_offset : 0);
  const struct Draws draws = {out, numbers.count, numbers.seed, numbers.stream, offset, numbers.quarter, numbers.width};
  return draws;
}

WARPDICE_INLINE wd_generator generator_of(struct Draws draws, ulong place) {
  return wd_generator_at(draws.seed, draws.stream, draws.offset + place);
}

WARPDICE_INLINE void store_integer(struct Draws draws, ulong place, ulong value) {
  if (draws.width == 8) {
    ((__global ulong*)draws.out)[place] = value;
  } else if (draws.width == 4) {
    ((__global uint*)draws.out)[place] = value;
  } else if (draws.width == 2) {
    ((__global ushort*)draws.out)[place] = value;
  } else {
    draws.out[place] = value;
  }
}

#if defined(IS_WIDE) && IS_WIDE
#define RESULT_OF(value) from_wide(value)
#else
#define RESULT_OF(value) (value)
#endif

// Names a role of a sampler, whose own name is a macro.
#define PASTED(name, role) name##_##role
#define NAMED(name, role) PASTED(name, role)
#define OWN_PASTED(name, role) WARPDICE_OWN(name##_##role)
#define OWN_NAMED(name, role) OWN_PASTED(name, role)
