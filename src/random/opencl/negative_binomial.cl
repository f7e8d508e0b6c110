// The negative binomial, with a work-item for each value.
#include "draws.cl"
#include "operands.cl"

__kernel void fill(DRAW_PARAMETERS, OPERAND_PARAMETERS) {
  const struct Draws draws = DRAWS;
  const struct Operands operands = OPERANDS;
  const ulong place = number_in_launch();
  if (place >= draws.count) {
    return;
  }
  const struct Parameters parameters = parameters_of(&operands, place);
  if (negative_binomial_valid(parameters)) {
    store_whole(draws, place, (ulong)WARPDICE_OWN(negative_binomial_draw)(parameters, generator_of(draws, place)));
  } else {
    store_whole(draws, place, ~0UL);
    report_element(&operands, place);
  }
}
