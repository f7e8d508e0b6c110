// Finding, loading and storing the elements of strided arrays, in the subset that C++, CUDA and OpenCL C share.
// Whoever includes this supplies float_bits() and float_of_bits(), and WARPDICE_HAS_F64 where double exists.

/// The values of DType.
enum { kF16, kBf16, kF32, kF64, kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64, kBool };

WARPDICE_INLINE bool is_half(uint32_t dtype) { return dtype == kF16 || dtype == kBf16; }

WARPDICE_INLINE float from_half(uint32_t half_bits, uint32_t dtype) {
  if (dtype == kBf16) {
    return float_of_bits(half_bits << 16);
  }
  const uint32_t size = half_bits & 0x7fffU;
  const uint32_t bits =
      size < 0x400U ? float_bits((float)size * 0x1p-24F) : (size << 13) + (size < 0x7c00U ? 0x38000000U : 0x70000000U);
  return float_of_bits(bits | ((half_bits & 0x8000U) << 16));
}

/// Rounds to nearest, with ties to even.
WARPDICE_INLINE uint32_t to_half(float value, uint32_t dtype) {
  const uint32_t sign = (float_bits(value) >> 16) & 0x8000U;
  const uint32_t size = float_bits(value) & 0x7fffffffU;
  if (size > 0x7f800000U) {
    return dtype == kBf16 ? 0x7fc0U : 0x7e00U;
  }
  if (dtype == kBf16) {
    return sign | ((size + 0x7fffU + ((size >> 16) & 1U)) >> 16);
  }
  if (size < 0x38800000U) {
    // The last digit of a sum with 0.5 is worth the least subnormal f16, so the addition does the rounding.
    return sign | (float_bits(float_of_bits(size) + 0.5F) - 0x3f000000U);
  }
  return sign | (size >= 0x477ff000U ? 0x7c00U : (size - 0x38000000U + 0xfffU + ((size >> 13) & 1U)) >> 13);
}

/// The neighbouring half-precision number, above or below.
WARPDICE_INLINE uint32_t next_half(uint32_t half_bits, bool upwards) {
  if ((half_bits & 0x7fffU) == 0) {
    return upwards ? 1U : 0x8001U;
  }
  return (half_bits < 0x8000U) == upwards ? half_bits + 1 : half_bits - 1;
}

/// The flags of a Support. With kRoundsDown, each number stands for the interval up to the next, which keeps a uniform
/// distribution uniform.
enum { kIsBounded = 1, kOpenLow = 2, kOpenHigh = 4, kRoundsDown = 8 };

/// The interval that values must stay in when they are rounded to half precision.
struct Support {
  float low, high;
  uint32_t flags;
};

WARPDICE_INLINE bool is_below(float value, struct Support support) {
  return (support.flags & kOpenLow) != 0 ? value <= support.low : value < support.low;
}

WARPDICE_INLINE bool is_above(float value, struct Support support) {
  return (support.flags & kOpenHigh) != 0 ? value >= support.high : value > support.high;
}

/// A value inside the support stays inside. One that is too large for the type becomes infinite, as in IEEE 754.
WARPDICE_INLINE uint32_t to_half_within(float value, uint32_t dtype, struct Support support) {
  uint32_t bits = to_half(value, dtype);
  if (support.flags == 0) {
    return bits;
  }
  if ((support.flags & kRoundsDown) != 0 && from_half(bits, dtype) > value) {
    bits = next_half(bits, false);
  }
  const float rounded = from_half(bits, dtype);
  if ((float_bits(rounded) & 0x7fffffffU) >= 0x7f800000U || is_below(value, support) || is_above(value, support)) {
    return bits;
  }
  return is_below(rounded, support)   ? next_half(bits, true)
         : is_above(rounded, support) ? next_half(bits, false)
                                      : bits;
}

