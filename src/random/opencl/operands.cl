// A sampler's parameters: numbers, or arrays with an element for each value.

struct OperandNumbers {
  struct Fault fault;
  Real scalar[4];
  uchar element[4], transform[4];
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
// clang-format on

WARPDICE_INLINE Real element_of(const struct Operands* operands, uint k, ulong place) {
  const __global uchar* const array = operands->array[k];
  if (k >= PARAMETERS || array == 0) {
    return operands->numbers.scalar[k];
  }
#if IS_WHOLE
  switch (operands->numbers.element[k]) {
    case kF32:
      return ((const __global float*)array)[place];
    case kI32:
      return ((const __global int*)array)[place];
    case kI64:
      return convert_double_rte(((const __global long*)array)[place]);
  }
#endif
  return ((const __global Real*)array)[place];
}

WARPDICE_INLINE Real parameter_of(const struct Operands* operands, uint k, ulong place) {
  const Real given = element_of(operands, k, place);
  const uint transform = TAKES_TRANSFORMS && k < PARAMETERS ? operands->numbers.transform[k] : kAsGiven;
  return transform == kAsGiven ? given : transform == kReciprocal ? div(real(1), given) : chisquare_shape(given);
}

WARPDICE_INLINE struct Parameters parameters_of(const struct Operands* operands, ulong place) {
  return parameters_from(parameter_of(operands, 0, place), parameter_of(operands, 1, place),
                         parameter_of(operands, 2, place), parameter_of(operands, 3, place));
}

WARPDICE_INLINE void report_element(const struct Operands* operands, ulong place) {
  struct Fault fault = operands->numbers.fault;
  fault.index = place;
  WARPDICE_UNROLL
  for (uint k = 0; k < 4; ++k) {
    fault.values[k] = as_word(element_of(operands, k, place));
  }
  report(operands->faults, fault, WARPDICE_BITS == 32);
}
