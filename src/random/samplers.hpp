// The samplers that fill single values, by name only. Each distribution is compiled in files of its own, so the code
// that chooses among them must not include any.
#pragma once

#include "random/generated/samplers.hpp"

/// SamplerInfo::number counts in this order.
#define WARPDICE_FOR_ALL_SAMPLERS(X) \
  X(WordsSampler) X(IntegersSampler) X(CategoricalSampler) WARPDICE_FOR_EACH_SAMPLER(X)

namespace warpdice::detail {

#define WARPDICE_DECLARE(Sampler) struct Sampler;
WARPDICE_FOR_ALL_SAMPLERS(WARPDICE_DECLARE)
#undef WARPDICE_DECLARE

}  // namespace warpdice::detail

namespace warpdice::random {

/// Chooses an overload for a sampler whose type need not be complete.
template <class Sampler>
struct Tag {};

enum SamplerNumber : unsigned char {
#define WARPDICE_NUMBER(Sampler) k##Sampler,
  WARPDICE_FOR_ALL_SAMPLERS(WARPDICE_NUMBER)
#undef WARPDICE_NUMBER
};

#define WARPDICE_NUMBER(Sampler) \
  constexpr SamplerNumber number_of(Tag<detail::Sampler>) { return k##Sampler; }
WARPDICE_FOR_ALL_SAMPLERS(WARPDICE_NUMBER)
#undef WARPDICE_NUMBER

/// Returns visit(Tag<Sampler>{}) for the sampler of that number.
template <class Visitor>
auto with_sampler(SamplerNumber number, const Visitor& visit) {
  switch (number) {
#define WARPDICE_CASE(Sampler) \
  case k##Sampler:             \
    return visit(Tag<detail::Sampler>{});
    WARPDICE_FOR_ALL_SAMPLERS(WARPDICE_CASE)
#undef WARPDICE_CASE
  }
  __builtin_unreachable();
}

}  // namespace warpdice::random
