#include "pricing/pde/mesh.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/checks.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

/// The spot's column is at most `last_column`.
Mesh checked_mesh(const LocalVolatility& model, const Grid& grid, std::size_t last_column) {
  check_model(model, Sign::positive);
  check_count("grid.x", grid.x, 3, kMaxMeshPoints);
  check_count("grid.y", grid.y, 1, kMaxMeshPoints);
  check_count("grid.times", grid.times, 2, kMaxMeshPoints);
  check_count("grid.x times grid.y", grid.x * grid.y, 1, kMaxCells);
  const double width = grid.width.value_or(20 * model.alpha * model.spot * std::sqrt(model.maturity));
  check_number("grid.width", width, Sign::positive);
  const double dx = width / static_cast<double>(grid.x);
  return {.model = model,
          .columns = static_cast<std::uint32_t>(grid.x),
          .rows = static_cast<std::uint32_t>(grid.y),
          .steps = static_cast<std::uint32_t>(grid.times - 1),
          .spot_column = static_cast<std::uint32_t>(std::min(model.spot / dx, static_cast<double>(last_column))),
          .dx = dx};
}

}  // namespace

void check_model(const LocalVolatility& model, Sign maturity_sign) {
  check_number("spot", model.spot, Sign::positive);
  check_number("maturity", model.maturity, maturity_sign);
  check_number("alpha", model.alpha, Sign::positive);
  check_number("nu", model.nu, Sign::not_negative);
  if (std::isnan(model.beta) || model.beta < 0 || model.beta > 2) {
    fail("price: beta must be from 0 to 2, got {}", model.beta);
  }
}

double Mesh::x(std::uint32_t column) const { return model.spot + (static_cast<double>(column) - spot_column) * dx; }
double Mesh::y(std::uint32_t row) const {
  return std::log(model.alpha) + (static_cast<double>(row) - spot_row()) * dy();
}
double Mesh::dy() const { return 10 * model.nu * std::sqrt(model.maturity) / rows; }

Mesh finpar_mesh(const LocalVolatility& model, const Grid& grid) {
  const Mesh mesh = checked_mesh(model, grid, grid.x);
  if (mesh.spot_column == mesh.columns) {
    fail("price: the spot lies past FinPar's grid, for which alpha * sqrt(maturity) must be above 0.05, got {}",
         model.alpha * std::sqrt(model.maturity));
  }
  return mesh;
}

Mesh mesh_of(const LocalVolatility& model, const Grid& grid) {
  const Mesh mesh = checked_mesh(model, grid, grid.x / 2);
  if (mesh.spot_column == 0) {
    fail(
        "price: a step of the grid must be at most the spot, {}, got {}; raise grid.x, lower grid.width, or leave the "
        "grid out",
        model.spot, mesh.dx);
  }
  return mesh;
}

}  // namespace warpdice::pricing
