// The likeliest paths on which an option pays, which are the best centres for sampling one that rarely does
// (Glasserman, Heidelberger and Shahabuddin 1999).
#pragma once

#include <vector>

#include "pricing/monte_carlo/tilt.hpp"

namespace warpdice::pricing {

struct DesignPoints {
  /// One for each distinct way to be paid that matters. There are none if payment is not rare, if it is out of reach,
  /// or if the job is too large to search.
  std::vector<Tilt> tilts;
  /// No paying path lies within 25 standard deviations, so the option is worth 0 to a hundred digits.
  bool is_out_of_reach = false;
};

/// For a completed option, under constant volatilities.
DesignPoints design_points_of(const Model& model, const Option& option);

}  // namespace warpdice::pricing
