// Proves that a pattern in open space has settled: it is made of periodic clusters, no two of which will ever meet.
#pragma once

#include "life/objects/catalogue.hpp"

namespace warpdice::life {

struct PlacedCluster {
  std::shared_ptr<const Cluster> cluster;
  Point corner;

  [[nodiscard]] const Orbit& orbit() const { return cluster->orbit(); }
  [[nodiscard]] bool moves() const { return orbit().displacement != Point{}; }
};

/// A settled pattern.
using Ash = std::vector<PlacedCluster>;

/// Patterns with more cells are not taken apart.
inline constexpr std::uint64_t kMaxAshCells = 1 << 22;

/// None unless the pattern has settled into clusters with periods of at most `max_period`. The cells are sorted as a
/// Pattern gives them.
std::optional<Ash> ash_of(std::span<const Cell> cells, Catalogue& catalogue, std::uint64_t max_period);

/// The cells after so many generations. For a time in the past, they are those that the clusters would have had alone.
std::vector<Cell> cells_after(const Ash& ash, std::int64_t generations);

bool have_one_velocity(const Orbit& a, const Orbit& b);

}  // namespace warpdice::life
