// What the fills whose draws are rows share. Their drivers write contiguous rows in full precision, so any other output
// goes through a temporary.
#pragma once

#include <functional>

#include "random/backends.hpp"
#include "random/fill.hpp"
#include "random/output.hpp"
#include "runtime/arrays/temporary.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {

/// An array of one axis is cut into rows. Any other has them along its last axis already.
template <class Void>
BasicArrayView<Void> as_rows(std::string_view operation, const BasicArrayView<Void>& array, std::size_t dims) {
  const auto rows = static_cast<std::int64_t>(rows_of(operation, array.size(), dims));
  const auto length = static_cast<std::int64_t>(dims);
  if (array.rank() == 1) {
    const std::int64_t stride = array.strides()[0];
    return {array.device(), array.data(), array.dtype(), {rows, length}, {rows > 1 ? length * stride : 0, stride}};
  }
  if (array.rank() == 0 || array.shape()[array.rank() - 1] != length) {
    fail("{}: the output's last axis must have {} elements, got the shape {}", operation, dims,
         runtime::to_string(array.shape()));
  }
  return array;
}

/// With one more axis of length 1, so that an array with an element for each row broadcasts to the rows.
ConstArrayView as_column(const ConstArrayView& array);

class RowFill {
 public:
  /// `table` is the number of the table that the first row uses.
  using MakeRequest = std::function<Request(const Draws<void>& draws, std::uint64_t first_row, std::uint64_t table)>;

  RowFill(const FillCall& call, std::string_view operation, std::size_t dims);

  [[nodiscard]] const ArrayView& out() const { return out_; }

  /// The axes of the draws, which are all of the output's but the last.
  [[nodiscard]] const Extents& shape() const { return shape_; }

  /// For rows that use different tables: how the table's number changes along each axis of the draws.
  void set_table_strides(const Extents& strides) { axes_.set_strides(kFirstParameter, strides); }

  /// `cost` is about the multiplications that one value takes.
  void run(std::uint64_t cost, runtime::Support support, const MakeRequest& make_request) const;

 private:
  const std::uint64_t* add_keys(LayoutRow row, std::string_view name, const std::optional<ConstArrayView>& keys);
  void fill_layout(const ArrayView& target, const runtime::Layout& layout, const runtime::Offsets& start,
                   std::uint64_t rows, Pieces& pieces, const MakeRequest& make_request) const;

  const FillCall& call_;
  std::string_view operation_;
  std::size_t dims_;
  ArrayView out_;
  Extents shape_;
  runtime::Axes axes_;
  const std::uint64_t *seeds_, *streams_, *offsets_;
};

}  // namespace warpdice::random
