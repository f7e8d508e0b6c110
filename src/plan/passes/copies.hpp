// Removes a copy by having its source built in the place of its target ("short-circuiting": Munksgaard, Henriksen,
// Sadayappan and Oancea 2022).
#pragma once

#include <functional>

#include "plan/passes/aliases.hpp"

namespace warpdice::plan {

/// A program's use of memory, less some copies.
struct Usage {
  struct Alias {
    Index storage;
    Bytes shift;
  };

  Touches touches;
  std::vector<Storage> storages;
  /// For each storage: the one that it lies in, which is itself as a rule.
  std::vector<Alias> merged_into;
  /// For each step.
  std::vector<bool> is_removed;

  [[nodiscard]] std::vector<Index> removed() const;
};

/// With all its copies.
Usage usage_of(const Listing& listing);

/// Says whether to remove a copy that is safe to remove. It is `harmless` if, in the written order, that makes nothing
/// larger live any sooner.
using CopyChoice = std::function<bool(Index copy, bool is_harmless)>;

Usage without_copies(const Listing& listing, const Usage& written, const CopyChoice& wants);

}  // namespace warpdice::plan
