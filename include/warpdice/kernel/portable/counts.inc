// The samplers of counts, in f64. Their `third` parameter is 1 if values must fit in 32 bits, and otherwise 0.

// clang-format off
#include "count_methods.inc"
#include "poisson.inc"
#include "binomial.inc"
#include "geometric.inc"
#include "negative_binomial.inc"
#include "bernoulli.inc"
// clang-format on
