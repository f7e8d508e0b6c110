// A finished plan.
#pragma once

#include "plan/layout.hpp"
#include "warpdice/plan/planner.hpp"

namespace warpdice::plan {
namespace detail {

struct Planned {
  Listing listing;
  Layout layout;
  Bytes lower_bound_bytes = 0;
  Bytes written_order_bytes = 0;
  Bytes unplanned_bytes = 0;

  [[nodiscard]] Bytes offset_of(Index array) const {
    return layout.places[listing.root_of(array).storage].offset + listing.arrays[array].range.start;
  }
};

}  // namespace detail

/// Runs the passes, and checks their result.
detail::Planned planned(const Listing& listing, const PlanOptions& options);

}  // namespace warpdice::plan
