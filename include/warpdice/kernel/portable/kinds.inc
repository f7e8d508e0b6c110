// The ids of the draws that have no file in distributions/. An id is hashed into the keys, so it never changes.

// clang-format off
WARPDICE_KIND(integers, 17)
WARPDICE_KIND(categorical, 19)
WARPDICE_KIND(permutation, 20)
WARPDICE_KIND(dirichlet, 21)
WARPDICE_KIND(multivariate_normal, 22)
WARPDICE_KIND(sobol, 23)
WARPDICE_KIND(strings, 24)
WARPDICE_KIND(paths, 25)
WARPDICE_KIND(multinomial, 26)
WARPDICE_KIND(multivariate_hypergeometric, 27)
WARPDICE_KIND(row_categorical, 100)
WARPDICE_KIND(dropout, 101)
WARPDICE_KIND(stochastic_round, 102)
WARPDICE_KIND(shuffle, 103)
WARPDICE_KIND(key, 200)
WARPDICE_KIND(mwc, 201)
// clang-format on