/// Whether the type has a number inside the support, and, if values are rounded down, reaches both ends.
WARPDICE_INLINE bool half_covers(uint32_t dtype, struct Support support) {
  const uint32_t nearest = to_half(support.low, dtype);
  const float first =
      from_half(is_below(from_half(nearest, dtype), support) ? next_half(nearest, true) : nearest, dtype);
  const float largest = dtype == kF16 ? 65504.0F : 0x1.fep127F;
  const bool reaches_ends = support.low >= -largest && support.high <= largest;
  return !is_above(first, support) && ((support.flags & kRoundsDown) == 0 || reaches_ends);
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them
#if defined(WARPDICE_HAS_F64)
#define WARPDICE_LOAD_F64(T) case kF64: return (T)((const WARPDICE_GLOBAL double*)array)[at];
#else
#define WARPDICE_LOAD_F64(T)
#endif
#define WARPDICE_DEFINE_LOAD(name, T)                                                                  \
  WARPDICE_INLINE T name(const WARPDICE_GLOBAL void* array, uint32_t dtype, uint64_t offset) {         \
    const int64_t at = (int64_t)offset;                                                                \
    switch (dtype) {                                                                                   \
      case kF16:                                                                                       \
      case kBf16: return (T)from_half(((const WARPDICE_GLOBAL unsigned short*)array)[at], dtype);      \
      case kF32: return (T)((const WARPDICE_GLOBAL float*)array)[at];                                  \
      WARPDICE_LOAD_F64(T)                                                                             \
      case kI8: return (T)(int)((const WARPDICE_GLOBAL signed char*)array)[at];                        \
      case kI16: return (T)((const WARPDICE_GLOBAL short*)array)[at];                                  \
      case kI32: return (T)((const WARPDICE_GLOBAL int*)array)[at];                                    \
      case kI64: return (T)((const WARPDICE_GLOBAL int64_t*)array)[at];                                \
      case kU16: return (T)((const WARPDICE_GLOBAL unsigned short*)array)[at];                         \
      case kU32: return (T)((const WARPDICE_GLOBAL uint32_t*)array)[at];                               \
      case kU64: return (T)((const WARPDICE_GLOBAL uint64_t*)array)[at];                               \
      default: return (T)((const WARPDICE_GLOBAL unsigned char*)array)[at];                            \
    }                                                                                                  \
  }
WARPDICE_DEFINE_LOAD(load_f32, float)
WARPDICE_DEFINE_LOAD(load_i64, int64_t)
#if defined(WARPDICE_HAS_F64)
WARPDICE_DEFINE_LOAD(load_f64, double)
#endif
#undef WARPDICE_DEFINE_LOAD
#undef WARPDICE_LOAD_F64
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

/// Stores the low bytes of a value, as many as the type has.
WARPDICE_INLINE void store_bits(WARPDICE_GLOBAL void* array, uint32_t dtype, uint64_t offset, uint64_t bits) {
  const int64_t at = (int64_t)offset;
  if (dtype == kF64 || dtype == kI64 || dtype == kU64) {
    ((WARPDICE_GLOBAL uint64_t*)array)[at] = bits;
  } else if (dtype == kF32 || dtype == kI32 || dtype == kU32) {
    ((WARPDICE_GLOBAL uint32_t*)array)[at] = (uint32_t)bits;
  } else if (is_half(dtype) || dtype == kI16 || dtype == kU16) {
    ((WARPDICE_GLOBAL unsigned short*)array)[at] = (unsigned short)bits;
  } else {
    ((WARPDICE_GLOBAL unsigned char*)array)[at] = (unsigned char)bits;
  }
}

enum { kMaxAxes = 6, kMaxArrays = 10 };

/// The axes that several arrays share, the fastest first, with each array's strides. There is at least one axis.
/// Strides and offsets count elements, and wrap around where they are negative.
struct Layout {
  uint64_t rank;
  uint64_t size[kMaxAxes];
  uint64_t stride[kMaxArrays][kMaxAxes];
};

struct Offsets {
  uint64_t of[kMaxArrays];
};

/// Where an element is in each array. Elements are numbered through the axes from `first_axis` on.
WARPDICE_INLINE struct Offsets locate(const struct Layout* layout, uint32_t first_axis, uint64_t element) {
  struct Offsets offsets = {{0}};
  WARPDICE_LOOP_OVER_AXES
  for (uint32_t axis = first_axis; axis < kMaxAxes; ++axis) {
    if (axis >= layout->rank) {
      break;
    }
    const uint64_t rest = axis + 1 < layout->rank ? element / layout->size[axis] : 0;
    const uint64_t index = element - rest * layout->size[axis];
    WARPDICE_UNROLL
    for (uint32_t array = 0; array < kMaxArrays; ++array) {
      offsets.of[array] += index * layout->stride[array][axis];
    }
    element = rest;
  }
  return offsets;
}

/// A copy between two strided arrays. In the layout, array 0 is the target and array 1 the source.
struct Conversion {
  struct Layout layout;
  uint64_t count;
  struct Support support;
  uint32_t from_dtype, to_dtype;
};

WARPDICE_INLINE void convert_element(const struct Conversion* job, const WARPDICE_GLOBAL void* from,
                                     uint64_t from_offset, WARPDICE_GLOBAL void* to, uint64_t to_offset) {
  if (job->to_dtype == kF32 || is_half(job->to_dtype)) {
    const float value = load_f32(from, job->from_dtype, from_offset);
    store_bits(to, job->to_dtype, to_offset,
               job->to_dtype == kF32 ? float_bits(value) : to_half_within(value, job->to_dtype, job->support));
#if defined(WARPDICE_HAS_F64)
  } else if (job->to_dtype == kF64) {
    ((WARPDICE_GLOBAL double*)to)[(int64_t)to_offset] = load_f64(from, job->from_dtype, from_offset);
#endif
  } else {
    store_bits(to, job->to_dtype, to_offset, (uint64_t)load_i64(from, job->from_dtype, from_offset));
  }
}
