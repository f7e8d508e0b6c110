// Fits the axes of a batch, of which there may be many, to the three that the solver has.
#pragma once

#include <array>
#include <optional>

#include "warpdice/array_view.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::python::banded {

/// Says which axes of the solutions count the solver's systems, its groups and its right-hand sides. The matrices'
/// stride is 0 along those of the right-hand sides.
class Batch {
 public:
  /// One that reads both the matrices and the sides in place, if there is one. The rows lie along `axis`.
  static std::optional<Batch> in_place(const Extents& shape, std::size_t axis, const Extents& matrix_strides,
                                       const Extents& side_strides);

  /// One whose systems and groups are those of Layout::along for matrices of this shape, plus any axes that share them.
  /// It fits the sides' strides if it can.
  static Batch around(const Extents& shape, std::size_t axis, const Extents& matrix_shape, const Extents& side_strides);

  /// Whether a layout can describe an array with these strides.
  [[nodiscard]] bool fits(const Extents& strides) const;

  [[nodiscard]] tridiagonal::Layout layout(const Extents& strides) const;
  [[nodiscard]] tridiagonal::Sides sides(const Extents& strides) const;

  /// Dense strides that fit.
  [[nodiscard]] Extents fitting_strides() const;

  /// The shape of the statuses, which has the length 1 along the rows, and the strides in which the solver writes them.
  [[nodiscard]] Extents status_shape() const;
  [[nodiscard]] Extents status_strides() const;

 private:
  enum Role : std::uint8_t { kSystems, kGroups, kSides, kRoles };

  Batch(const Extents& shape, std::size_t axis) : shape_(shape), axis_(axis) {}

  [[nodiscard]] std::size_t count(Role role) const;
  [[nodiscard]] std::size_t stride(Role role, const Extents& strides) const;
  /// Adds the axes of all roles to `first`.
  [[nodiscard]] Extents order_after(Extents first) const;

  Extents shape_;
  std::size_t axis_;
  /// Each role's axes, the fastest first. None has the length 1.
  std::array<Extents, kRoles> axes_;
};

}  // namespace warpdice::python::banded
