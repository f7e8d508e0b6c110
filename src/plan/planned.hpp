// A finished plan.
#pragma once

#include "plan/passes/body.hpp"
#include "warpdice/plan/planner.hpp"

namespace warpdice::plan {

struct Layout {
  struct Place {
    Bytes offset;
    std::int64_t lower, upper;
  };

  Schedule schedule;
  std::vector<Index> removed;
  /// The place of each storage.
  std::vector<Place> places;
  Bytes bytes = 0;
  Bytes alignment = 1;
};

/// Without an effort to pack them with, the storages lie end to end.
Layout layout_of(const Listing& listing, const Usage& usage, Schedule schedule, Effort* packing);

/// Returns what is wrong with the layout, or an empty string.
std::string fault_of(const Listing& listing, const Layout& layout);

namespace detail {

struct Planned {
  Listing listing;
  Layout layout;
  Bytes written_order_bytes = 0;
  Bytes unplanned_bytes = 0;

  [[nodiscard]] Bytes offset_of(Index array) const {
    return layout.places[listing.root_of(array).storage].offset + listing.arrays[array].range.start;
  }
};

}  // namespace detail
}  // namespace warpdice::plan
