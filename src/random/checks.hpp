// From a distribution as the user gave it to a checked request, with a clear error for what is wrong.
//
// Everything is checked but the elements of arrays, which the back ends check as they read them.
// A request's draws have their output and count; the rest is for the caller to fill in.
#pragma once

#include <string_view>

#include "random/request.hpp"
#include "warpdice/distributions.hpp"
#include "warpdice/integer_span.hpp"

namespace warpdice::random {

struct Checked {
  std::string_view operation;
  Request request;
};

template <class Real>
Checked checked(Span<Real> out, const RealDistribution& distribution);

Checked checked(const IntegerSpan& out, const IntegerDistribution& distribution);

}  // namespace warpdice::random
