// An evenly spaced grid for the local-volatility PDE, as FinPar lays it out. Users' own grids are such too.
#pragma once

#include <cstdint>

#include "pricing/checks.hpp"
#include "warpdice/pricing.hpp"

namespace warpdice::pricing {

inline constexpr std::size_t kMaxMeshPoints = std::size_t{1} << 20;
inline constexpr std::size_t kMaxCells = std::size_t{1} << 26;
inline constexpr std::size_t kMaxStrikes = std::size_t{1} << 20;

struct Mesh {
  LocalVolatility model;
  /// Points in x and in y, and steps in time.
  std::uint32_t columns, rows, steps;
  /// Of the spot.
  std::uint32_t spot_column;
  double dx;

  [[nodiscard]] std::uint32_t spot_row() const { return rows / 2; }
  [[nodiscard]] double x(std::uint32_t column) const;
  [[nodiscard]] double y(std::uint32_t row) const;
  [[nodiscard]] double dy() const;
  [[nodiscard]] double time(std::uint32_t step) const { return model.maturity * step / steps; }
};

void check_model(const LocalVolatility& model, Sign maturity_sign);

/// x starts just above 0. Checks its arguments.
Mesh finpar_mesh(const LocalVolatility& model, const Grid& grid);

/// The same, but that it starts higher if the spot would be past its middle.
Mesh mesh_of(const LocalVolatility& model, const Grid& grid);

}  // namespace warpdice::pricing
