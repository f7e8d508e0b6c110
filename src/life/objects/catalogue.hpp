// Remembers the orbits and the objects of the clusters of cells that have been seen under one rule.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "life/objects/cell_list.hpp"
#include "warpdice/life/object.hpp"

namespace warpdice::life {

/// A periodic cluster of cells, in one phase and orientation, with its box at the origin.
class Cluster {
 public:
  struct Part {
    /// Its displacement is that of the orientation in its code.
    Object object;
    /// Where it lies in the cluster.
    Box bounds;
    Point displacement;
  };

  explicit Cluster(Orbit orbit) : orbit_(std::move(orbit)) {}

  [[nodiscard]] const Orbit& orbit() const { return orbit_; }

  /// Separates and names its objects, at the first call. It is thread-safe.
  [[nodiscard]] const std::vector<Part>& parts(const ListStepper& stepper) const;

 private:
  Orbit orbit_;
  mutable std::mutex mutex_;
  mutable std::atomic<bool> has_parts_ = false;
  mutable std::vector<Part> parts_;
};

/// It is thread-safe, and its answers do not depend on what it has seen before.
class Catalogue {
 public:
  explicit Catalogue(const Rule& rule) : stepper_(rule) {}

  [[nodiscard]] const ListStepper& stepper() const { return stepper_; }

  /// Null unless the cells come back, in isolation, within so many generations. Their box must be at the origin.
  std::shared_ptr<const Cluster> find(const CellList& cells, std::uint64_t max_period);

 private:
  struct Hash {
    std::size_t operator()(const CellList& cells) const;
  };

  /// A few clusters make up most of a census, so all threads must be able to read one shard at once.
  struct Shard {
    std::shared_mutex mutex;
    std::unordered_map<CellList, std::shared_ptr<const Cluster>, Hash> clusters;
    std::size_t bytes = 0;
  };

  ListStepper stepper_;
  std::array<Shard, 61> shards_;
};

}  // namespace warpdice::life
