// Removes a copy by having its source built in the place of its target ("short-circuiting": Munksgaard, Henriksen,
// Sadayappan and Oancea 2022).
#pragma once

#include <functional>

#include "plan/passes/aliases.hpp"

namespace warpdice::plan {

/// A program's use of memory, once some of its copies have been removed.
struct Usage {
  struct Location {
    Index storage;
    Bytes shift;
  };

  Touches touches;
  std::vector<Storage> storages;
  /// For each storage, the storage that it lies in. That is itself, unless it is built in the target of a removed copy.
  std::vector<Location> locations;
  /// For each step, whether it is a removed copy.
  std::vector<bool> is_removed;

  [[nodiscard]] std::vector<Index> removed() const;

  /// For each storage, whether the step touches it.
  [[nodiscard]] std::vector<bool> touched_by(Index step) const;

  /// Lays the storages end to end, those that are never touched too. Returns their offsets and the end.
  [[nodiscard]] std::pair<std::vector<Bytes>, Bytes> end_to_end() const;
};

/// Returns the usage of the program as written, with all its copies. The hints are those of `may_overwrite`.
Usage usage_of(const Listing& listing, bool with_hints);

/// Says whether to remove a copy that is safe to remove. It is `harmless` if, in the written order, that makes nothing
/// larger live any sooner.
using CopyChoice = std::function<bool(Index copy, bool is_harmless)>;

Usage without_copies(const Listing& listing, const Usage& written, const CopyChoice& wants);

}  // namespace warpdice::plan
