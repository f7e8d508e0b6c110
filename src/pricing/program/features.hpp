// The numbers that a holder's decision to exercise may depend on.
#pragma once

#include <vector>

#include "pricing/program/writer.hpp"

namespace warpdice::pricing::program {

struct Features {
  /// The regression takes polynomials of these, the first of the highest degree, and only multiples of the others.
  std::vector<Value> main, minor;
};

/// It reads the graph of the amount that exercise pays, and the variables that the contract carries from date to date.
Features features_for(Writer& writer, Value amount);

}  // namespace warpdice::pricing::program
