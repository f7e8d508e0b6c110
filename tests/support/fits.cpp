#include "fits.hpp"

namespace warpdice::testing {

statistics::ReferenceDistribution reference_of(Case what, bool single_precision) {
  if (what.id == kIntegers) {
    return statistics::integers_distribution(what.given[0], statistics::Wide{what.given[1]} - 1);
  }
  for (double& value : what.given) {
    value = single_precision ? static_cast<float>(value) : value;
  }
  return statistics::reference_of(what.id, std::span(what.given, parameter_count(what.id)), single_precision);
}

}  // namespace warpdice::testing
