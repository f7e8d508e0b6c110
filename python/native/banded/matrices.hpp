// Brings the diagonals of a batch, each with its own shape, type and strides, into the one layout that the solver
// takes.
#pragma once

#include <optional>
#include <vector>

#include "arrays.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::python::banded {

/// The input with as many axes as `shape`, and with the length 1 and the stride 0 wherever it is constant. It may be
/// `omitted` elements short along `axis`. There is no result if it does not broadcast.
std::optional<Array> aligned(const Array& input, const Extents& shape, std::size_t axis, std::int64_t omitted = 0);

/// The same, but it throws.
Array aligned_or_fail(const Array& input, const Extents& shape, std::size_t axis, std::int64_t omitted = 0);

/// The elements that a diagonal may omit.
std::int64_t unused_elements(std::size_t place, std::size_t width, bool periodic);

class Diagonals {
 public:
  /// Aligns them with `shape`, and brings them to the device of `staging`.
  Diagonals(Staging& staging, std::span<const Array> given, bool periodic, const Extents& shape, std::size_t axis,
            DType part);

  /// Gives them the same strides, with as few copies as it can. Copies have their axes in the order of `like`.
  void share_strides(const Extents& like);

  /// Makes them contiguous, in row-major order.
  void make_contiguous() { set_strides(dense_strides(shape_)); }

  [[nodiscard]] EntryType type() const { return type_; }
  /// It has the length 1 along the axes on which all are constant.
  [[nodiscard]] const Extents& shape() const { return shape_; }
  [[nodiscard]] const Extents& strides() const { return arrays_[arrays_.size() / 2].strides; }
  [[nodiscard]] const std::vector<Array>& arrays() const { return arrays_; }

  /// Calls `visit` with Matrices or PentadiagonalMatrices, once the strides are shared.
  template <class Visitor>
  void with_matrices(const tridiagonal::Layout& layout, const Visitor& visit) const {
    with_entry(type_, [&]<class T>(T) {
      const auto band = [&](std::size_t place) {
        return arrays_[place].template first<const T>(is_one_number(place) ? 1 : layout.extent());
      };
      if (arrays_.size() == 3) {
        visit(tridiagonal::Matrices<T>{band(0), band(1), band(2), layout, periodic_, constant_off_diagonals_});
      } else {
        visit(tridiagonal::PentadiagonalMatrices<T>{band(0), band(1), band(2), band(3), band(4), layout, periodic_,
                                                    constant_off_diagonals_});
      }
    });
  }

 private:
  [[nodiscard]] bool is_one_number(std::size_t place) const {
    return constant_off_diagonals_ && place != arrays_.size() / 2;
  }

  /// Copies those that lack these strides, or the type.
  void set_strides(const Extents& strides);
  void replace(std::size_t place, const Extents& shape, const Extents& strides);

  Staging& staging_;
  std::vector<Array> arrays_;
  bool periodic_;
  std::size_t axis_;
  EntryType type_;
  Extents shape_;
  bool constant_off_diagonals_ = true;
};

}  // namespace warpdice::python::banded
