// A sampler's parameters: numbers, or arrays of any type. The first PARAMETERS of them may be arrays.

/// As elements.cpp has it. A number has the bits of an Input, and a fault the numbers as they were given.
struct OperandNumbers {
  struct Fault fault;
  ulong number[4];
  ulong stride[4], place_stride;
  long type_min, type_max;
  uchar dtype[4], is_reciprocal[4], out_dtype;
};

struct Operands {
  struct OperandNumbers numbers;
  const __global uchar* array[4];
  __global struct FaultSlot* faults;
};

// clang-format off
#define OPERAND_PARAMETERS struct OperandNumbers operand_numbers, ARRAY(first), ARRAY(second), ARRAY(third), ARRAY(fourth), ARRAY(faults)
#define OPERANDS {operand_numbers, {POINTER(uchar, first), POINTER(uchar, second), POINTER(uchar, third), POINTER(uchar, fourth)}, \
                  POINTER(struct FaultSlot, faults)}

#if !defined(WARPDICE_BITS)
typedef long Input;
#define LOAD load_i64
#define INPUT_OF_BITS(bits) as_long(bits)
#define BITS_OF_INPUT(input) as_ulong(input)
#define INPUT_IS_F32 false
#else
typedef Real Input;
#if WARPDICE_BITS == 32
#define LOAD load_f32
#else
#define LOAD load_f64
#endif
#define INPUT_OF_BITS(bits) as_real((Word)(bits))
#define BITS_OF_INPUT(input) as_word(input)
#define INPUT_IS_F32 (WARPDICE_BITS == 32)
#endif
// clang-format on

/// The rows of a layout, as operands.hpp has them.
enum { kOut, kIndex, kPlace, kSeeds, kStreams, kOffsets, kFirstParameter };

/// The offsets of an element of a layout that has one axis.
WARPDICE_INLINE struct Offsets offsets_along(const struct Operands* operands, ulong element) {
  struct Offsets at = {{0}};
  at.of[kPlace] = element * operands->numbers.place_stride;
  WARPDICE_UNROLL
  for (uint k = 0; k < 4; ++k) {
    at.of[kFirstParameter + k] = element * operands->numbers.stride[k];
  }
  return at;
}

WARPDICE_INLINE bool is_array(const struct Operands* operands, uint k) {
  return k < PARAMETERS && operands->array[k] != 0;
}

WARPDICE_INLINE Input given_at(const struct Operands* operands, uint k, struct Offsets at) {
  return is_array(operands, k) ? LOAD(operands->array[k], operands->numbers.dtype[k], at.of[kFirstParameter + k])
                               : INPUT_OF_BITS(operands->numbers.number[k]);
}

WARPDICE_INLINE void report_element(const struct Operands* operands, struct Offsets at) {
  struct Fault fault = operands->numbers.fault;
  fault.index += at.of[kPlace];
  WARPDICE_UNROLL
  for (uint k = 0; k < 4; ++k) {
#if defined(WARPDICE_BITS)
    fault.values[k] = is_array(operands, k) ? BITS_OF_INPUT(given_at(operands, k, at)) : fault.values[k];
#else
    fault.values[k] = BITS_OF_INPUT(given_at(operands, k, at));
#endif
  }
  report(operands->faults, fault, INPUT_IS_F32);
}

#if defined(WARPDICE_BITS)

WARPDICE_INLINE Real parameter_at(const struct Operands* operands, uint k, struct Offsets at) {
  const Real given = given_at(operands, k, at);
  return k < PARAMETERS && operands->numbers.is_reciprocal[k] ? div(real(1), given) : given;
}

WARPDICE_INLINE Parameters parameters_at(const struct Operands* operands, struct Offsets at) {
  return parameters_from(parameter_at(operands, 0, at), parameter_at(operands, 1, at), parameter_at(operands, 2, at),
                         parameter_at(operands, 3, at));
}

WARPDICE_INLINE bool takes_parameters(const struct Operands* operands, Parameters parameters) {
#if IS_INTEGER && !IS_PICK
  if (operands->numbers.out_dtype == kI32 && !NAMED(DISTRIBUTION, fits_i32)(parameters)) {
    return false;
  }
#endif
  return NAMED(DISTRIBUTION, valid)(parameters);
}

#endif
