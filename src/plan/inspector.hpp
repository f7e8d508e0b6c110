// The checking mode: runs a statement with poison in all that it did not declare.
#pragma once

#include <functional>

#include "plan/listing.hpp"

namespace warpdice::plan {

class Inspector {
 public:
  /// Reads the arena as it is. `range_of` says where an array lies at the time of asking.
  Inspector(const Listing& listing, Span<std::byte> arena, std::function<Range(Index)> range_of);

  void watch(Index step, const std::function<void()>& action);

  /// Leaves the arena as a plain run would.
  void finish();

 private:
  void check_untouched(Index step);
  void check_results(Index step) const;

  const Listing& listing_;
  Span<std::byte> arena_;
  std::function<Range(Index)> range_of_;
  /// The true contents, what the statement was given, and what it left.
  std::vector<std::byte> truth_, before_, after_;
  /// For each root: whether anything reads it.
  std::vector<bool> matters_;
};

}  // namespace warpdice::plan
