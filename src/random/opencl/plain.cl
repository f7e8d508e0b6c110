// Any fill of single values, with a work-item for each. It draws from DISTRIBUTION, unless one of IS_WORDS, IS_INTEGERS
// and IS_CATEGORICAL is defined.
#include "draws.cl"
#include "operands.cl"

/// As operands.hpp has it.
struct SupportRule {
  struct Support fixed;
  int low_from, high_from;
};

WARPDICE_INLINE ulong key_at(const __global ulong* keys, ulong offset, ulong otherwise) {
  return keys != 0 ? keys[(long)offset] : otherwise;
}

struct Drawn {
  /// As the output stores them.
  ulong bits;
  bool valid;
};

#if defined(DISTRIBUTION)

WARPDICE_INLINE struct Drawn draw(const struct Operands* operands, struct Offsets at, wd_generator place,
                                  struct SupportRule rule) {
  const Parameters parameters = parameters_at(operands, at);
  struct Drawn drawn = {~0UL, takes_parameters(operands, parameters)};
  const Real value = drawn.valid ? OWN_NAMED(DISTRIBUTION, draw)(parameters, place) : not_a_number();
#if IS_INTEGER
  drawn.bits = drawn.valid ? (ulong)RESULT_OF(value) : ~0UL;
#else
  drawn.bits = as_word(value);
#endif
#if WARPDICE_BITS == 32
  const uint dtype = operands->numbers.out_dtype;
  if (is_half(dtype)) {
    WARPDICE_UNROLL
    for (int k = 0; k < PARAMETERS; ++k) {
      rule.fixed.low = k == rule.low_from ? given_at(operands, k, at) : rule.fixed.low;
      rule.fixed.high = k == rule.high_from ? given_at(operands, k, at) : rule.fixed.high;
    }
    drawn.valid = drawn.valid && half_covers(dtype, rule.fixed);
    drawn.bits = to_half_within(drawn.valid ? value : not_a_number(), dtype, rule.fixed);
  }
#endif
  return drawn;
}

#endif

__kernel void fill(DRAW_PARAMETERS, OPERAND_PARAMETERS, struct Layout layout, struct SupportRule support, ARRAY(seeds),
                   ARRAY(streams), ARRAY(offsets), struct IntegersSetup range, ARRAY(columns), uint categories) {
  const struct Draws draws = DRAWS;
  const struct Operands operands = OPERANDS;
  if (number_in_launch() >= draws.count) {
    return;
  }
  const struct Offsets at = locate(&layout, 0, number_in_launch());
  const wd_generator place =
      wd_generator_at(key_at(POINTER(ulong, seeds), at.of[kSeeds], draws.seed),
                      key_at(POINTER(ulong, streams), at.of[kStreams], draws.stream),
                      draws.offset + at.of[kIndex] + key_at(POINTER(ulong, offsets), at.of[kOffsets], 0));
  struct Drawn drawn = {~0UL, true};
#if defined(IS_WORDS)
  drawn.bits = word_of(philox_block(seed_key(place.seed), place.stream, place.offset / 4), place.offset % 4);
#elif defined(IS_CATEGORICAL)
  const struct AliasTable table = {POINTER(struct AliasColumn, columns), categories};
  drawn.bits = categorical_attempt(table, pick_word(wd_kind_categorical, place, 0)).value;
#elif defined(IS_INTEGERS)
#if HAS_ARRAYS
  const long low = given_at(&operands, 0, at);
  const long high = given_at(&operands, 1, at);
  const bool endpoint = given_at(&operands, 2, at) != 0;
  range = integers_setup(low, high, endpoint);
  drawn.valid = integers_valid(low, high, endpoint, operands.numbers.type_min, operands.numbers.type_max);
#endif
  drawn.bits = drawn.valid ? draw_integer(range, place) : ~0UL;
#else
  drawn = draw(&operands, at, place, support);
#endif
  store_bits(draws.out, operands.numbers.out_dtype, at.of[kOut], drawn.bits);
  if (!drawn.valid) {
    report_element(&operands, at);
  }
}
